"""The dataset card, `README.md`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import yaml

from framebench.dataset.columns import COLUMNS
from framebench.dataset.manifest import Manifest

CARD = "README.md"
BEGIN = "<!-- framebench: generated from here; write your own text above or below -->"
END = "<!-- framebench: end of generated text -->"

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.S | re.M)
# The owner's values stand for every key but those that describe the files.
_GENERATED_KEYS = ("configs", "size_categories", "dataset_info")
_MOST_VALUES_LISTED = 12

_PROVEN = """\
Positions come from RAM. What is open, what survives and what scores come from restoring the \
emulator's state and playing each action out. Visibility comes from the stored picture, which is \
one real frame. No person and no model labelled anything. `framebench verify FOLDER` replays the \
frames that hold a state, and checks the labels against the pixels and the emulator.

A null label is unknown. A label named in `unsettled` is true in the emulator but cannot be told \
from the picture: do not score on it. Frames of one `episode` are not independent, so cluster \
intervals by it."""


def dataset_card(
    manifest: Manifest,
    *,
    lead: str = "",
    sections: Sequence[str] = (),
    configs: Sequence[Mapping[str, Any]] = (),
) -> str:
    """The card of a dataset; `lead`, `sections` and `configs` add what only an upload has."""
    games = ", ".join(manifest.games) or "game"
    frames = {"config_name": "frames", "default": True}
    metadata = {
        "pretty_name": f"framebench frames: {games}",
        "language": ["en"],
        "task_categories": ["visual-question-answering"],
        "tags": ["framebench", "vision-language", "games", "evaluation"],
        "size_categories": [_size_category(manifest.frames)],
        "configs": [{**frames, "data_files": [{"split": "test", "path": "data/*.parquet"}]}]
        + [dict(config) for config in configs],
    }
    rebuild = f"## Rebuilding it\n\n    {' '.join((manifest.command or '').split())}"
    parts = [
        f"# Frames of {plain(games)}",
        f"{manifest.frames:,} frozen game frames from {manifest.episodes:,} episodes, labelled by "
        "the emulator, for telling whether a vision-language model fails to see or fails to "
        f"reason. Made with framebench {plain(manifest.framebench_version)}.",
        f"Content digest: `{manifest.content_digest}`",
        lead,
        "## Columns",
        "Positions are centres in the picture's pixels, origin top left.",
        table(("column", "content"), ((f"`{n}`", c.meaning) for n, c in COLUMNS.items())),
        "## Strata",
        table(("stratum", "frames"), ((plain(n), _counts(c)) for n, c in manifest.strata.items())),
        "## How the labels were proven",
        _PROVEN,
        *sections,
        rebuild if manifest.command else "",
        "## Sources, and who owns the art",
        table(("game", "emulator", "ROM SHA-256", "art"), _sources(manifest)),
        "No ROM is included.",
    ]
    return card(metadata, "\n\n".join(part for part in parts if part))


def card(metadata: Mapping[str, Any], body: str) -> str:
    """A card whose body is marked as generated."""
    return _joined(metadata, f"{BEGIN}\n\n{body}\n\n{END}\n")


def merge_card(new: str, old: str | None) -> str:
    """`new`, keeping the metadata and the text that an owner added to `old`."""
    if old is None:
        return new
    metadata, body = _split(new)
    old_metadata, old_body = _split(old.removeprefix("\ufeff").replace("\r\n", "\n"))
    kept = {key: value for key, value in old_metadata.items() if key not in _GENERATED_KEYS}
    if str(kept.get("pretty_name", "")).startswith("framebench "):
        del kept["pretty_name"]
    before, begun, rest = old_body.partition(BEGIN)
    _, ended, after = rest.partition(END)
    if not (begun and ended):
        before, after = "", old_body.replace(BEGIN, "").replace(END, "")
    text = "\n\n".join(part.strip("\n") for part in (before, body, after) if part.strip())
    return _joined({**metadata, **kept}, text + "\n")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A Markdown table of cells that are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def plain(text: str) -> str:
    """`text` on one line, with nothing in it that Markdown would act on."""
    return re.sub(r"([\\`*_\[\]<>|&!#])", r"\\\1", " ".join(text.split()))


def _joined(metadata: Mapping[str, Any], body: str) -> str:
    return (
        f"---\n{yaml.safe_dump(dict(metadata), sort_keys=False, allow_unicode=True)}---\n\n{body}"
    )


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


def _counts(counts: Mapping[str, int]) -> str:
    if len(counts) > _MOST_VALUES_LISTED:
        return f"{len(counts)} values, {min(counts.values())} to {max(counts.values())} frames each"
    return ", ".join(f"{plain(value)}: {count:,}" for value, count in counts.items())


def _sources(manifest: Manifest) -> Iterable[Sequence[str]]:
    for name, source in manifest.games.items():
        known = (source.emulator_version or "unknown", source.rom_hash or "unknown")
        yield [plain(text) for text in (name, *known, source.art)]


def _size_category(rows: int) -> str:
    bounds = ((10**3, "n<1K"), (10**4, "1K<n<10K"), (10**5, "10K<n<100K"), (10**6, "100K<n<1M"))
    return next((name for bound, name in bounds if rows < bound), "1M<n<10M")
