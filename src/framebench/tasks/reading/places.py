"""Reading where something is: in which part of the screen, or on which side of the player."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from framebench.games.scene import OPPOSITE
from framebench.tasks.reading.claims import (
    CONDITION,
    HEDGE,
    NO_ANSWER,
    Act,
    Claim,
    Weight,
    field_weight,
    one_of,
    passages,
    settle,
    weighed,
    with_answer_fields,
    word_set,
)
from framebench.tasks.reading.sentences import Sentence
from framebench.tasks.reading.things import MARK, Things, denied, mention

ROWS = ("top", "middle", "bottom")
COLUMNS = ("left", "centre", "right")

_TERMS = {
    "top": "top|upper|topmost|uppermost|north|northern",
    "bottom": "bottom|lower|lowest|bottommost|south|southern",
    "left": "left|leftmost|west|western",
    "right": "right|rightmost|east|eastern",
    "mid": "cent(?:re|er)(?:e?d)?|central(?:ly)?|middle|mid|halfway|midway",
}
_TERM = re.compile(rf"\b(?:{'|'.join(f'(?P<{k}>{v})' for k, v in _TERMS.items())})\b")
_COMPASS = re.compile(r"\b(north|south)(east|west)")
_NOT_A_PLACE = re.compile(
    r"\bright (?=now|next|above|below|beside|behind|under|in |at |on |by |there|here|near|about)"
    r"|\b(?:fac|mov|head|go|travell?|point|look)(?:ing|es|s)? (?:to(?:wards?)? the )?"
    r"(?:up|down|left|right|north|south|east|west)(?:wards?)?\b|\bon top of|\b(?:lives|are) left"
    r"|(?<=one #ghost )left$|(?<=no #ghost )left$"
    r"|\b(?:slightly|a (?:little|bit|touch)(?: bit)?|somewhat|marginally) (?:to(?:wards?)? )?"
    r"(?:the |her )?(?:above|below|left|right|up|down|higher|lower)(?: of)?\b"
    r"(?=.*\b(?:mostly|mainly|primarily)\b)"
)
_SLIGHTLY = re.compile(
    r"\b(?:slightly|a (?:little|bit|touch)(?: bit)?|somewhat|marginally) (?:off )?"
    r"(?:to(?:wards?)? )?(?:the |her )?(?:above|below|left|right|up|down|higher|lower)\b"
)
_SIDES = {
    "up": "above|up|upwards?|north|higher|over|overhead",
    "down": "below|beneath|under|underneath|down|downwards?|south",
    "left": "left|leftwards?|west",
    "right": "right|rightwards?|east",
}
_SIDE = re.compile(rf"\b(?:{'|'.join(f'(?P<{k}>{v})' for k, v in _SIDES.items())})\b")
_ANY_SIDE = rf"\b(?:{'|'.join(_SIDES.values())})\b"
_SIDE_RUN = (
    rf"{_ANY_SIDE}(?:(?:,? and |,? or |, |[-/ ])(?:(?:slightly|a bit|to|the) )*{_ANY_SIDE})*"
)
_RELATION = re.compile(
    r"(?<!top.)(?<!bottom.)(?<!upper.)(?<!lower.)(?<!middle.)(?<!cent...)"
    rf"(?P<sides>{_SIDE_RUN})(?: side)?(?P<of> of| from| than)? (?:(?:the|an?|nearest|closest) )*"
    rf"(?P<anchor>{MARK}|her\b|him\b|you\b|it\b|scenery|cent(?:re|er)\b|middle\b)"
    rf"|(?:(?P<also>{_SIDE_RUN}) and (?:slightly )?(?:to|on) )?(?:her|your|(?:the )?#player's) "
    rf"(?:immediate )?(?P<own>{_SIDE_RUN})"
)
_ON_SCREEN = re.compile(
    r"\b(?:top|bottom|upper|lower|middle|cent(?:re|er))[ -](?:left|right)\b|\b(?:left|right)"
    r"(?:[ -]hand)?(?: (?:side|part|half|edge|corner))? of (?:the )?"
    r"(?:screen|scenery|picture|image)"
)
_MOSTLY = re.compile(r"\b(?:mostly|mainly|primarily|predominantly|chiefly)\b")
_EDGES = {"top": "up", "bottom": "down"}
_LONE_SIDE = re.compile(rf"(?:mainly |mostly )?(?:to the )?{_ANY_SIDE}")
_PLACE_HEADS = word_set("region location position area place section part cell")
_SIDE_HEADS = word_set("side direction position location nearest closest ghost relative")


class Relation(NamedTuple):
    sides: tuple[str, ...]
    anchor: str
    """The mark of what it is relative to; "" for scenery."""


def relations(text: str) -> tuple[list[Relation], str]:
    """The phrases such as "above the player" in a marked text, and the text without them."""
    found: list[Relation] = []

    def take(phrase: re.Match[str]) -> str:
        anchor = phrase["anchor"] or "her"
        sides = _sides(f"{phrase['also'] or ''} {phrase['sides'] or phrase['own']}")
        sideways = sides[-1] in ("left", "right")
        if sideways and phrase["anchor"] and (not phrase["of"] or anchor == "scenery"):
            return phrase[0]  # "left of the maze" is a part of the screen
        if anchor in ("her", "him", "you"):
            anchor = "#player"
        found.append(Relation(sides, anchor if anchor.startswith("#") else ""))
        return " "

    return found, _RELATION.sub(take, text)


def screen_place(text: str) -> tuple[str | None, str | None] | None:
    """The row and the column that a text names, either of which may be None; None if several."""
    text = _COMPASS.sub(r"\1 \2", text)
    terms = {term.lastgroup for term in _TERM.finditer(text)}
    rows, columns = terms & {"top", "bottom"}, terms & {"left", "right"}
    middle = "mid" in terms
    if len(rows) > 1 or len(columns) > 1 or (middle and rows and columns):
        return None
    row, column = rows.pop() if rows else None, columns.pop() if columns else None
    # "The middle row" says nothing of the column.
    down, across = re.search(r"\brow|vertical", text), re.search(r"column|horizontal", text)
    if middle and row is None and (down or not across or column):
        row = "middle"
    if middle and column is None and (across or not down or row != "middle"):
        column = "centre"
    return row, column


def only_places(text: str) -> str:
    """A marked text without what it denies, and without direction words in other senses."""
    for denial in reversed(denied(text)):
        stop = text.find(",", denial.start, denial.stop)
        text = text[: denial.start] + text[denial.stop if stop < 0 else stop :]
    return _NOT_A_PLACE.sub(" ", text)


def region_name(row: str, column: str) -> str:
    return "centre" if (row, column) == ("middle", "centre") else f"{row}-{column}"


def read_region(sentences: Sequence[Sentence], things: Things, label: str) -> str | None:
    """The ninth of the screen in which the reply puts the player."""
    claims: list[Claim[str]] = []
    about_player = True
    row = column = None
    said: tuple[str, ...] = ()
    for part in with_answer_fields(passages(sentences)):
        if isinstance(part, Act):
            claims.append(Claim(part))
            continue
        field = field_weight(part.label, label, _PLACE_HEADS)
        marked = only_places(things.marked(part.text if field else part.whole))
        text, about_player = _about_player(relations(marked)[1], about_player or bool(field))
        place = screen_place(text)
        weight = field or weighed(part, Weight.STATED)
        unsure = part.asks or not part.ended or _is_unsure(text)
        if place == (None, None) or (part.asks and not field) or len(_TERM.findall(text)) > 8:
            if field and (not part.ended or NO_ANSWER.match(part.text)):
                claims.append(Claim(Act.WAVER, None, field))
        elif place is None or unsure:
            claims.append(Claim(Act.WAVER, None, weight))
        else:
            # The row and the column may each have a sentence of their own.
            if place == ("middle", "centre") and len(text.split()) == 1:
                place = (None if row else place[0], None if column else place[1])
            row, column = place[0] or row, place[1] or column
            if row and column:
                claims.append(Claim(Act.ANSWER, region_name(row, column), weight))
                said, row, column = (row, column), None, None
            elif field or (said and len(text.split()) == 1 and (row or column) not in said):
                claims.append(Claim(Act.WAVER, None, weight))
    return settle(claims)


def read_side(
    sentences: Sequence[Sentence], things: Things, kind: str, allowed: Sequence[str], label: str
) -> str | None:
    """The side of the player on which the reply puts the nearest object of this kind."""
    claims: list[Claim[str]] = []
    about_nearest = False
    for part in with_answer_fields(passages(sentences)):
        if isinstance(part, Act):
            claims.append(Claim(part))
            continue
        field = field_weight(part.label, label, _SIDE_HEADS)
        text = only_places(things.marked(part.text if field else part.whole))
        text = _EDGES.get(text, text)
        names_nearest = re.search(r"\b(?:near|clos)est\b", text)
        about_nearest = bool(names_nearest or (about_nearest and re.match(r"it\b|that\b", text)))
        if part.asks and not field:
            continue
        if closing := re.search(rf", so it(?:'s| is) ({_LONE_SIDE.pattern})$", text):
            text = closing[1] if not _is_unsure(text) and text.count("#") < 3 else text
        sides = [side for side in _sides_of(text, kind, bool(field)) if side in allowed]
        weight = field or weighed(part, Weight.STATED if about_nearest else Weight.PASSING)
        if not field and not part.listed and _LONE_SIDE.fullmatch(text):
            weight = Weight.CONCLUDED
        if sides and (part.asks or not part.ended or _is_unsure(text)):
            claims.append(Claim(Act.WAVER, None, weight))
        elif field and not sides and (not part.ended or NO_ANSWER.match(part.text)):
            claims.append(Claim(Act.WAVER, None, field))
        else:
            claims += one_of(sides, weight)
    return settle(claims)


def _is_unsure(text: str) -> bool:
    return bool(HEDGE.search(text) or CONDITION.search(text) or re.search(r"\bor\b", text))


def _about_player(text: str, was_about_player: bool) -> tuple[str, bool]:
    """The stretch of a marked sentence that is about the player, and whether it has one."""
    text = re.sub(r"\b(of|in|at|within) (?:the |an? )?(?:\w+ )?scenery", " ", text)
    others = rf"(?!#player){MARK}|scenery"
    player = re.search(r"#player|\b(?:she|he)\b", text)
    first_other = re.search(others, text)
    if player is None:
        about = was_about_player and first_other is None
        return (text if about else ""), about
    start = player.start() if first_other and first_other.start() < player.start() else 0
    return re.split(others, text[start:])[0], True


def _sides(text: str) -> tuple[str, ...]:
    return tuple(str(side.lastgroup) for side in _SIDE.finditer(text))


def _sides_of(text: str, kind: str, in_field: bool) -> Iterator[str]:
    """The sides of the player on which a marked sentence puts an object of this kind."""
    text = _COMPASS.sub(r"\1-\2", _ON_SCREEN.sub(" up down " if in_field else " ", text))
    if mostly := _MOSTLY.search(text):
        text = (
            text[: mostly.start()]
            if not _SIDE.search(text, mostly.end())
            else (_SIDE.sub("", text[: mostly.start()]) + text[mostly.end() :])
        )
    if len(set(_sides(text))) > 1 and len(set(_sides(_SLIGHTLY.sub("", text)))) == 1:
        text = _SLIGHTLY.sub("", text)
    subject = re.search(rf"{MARK}|\bshe\b", re.sub(r"(?:to|from|of) (?:the )?#player", "", text))
    subject_kind = mention(subject[0]).kind if subject else kind
    found, rest = relations(text)
    if subject_kind in ("player", "she"):
        for relation in found:
            if mention(relation.anchor).kind == kind:
                yield from (OPPOSITE[side] for side in relation.sides)
            elif relation.anchor == "#player" and f"#{kind}" in text:
                yield from relation.sides
    elif subject_kind == kind:
        yield from (side for each in found if each.anchor == "#player" for side in each.sides)
        if found or subject or in_field or re.fullmatch(r"(?:\W*\w+){1,6}\W*", rest):
            yield from _sides(rest)
