"""Reading the claims of a free-text description: what is there, and where."""

import re
from collections.abc import Iterator, Sequence

from framebench.games.scene import OPPOSITE
from framebench.tasks.reading.claims import CONDITION, NO_ANSWER
from framebench.tasks.reading.inventory import counted
from framebench.tasks.reading.measures import as_place_words
from framebench.tasks.reading.places import only_places, relations, screen_place
from framebench.tasks.reading.sentences import Sentence, is_refusal
from framebench.tasks.reading.things import MARK, Things, affirmed, mention

_SUBJECT = re.compile(
    rf"(?:{MARK}(?!'s)(?:(?:,|,? and) (?:(?:the|an?) )?{MARK}(?=,| and | are | both ))*"
    r"|^(?:she|he)\b|(?<=, |d )she\b|(?<!of the )(?<!in the )(?<!of )(?<!above )(?<!below )scenery)"
    r"(?![\w/+-])"
)
_LANDMARK = re.compile(
    rf"\b(?:near|beside|next to|by|from|towards?|chasing|approaching|close to|behind|with|around)"
    rf" (?:the |an? )?{MARK}"
)
_IN_GENERAL = re.compile(
    r"(?<![^,])[^,]*\b(?:normally|usually|typically) (?:has|have|features|are)\b[^,]*"
)
_CENTRAL_SCENERY = re.compile(r"\b(above|below|beneath|under|of|near) the central scenery")
_STRANGE_COLOUR = re.compile(r"\b(yellow|white|black|gr[ae]y) $")


def describes_anything(sentences: Sequence[Sentence]) -> bool:
    """False for an empty reply, a refusal, or one that only says that it cannot tell."""
    if len(sentences) <= 2 and is_refusal(sentences):
        return False
    return any(not s.asks and not NO_ANSWER.match(s.whole) for s in sentences)


def read_things(sentences: Sequence[Sentence], things: Things, kind: str | None) -> list[str]:
    """What is said to be there: "kind", "kind/name", "foreign/word", and "kind*N" for a count.

    Only the objects of `kind` are counted.
    """
    said: set[str] = set()
    for text in _statements(sentences, things):
        for mark in affirmed(text):
            thing = mention(mark[0])
            said.update(f"{thing.kind}/{name}" for name in thing.names)
            strange = _STRANGE_COLOUR.search(text, 0, mark.start())
            if strange and thing.kind == "ghost":
                said.add(f"ghost/{strange[1]}")
            if thing.kind != "foreign":
                said.add(thing.kind)
        if kind is not None:
            said.update(f"{kind}*{count}" for count in counted(text, kind) if count)
    return sorted(said)


def read_places(sentences: Sequence[Sentence], things: Things) -> list[str]:
    """Where things are said to be, each as "thing: place".

    A place is "row column", either of which may be "any", or a side of the player.
    """
    said: set[str] = set()
    last: list[str] = []
    for text in _statements(sentences, things):
        if last and re.match(r"(?:it|they)\b", text):
            text = " and ".join(last) + " are " + text.partition(" ")[2]
        last = []
        for marks, words in _by_subject(_LANDMARK.sub(" ", only_places(as_place_words(text)))):
            last = marks
            for mark in marks:
                said.update(_claims(mark, words))
    return sorted(said)


def _statements(sentences: Sequence[Sentence], things: Things) -> Iterator[str]:
    for sentence in sentences:
        if not sentence.asks and not CONDITION.search(sentence.whole):
            # In a list of ghosts, "Red: top left" is about the red one.
            if re.fullmatch(things.colours, sentence.label):
                sentence = sentence._replace(label=f"{sentence.label} one")
            marked = things.marked(_IN_GENERAL.sub("", sentence.whole))
            yield _CENTRAL_SCENERY.sub(r"\1 scenery", marked)


def _by_subject(text: str) -> Iterator[tuple[list[str], str]]:
    """Each subject of a marked sentence, with the words that are about it."""
    # What a relation is measured from is not a subject: hide it while the sentence is cut up.
    text = re.sub(r"((?:above|below|beneath|under|of|than) (?:the |an? )?)#", r"\1%", text)
    subjects = list(_SUBJECT.finditer(text))
    if not subjects:
        return
    edges = [0, *(edge for subject in subjects for edge in subject.span()), len(text)]
    between = [text[a:b].replace("%", "#") for a, b in zip(edges[::2], edges[1::2], strict=True)]
    # "At the top is a ghost" puts places before their subjects.
    leads = _has_place(between[0]) and not _has_place(between[-1])
    for subject, words in zip(subjects, between if leads else between[1:], strict=False):
        if subject[0] != "scenery":
            yield re.findall(MARK, subject[0]) or ["#player"], words


def _has_place(words: str) -> bool:
    found, rest = relations(words)
    return bool(found) or screen_place(rest) != (None, None)


def _claims(mark: str, words: str) -> Iterator[str]:
    found, rest = relations(words)
    for relation in found:
        if relation.anchor == "#player" and mark != "#player":
            yield from (f"{thing}: {side}" for thing in _each(mark) for side in relation.sides)
        elif relation.anchor and mark == "#player":
            anchors = [thing for thing in _each(relation.anchor) if thing != "player"]
            yield from (
                f"{thing}: {OPPOSITE[side]}" for thing in anchors for side in relation.sides
            )
    whole = screen_place(rest)
    # "One is at the top left, and another at the bottom" names a place for each of several.
    places = [whole] if whole else [screen_place(part) for part in re.split(r",| and ", rest)]
    for row, column in (place for place in places if place and any(place)):
        yield from (f"{thing}: {row or 'any'} {column or 'any'}" for thing in _each(mark))


def _each(mark: str) -> list[str]:
    thing = mention(mark)
    return [f"{thing.kind}/{name}" for name in thing.names] or [thing.kind]
