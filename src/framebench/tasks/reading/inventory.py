"""Reading what a reply says is on screen: which ghosts, which kinds of object, how many."""

import re
from collections.abc import Iterator, Sequence

from framebench.tasks.reading.claims import (
    CONDITION,
    HEDGE,
    Act,
    Claim,
    Weight,
    field_weight,
    one_of,
    passages,
    settle,
    weighed,
    word_set,
)
from framebench.tasks.reading.sentences import Sentence
from framebench.tasks.reading.things import (
    MARK,
    NUMBER,
    Things,
    affirmed,
    denied,
    is_absent,
    mention,
    number,
)

_NOTHING = re.compile(
    r"\W*(?:none|no|zero|0|nothing)(?: of (?:them|these))?\W*(?:$|\(| (?:is|are) )"
)
_OPTIONS = re.compile(r"\bor\b|<[^>]*>|\||\b(?:can be|usually|normally|typically|would)\b")
_EDIBLE = r"(?:(?<!light )(?<!light-)(?:dark )?blue|edible|frightened|scared|vulnerable)"
_EDIBLE_GHOSTS = re.compile(
    rf"\b(?P<count>{NUMBER}|an?|both)(?: of (?:them|which|the \w+))?(?: (?:more|other|visible))?"
    rf"(?: ghosts?)?(?: (?:that|which))?(?: (?:is|are|ha(?:s|ve) turned))?"
    rf"(?: currently)? {_EDIBLE}\b"
    rf"|\bedible(?: ghosts)?(?::| is) (?P<given>{NUMBER})\b"
)
_OTHER_COLOURED = re.compile(
    r"\b(?:\w+ ){0,2}(?:walls?|background|maze|pellets?|dots?|corridors?|lines?|dashes|eyes|fruit"
    r"|arrows?|bars?|marks?|outlines?|cherr\w+|score|figure|player|pacman)\b(?<!in the maze)"
    r"(?: (?:is|are) (?:light |dark |bright )?\w+)?"
)
# No ghost has these colours. Dropping one from a list would hide an invented ghost.
_STRANGE_COLOUR = re.compile(
    r"(?<!\()(?<![/-])\b(yellow|white|black|gr[ae]y|gold)\b(?=( ghosts?\b)| ones?\b|,| and |$)"
)
_AFTER_A_COLOUR = re.compile(
    r"ones?|colou?red|(?:shape|sprite|character|creature|blob)s?|is|are|and|or|but|in|at|on|near"
    r"|to|by|with|above|below|which|that|both|all|non|not|normal|dangerous|visible|edible"
)
_GHOST_HEADS = word_set("ghosts ghost visible colours colors dangerous normal seen")
_EDIBLE_HEADS = word_set("edible blue frightened ghosts count number")
_LIST_HEADS = word_set("objects things visible kinds items present elements")
_COUNT_HEADS = word_set("count number total visible")


def read_ghosts(
    sentences: Sequence[Sentence], cut: bool, things: Things, label: str
) -> tuple[list[str], int] | None:
    """The colours of the ghosts that are not edible, and how many are."""
    colours: list[Claim[tuple[str, ...]]] = []
    edible: list[Claim[int]] = []
    gathered: set[str] = set()
    for part in passages(sentences):
        if isinstance(part, Act):
            colours.append(Claim(part))
            gathered = set() if part is Act.RETRACT else gathered
        elif (
            re.search(_EDIBLE, part.label)
            and "non" not in part.label
            and (field := field_weight(part.label, "edible", _EDIBLE_HEADS))
        ):
            edible += _edible_field(part, field)
        elif not part.asks:
            field = field_weight(part.label, label, _GHOST_HEADS)
            text = part.text if field else part.whole
            edible += _edible_prose(text) if part.ended else []
            named = _ghost_colours(text, things, in_field=bool(field))
            if named is None:
                continue
            if not part.ended or _is_unsure(text, named):
                colours.append(Claim(Act.WAVER, None, field or Weight.CONCLUDED))
            elif field:
                colours.append(Claim(Act.ANSWER, tuple(sorted(named)), field))
            else:
                gathered |= named
                colours = [claim for claim in colours if claim.weight is not Weight.STATED]
                colours.append(Claim(Act.ANSWER, tuple(sorted(gathered)), Weight.STATED))
    least = Weight.FIELD if cut else Weight.PASSING
    seen, count = settle(colours, least), settle(edible, least)
    if count is None and (edible or cut):
        return None
    if seen is None:
        return ([], count) if count and not colours else None
    # A ghost that is listed as blue is the cyan one if none is edible.
    listed = {
        "cyan" if colour == "blue" else colour for colour in seen if colour != "blue" or not count
    }
    return sorted(listed), count or 0


