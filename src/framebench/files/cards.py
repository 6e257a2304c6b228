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
_GENERATED_CONFIGS = ("frames", "qa", "replies")
_GENERATED_NAMES = ("framebench frames: ", "framebench run: ")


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


def merge_card(new: str, *older: str | None) -> str:
    """`new`, keeping the metadata and the text that an owner added to the `older` cards.

    Where the owner gave a key two values, the last card's stands.
    """
    ours = _parse(new)
    metadata, above, below = dict(ours.metadata), ours.above, ours.below
    configs: dict[str, Any] = {}
    for theirs in (_parse(old) for old in older if old is not None):
        metadata |= _owners_metadata(ours, theirs)
        configs |= _owners_configs(theirs)
        has = {_fingerprint(part) for part in _paragraphs(f"{theirs.above}\n\n{theirs.below}")}
        above, below = _extended(theirs.above, above, has), _extended(theirs.below, below, has)
    if configs:
        generated = [each for each in metadata.get("configs", ()) if each not in configs.values()]
        metadata["configs"] = [*generated, *configs.values()]
    return _text(_Card(metadata, above, ours.generated, below))


def clashing_keys(new: str, first: str | None, second: str | None) -> tuple[str, ...]:
    """The metadata that an owner set in both cards, to different values."""
    one, other = (_owners_metadata(_parse(new), _parse(old or "")) for old in (first, second))
    return tuple(str(key) for key, value in one.items() if other.get(key, value) != value)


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


def _owners_metadata(ours: _Card, theirs: _Card) -> dict[str, Any]:
    return {
        key: value
        for key, value in theirs.metadata.items()
        if key not in _GENERATED_KEYS and ours.metadata.get(key) != value
        if not (key == "pretty_name" and str(value).startswith(_GENERATED_NAMES))
    }


def _owners_configs(theirs: _Card) -> dict[str, Any]:
    listed = theirs.metadata.get("configs")
    configs = (c for c in listed if isinstance(c, dict)) if isinstance(listed, list) else ()
    named = {str(config.get("config_name")): config for config in configs}
    return {name: config for name, config in named.items() if name not in _GENERATED_CONFIGS}


def _extended(text: str, more: str, has: set[str]) -> str:
    """`text`, then the paragraphs of `more` whose fingerprints are not in `has`."""
    if not has:
        return more
    added = [part for part in _paragraphs(more) if _fingerprint(part) not in has]
    return "\n\n".join(part for part in (text, *added) if part)


def _paragraphs(text: str) -> list[str]:
    return [part for part in text.strip("\n").split("\n\n") if part.strip()]


def _fingerprint(paragraph: str) -> str:
    return hashlib.sha256(" ".join(paragraph.split()).encode()).hexdigest()[:6]
