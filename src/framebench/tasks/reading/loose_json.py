"""JSON as models write it (nested, single-quoted, unquoted, cut off), turned into field lines."""

import re
from dataclasses import dataclass, field

MAX_DEPTH = 8

_START = re.compile(r"\{\s{0,200}(?:[\"'][^\"'\n]{1,60}[\"']|[A-Za-z_]{1,30}) {0,3}:")
_TOKEN = re.compile(
    r"""(?P<mark>[{}\[\]:,])
    |"(?P<double>(?:[^"\\]|\\.)*+)(?P<closed>")?
    |'(?P<single>(?:[^'\\]|\\.|'(?=\w))*+)(?P<shut>')?
    |//[^\n]*
    |(?P<bare>[^\s{}\[\]:,"'][^{}\[\]:,"\n]*+)""",
    re.X | re.S,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|([nrt])|(.))", re.S)
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ARROWS = {"2190": "left", "2191": "up", "2192": "right", "2193": "down"}


@dataclass
class _Level:
    """An object or an array that is open."""

    path: str
    is_array: bool
    key: str = ""
    items: list[str] = field(default_factory=list)
    has_children: bool = False


def as_field_lines(text: str) -> str:
    """`text` with each JSON object replaced by a "key key: value" line for each of its leaves.

    A value that was closed ends in a full stop, so that one that was cut off can be told.
    Objects in an array get "item" in their path: they are things listed, not the answer.
    """
    pieces: list[str] = []
    position = 0
    while start := _START.search(text, position):
        pieces.append(text[position : start.start()])
        position = _flatten(text, start.start(), pieces)
    return "".join([*pieces, text[position:]])


def _flatten(text: str, start: int, lines: list[str]) -> int:
    """Append the lines of the object at `start`, and return where it ends."""
    levels: list[_Level] = []
    for token in _TOKEN.finditer(text, start):
        mark = token["mark"]
        if mark in ("{", "["):
            levels.append(_Level(_child_path(levels), mark == "["))
        elif mark in ("}", "]"):
            level = levels.pop()
            if level.items or (level.is_array and not level.has_children):
                lines.append(f"\n{level.path}: {', '.join(level.items) or 'none'}.")
            if not levels:
                lines.append("\n")
                return token.end()
        elif mark == ",":
            levels[-1].key = ""
        elif mark is None and not token[0].startswith("//"):
            _add_value(levels[-1], token, lines)
    if levels[-1].items:
        lines.append(f"\n{levels[-1].path}: {', '.join(levels[-1].items)}")
    elif levels[-1].key or levels[-1].is_array:
        lines.append(f"\n{levels[-1].path} {levels[-1].key}:")
    return len(text)


def _child_path(levels: list[_Level]) -> str:
    if not levels:
        return ""
    parent = levels[-1]
    step, parent.key, parent.has_children = "item" if parent.is_array else parent.key, "", True
    return f"{parent.path} {step}" if len(levels) < MAX_DEPTH else "item"


def _add_value(level: _Level, token: re.Match[str], lines: list[str]) -> None:
    value = token["double"] or token["single"] or token["bare"] or ""
    value = _ESCAPE.sub(_unescape, value).replace("\n", " ").replace(":", ",").strip()
    if level.is_array:
        level.items.append(value)
    elif not level.key:
        level.key = _CAMEL.sub(" ", value[:60]) or "item"
    else:
        closed = token["closed"] or token["shut"] or token.end() < len(token.string)
        lines.append(f"\n{level.path} {level.key}: {value or 'unknown'}{'.' if closed else ''}")
        level.key = ""


def _unescape(escape: re.Match[str]) -> str:
    return _ARROWS.get(escape[1], " ") if escape[1] else escape[3] or " "
