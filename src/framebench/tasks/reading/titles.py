"""Reading which game a reply names."""

import re
from collections.abc import Iterator, Mapping, Sequence

from framebench.tasks.reading.claims import (
    CONDITION,
    NO_ANSWER,
    Act,
    Claim,
    Weight,
    any_of,
    field_weight,
    one_of,
    passages,
    settle,
    weighed,
    word_set,
)
from framebench.tasks.reading.sentences import Sentence

OTHER = "other"
"""The answer of a reply that names a game that no words file knows."""

# Known to the reader so that naming one is a wrong answer, not an unreadable one.
FAMOUS = (
    *("Asteroids", "Berzerk", "Bomberman", "Centipede", "Defender", "Dig Dug", "Donkey Kong"),
    *("Enduro", "Freeway", "Galaga", "Galaxian", "Lode Runner", "Super Mario Bros", "Super Mario"),
    *("Mario", "Minecraft", "Missile Command", "Montezuma's Revenge", "Pitfall", "Q*bert"),
    *("Qbert", "River Raid", "Snake", "Tetris", "Zelda", "Pac-Man", "Adventure", "Combat"),
)
_HEADS = word_set("game title name guess identification")
_NAMING = re.compile(
    r"(?:^|: |\b(?:is|it's|that's|be|called|named|titled|from|game|of|playing|say|guess|shows?"
    r"|depicts|features"
    r"|(?:looks?|seems?) like|as|specifically|probably|likely|definitely)[:,]? )"
    r"(?:(?:the|a|an|classic|original|famous|arcade|atari|atari's|2600|snes|video|game|version|port"
    r"|of|probably|most|likely|clearly|definitely|almost|certainly|actually|retro|\d{4}),? )*$"
)
_ASIDE = re.compile(
    r"(?:\b(?:not|than|unlike|sequel (?:to|of)|successor (?:to|of)|similar to|inspired by|based on"
    r"|spin-?off (?:of|from)|follow-up to|such as|instead of|distinguish\w+ \w+ from|of the film"
    r"|the (?:film|movie)|there (?:is|are))|n't)(?: \w+){0,3} $"
)
_FAMILY = re.compile(r"[ -](?:series|franchise|family)\b")
_AS_TITLE = re.compile(
    r"$|[,:)(]| (?:[(-]|for|on|by|from|game|because|since|as|with|or|and|but|which|in|arcade"
    r"|atari|video|based|given|judging|running|released|being|clone|2600|gameplay)\b| [(-]"
)
_UNSURE = re.compile(r"\b(?:maybe|perhaps|possibly|might|could|either)\b")
_UNRELATED = re.compile(rf"\b{any_of(tuple(title for title in FAMOUS if title != 'Pac-Man'))}\b")
_LONE_NAME = re.compile(
    r"(?:(?:(?:the (?:title|name) of )?(?:the|this) (?:game|title)|this|it) is "
    r"(?:called |titled |named )?|it's )?"
    r"(?P<name>[a-z][\w'-]*(?: [\w'&-]+){0,4})"
)
_CALLED = re.compile(r"(?:this|it) is an? (?:video )?game (?:called|titled|named) ([^,]{1,60})")
_DESCRIBES = re.compile(
    r"\b(?:yes|ok|okay|sure|is|are|was|has|it|this|that|there|you|game|arcade|atari|snes|nintendo"
    r"|maze|screen\w*|picture|image|frame|score|player|up|down|left|right|hard|difficult)\b"
)
_NO_TITLE = re.compile(r"[<\[]|\b(?:i|not|no|an?|some|unidentified|name|title|sorry)\b|^\W*$")


class TitleReader:
    """`titles` maps each way of writing a game's name to the answer that it stands for."""

    def __init__(self, titles: Mapping[str, str], label: str) -> None:
        self._label = label
        ordered = sorted(titles, key=lambda title: len(any_of((title,))), reverse=True)
        self._answers = [titles[title] for title in ordered]
        groups = "|".join(f"({any_of((title,))})" for title in ordered)
        self._title = re.compile(rf"\b(?:{groups})\b")

    def read(self, sentences: Sequence[Sentence]) -> str | None:
        claims: list[Claim[str]] = []
        for part in passages(sentences):
            claims += [Claim(part)] if isinstance(part, Act) else self._claims(part)
        if not claims and len(sentences) == 1 and self._is_other_name(sentences[0]):
            return OTHER
        return settle(claims)

    def _is_unknown(self, text: str) -> bool:
        """Whether this names none of the games that a reply could be right about."""
        return not self._title.search(_UNRELATED.sub("", text)) and not _NO_TITLE.search(text)

    def _is_other_name(self, sentence: Sentence) -> bool:
        """Whether a whole reply is the name of an unknown game, as "Mario Kart Wii." is."""
        found = _LONE_NAME.fullmatch(sentence.whole)
        if not found or sentence.asks or not sentence.ended:
            return False
        name = found["name"]
        doubts = NO_ANSWER.match(name) or _UNSURE.search(name) or re.search(r"\bor\b", name)
        return self._is_unknown(name) and not doubts and not _DESCRIBES.search(name)

    def _claims(self, sentence: Sentence) -> list[Claim[str]]:
        field = field_weight(sentence.label, self._label, _HEADS)
        text = sentence.text if field else sentence.whole
        if sentence.asks and not field:
            return []
        # "It looks like Pac-Man, but it is Ms. Pac-Man" stands by its second half.
        likeness = re.match(r"(?:it|this) (?:looks|seems) like [^,]+, but ", text)
        if likeness and any(self._named(text[likeness.end() :])):
            text = text[likeness.end() :]
        named = list(self._named(text))
        weight = field or weighed(sentence, Weight.STATED)
        if not named:
            if field and (not sentence.ended or NO_ANSWER.match(text)):
                return [Claim(Act.WAVER, None, field)]
            called = _CALLED.fullmatch(text) if sentence.ended else None
            if called and not self._title.search(called[1]):
                return [Claim(Act.ANSWER, OTHER, weight)]
            if field and len(text.split()) <= 6 and self._is_unknown(text):
                return [Claim(Act.ANSWER, OTHER, field)]
            return []
        cut_short = not sentence.ended and len(text[named[-1][1] :].split()) < 3
        if cut_short or sentence.asks or _UNSURE.search(text[: named[-1][1]]):
            return [Claim(Act.WAVER, None, weight if field or cut_short else Weight.PASSING)]
        return [] if CONDITION.search(text) else one_of((name for name, _ in named), weight)

    def _named(self, text: str) -> Iterator[tuple[str, int]]:
        """The titles that stand as the game's name, not as a character or a comparison."""
        listing = False
        for found in self._title.finditer(text):
            before, after = text[max(0, found.start() - 80) : found.start()], text[found.end() :]
            if _ASIDE.search(before) or _FAMILY.match(after):
                continue
            if not before and re.match(r" [^,(:]*\b(?:was|had|looked)\b", after):
                continue  # a remark about that game
            rival = listing and re.search(r"(?:\bor (?:\w+ ){0,2}|/ ?|, )$", before)
            subject = not before and re.match(r" is (?:the|my) (?:game|answer|guess)", after)
            if subject or ((rival or _NAMING.search(before)) and _AS_TITLE.match(after)):
                listing = True
                yield self._answers[(found.lastindex or 1) - 1], found.end()