def _is_unsure(text: str, named: set[str]) -> bool:
    """Whether a sentence hedges over what it names, or only lists what there could be."""
    for denial in reversed(denied(text)):
        text = text[: denial.start] + text[denial.stop :]
    text = re.sub(rf"{_EDIBLE} or {_EDIBLE}", "", text)
    return bool(named and (HEDGE.search(text) or CONDITION.search(text) or _OPTIONS.search(text)))


def _about_ghosts(text: str) -> str:
    """`text` without the colours of other things, and with "not edible" as no denial."""
    text = re.sub(r"(?:\bnot |\bnon-?|\bin|n't )edible", " normal", text)
    text = re.sub(rf"({_EDIBLE}) \({_EDIBLE}\)", r"\1", text)
    return _OTHER_COLOURED.sub(lambda found: found[0] if "ghost" in found[0] else " ", text)


def _without_other_things(text: str, things: Things) -> str:
    """`text` without phrases such as "a red bow", whose noun is no word for a ghost."""

    def kept(phrase: re.Match[str]) -> str:
        word = phrase["word"]
        is_ghost = _AFTER_A_COLOUR.fullmatch(word) or things.marked(word).startswith("#ghost")
        return phrase[0] if is_ghost and not phrase["player"] else " "

    pattern = (
        rf"\b(?:an?|the) (?>{things.colours}) (?P<word>[a-z]+)"
        rf"(?:(?P<player> is (?:ms )?pacman)| is (?:bright )?{things.colours})?"
    )
    return re.sub(pattern, kept, text)


def _ghost_colours(text: str, things: Things, in_field: bool) -> set[str] | None:
    """The ghosts' colours in a sentence; empty if it says that there is none, None if silent."""
    if (in_field and _NOTHING.match(text)) or re.fullmatch(r"none|no ghosts?", text):
        return set()
    text = _about_ghosts(_without_other_things(text, things))
    denials = denied(text)
    named: set[str] = set()
    for run in re.finditer(things.colours, text):
        if not any(run.start() in denial for denial in denials) and not is_absent(text, run.end()):
            named.update(things.names("ghost", run[0]))
            if in_field and re.search(r"(?<!light.)blue", run[0]):
                named.add("blue")
    for strange in _STRANGE_COLOUR.finditer(text):
        if (named or in_field or strange[2]) and not any(strange.start() in d for d in denials):
            named.add(strange[1])
    if named:
        return named
    none = r"\b(?:no|any|zero|0) (?:visible )?ghosts?\b(?!.*(?:edible|blue))"
    return set() if re.search(none, text) and (denials or "0" in text or "zero" in text) else None


def _edible_field(sentence: Sentence, weight: Weight) -> list[Claim[int]]:
    text = sentence.text
    if text.startswith("<") and not re.search(r"\d", text):
        return [Claim(Act.WAVER)]
    counts = [0] if _NOTHING.match(text) or text == "false" else _numbers(text)
    if not counts or not sentence.ended or sentence.asks or HEDGE.search(text):
        return [Claim(Act.WAVER, None, weight)]
    return one_of(counts, weight)


def _edible_prose(text: str) -> list[Claim[int]]:
    text = _about_ghosts(text)
    denials = denied(text)
    said = [
        m for m in re.finditer(rf"\b{_EDIBLE}\b", text) if not any(m.start() in d for d in denials)
    ]
    if not said or re.search(r"\b(?:while|when|would|if)\b", text):
        return []
    counts = [
        {"a": 1, "an": 1, "both": 2}.get(word) or number(word)
        for found in _EDIBLE_GHOSTS.finditer(text)
        for word in [found["count"] or found["given"]]
    ]
    if not counts and re.search(rf"\ball (?:are )?{_EDIBLE}", text):
        counts = _numbers(text)
    if not counts and is_absent(text, said[-1].end()):
        counts = [0]
    # Ghosts that are called edible but not counted leave the answer open.
    sure = counts and not HEDGE.search(text)
    return one_of(counts, Weight.STATED) if sure else [Claim(Act.WAVER, None, Weight.STATED)]


