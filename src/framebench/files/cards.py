"""Hub cards: YAML metadata over Markdown, regenerated without losing what an owner wrote."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import yaml

CARD = "README.md"

_BEGIN = "<!-- framebench: generated from here; write your own text above or below -->"
_END = "<!-- framebench: end of generated text"
_BLOCK = re.compile(rf"{re.escape(_BEGIN)}(.*?){re.escape(_END)}([0-9a-f ]*)-->", re.S)
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.S | re.M)
# The owner's values stand for every key but those that describe the files.
_GENERATED_KEYS = ("configs", "size_categories", "dataset_info")


class _Card(NamedTuple):
    metadata: dict[str, Any]
    above: str
    generated: str
    below: str


def card(metadata: Mapping[str, Any], body: str) -> str:
    """A card whose body is marked as generated.

    The closing mark lists a fingerprint of each paragraph, so that one which an owner writes
    between the marks can be told apart later.
    """
    marks = " ".join(_fingerprint(paragraph) for paragraph in _paragraphs(body))
    return _text(_Card(dict(metadata), "", f"{_BEGIN}\n\n{body}\n\n{_END} {marks} -->", ""))


def merge_card(new: str, old: str | None) -> str:
    """`new`, keeping the metadata and the text that an owner added to `old`."""
    if old is None:
        return new
    ours, theirs = _parse(new), _parse(old)
    kept = {key: value for key, value in theirs.metadata.items() if key not in _GENERATED_KEYS}
    if str(kept.get("pretty_name", "")).startswith("framebench "):
        del kept["pretty_name"]
    above, below = _union(ours.above, theirs.above), _union(ours.below, theirs.below)
    return _text(_Card({**ours.metadata, **kept}, above, ours.generated, below))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A Markdown table of cells that are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def plain(text: str) -> str:
    """`text` on one line, with nothing in it that Markdown would act on."""
    return re.sub(r"([\\`*_\[\]<>|&!#])", r"\\\1", " ".join(text.split()))


def _text(parts: _Card) -> str:
    metadata = yaml.safe_dump(parts.metadata, sort_keys=False, allow_unicode=True)
    return f"---\n{metadata}---\n\n" + "\n\n".join(part for part in parts[1:] if part) + "\n"


def _parse(text: str) -> _Card:
    metadata, body = _split(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    block = _BLOCK.search(body)
    if block is None:
        return _Card(metadata, "", "", body.replace(_BEGIN, "").strip("\n"))
    added = [part for part in _paragraphs(block[1]) if _fingerprint(part) not in block[2].split()]
    below = "\n\n".join([*added, body[block.end() :].strip("\n")]).strip("\n")
    return _Card(metadata, body[: block.start()].strip("\n"), block[0], below)


def _split(text: str) -> tuple[dict[str, Any], str]:
    """Metadata and body. Front matter that does not parse stays in the body, so it is not lost."""
    if match := _FRONT_MATTER.match(text):
        try:
            metadata = yaml.safe_load(match[1]) or {}
        except (yaml.YAMLError, RecursionError):
            metadata = None
        if isinstance(metadata, dict):
            return metadata, text[match.end() :]
    return {}, text


def _union(first: str, second: str) -> str:
    if first in second:
        return second
    return first if second in first else f"{first}\n\n{second}"


def _paragraphs(text: str) -> list[str]:
    return [part for part in text.strip("\n").split("\n\n") if part.strip()]


def _fingerprint(paragraph: str) -> str:
    return hashlib.sha256(" ".join(paragraph.split()).encode()).hexdigest()[:6]