def read_kinds(
    sentences: Sequence[Sentence], cut: bool, things: Things, kinds: Sequence[str], label: str
) -> list[str] | None:
    """Those of `kinds` that the reply says are visible."""
    claims: list[Claim[tuple[str, ...]]] = []
    gathered: set[str] = set()
    for part in passages(sentences):
        if isinstance(part, Act):
            claims.append(Claim(part))
            gathered = set() if part is Act.RETRACT else gathered
            continue
        field = field_weight(part.label, label, _LIST_HEADS)
        text = things.marked(part.text if field else part.whole)
        spoken = {mention(mark).kind for mark in re.findall(MARK, text)}.intersection(kinds)
        named = {mention(mark[0]).kind for mark in affirmed(text)}.intersection(kinds)
        says_none = _NOTHING.match(part.text) and (field or not part.label)
        if (part.asks and not field) or not (spoken or says_none or (field and not part.ended)):
            continue
        if not part.ended or part.asks or _is_unsure(text, named):
            claims.append(Claim(Act.WAVER, None, field or Weight.CONCLUDED))
        elif field:
            claims.append(Claim(Act.ANSWER, tuple(sorted(named)), field))
        elif gathered := (gathered - spoken) | named or (set() if says_none else gathered - spoken):
            claims = [claim for claim in claims if claim.weight is not Weight.STATED]
            claims.append(Claim(Act.ANSWER, tuple(sorted(gathered)), Weight.STATED))
        elif says_none or spoken == set(kinds):
            claims.append(Claim(Act.ANSWER, (), Weight.STATED))
    found = settle(claims, Weight.FIELD if cut else Weight.PASSING)
    return None if found is None else list(found)


def read_count(sentences: Sequence[Sentence], things: Things, kind: str, label: str) -> int | None:
    """How many objects of this kind the reply says are visible."""
    claims: list[Claim[int]] = []
    for part in passages(sentences):
        if isinstance(part, Act):
            claims.append(Claim(part))
            continue
        field = field_weight(part.label, label, _COUNT_HEADS)
        text = things.marked(part.text if field else part.whole)
        counts = [0] if _NOTHING.match(text) and "#" not in text else list(counted(text, kind))
        bare = r"(?:(?:so|i|count|see|there|are|is|the|answer|total|only|just|that's|makes),? )*"
        if not counts and (field or re.fullmatch(rf"{bare}{NUMBER}(?: in total| of them)?", text)):
            counts = _numbers(re.split(r" \(| - |, (?!\d)", text)[0])
        total = re.search(r"\b(?:total|altogether|in all)\b", text)
        weight = field or weighed(part, Weight.CONCLUDED if total else Weight.STATED)
        vague = re.search(
            rf"\b(?:at least|more than|up to|{NUMBER}(?: or | to |-){NUMBER})\b", text
        )
        unsure = (
            not part.ended or part.asks or vague or HEDGE.search(text) or CONDITION.search(text)
        )
        if unsure and (field or (counts and not part.asks)):
            claims.append(Claim(Act.WAVER, None, weight))
        elif not unsure:
            claims += one_of(counts, weight)
    return settle(claims)


def counted(marked: str, kind: str) -> Iterator[int]:
    """Each number that a marked sentence gives for objects of this kind."""
    thing = rf"#{re.escape(kind)}(?:/[\w+-]+)?(?![\w-])"
    pattern = (
        rf"\b(?P<before>{NUMBER}|no|a single)(?! (?:of|rows?|columns?|more|other|is|are|and)\b)"
        rf"(?: [a-z-]+){{0,2}} {thing}|{thing}(?: visible| count)?(?::| is) (?P<after>{NUMBER})$"
        rf"|(?:\bnot|n't) see any {thing}"
    )
    found = list(re.finditer(pattern, marked))
    # "One shark on the left and one on the right" counts in parts.
    if len(found) == 1 and re.search(
        rf"\band (?:{NUMBER}|another) (?:more|on|at|in|near)\b", marked
    ):
        total = re.search(r":| - |\(|, ", marked[found[0].end() :])
        found = found if total else []
    for each in found:
        word = each["before"] or each["after"] or "no"
        yield {"no": 0, "a single": 1}[word] if word in ("no", "a single") else number(word)


def _numbers(text: str) -> list[int]:
    return [number(word) for word in re.findall(rf"(?<![\d.-])\b{NUMBER}\b(?!\.\d)", text)]
