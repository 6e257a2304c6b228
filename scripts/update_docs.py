"""Rewrite the parts of the docs that come from the code. A test fails when they are stale."""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from framebench.cli.main import build_parser
from framebench.dataset.columns import COLUMNS
from framebench.files.cards import table

DOCS = Path(__file__).resolve().parent.parent / "docs"


def generated() -> dict[Path, str]:
    """Each page that has generated parts, as it should be."""
    columns = table(("column", "content"), ((f"`{n}`", c.meaning) for n, c in COLUMNS.items()))
    parts = {"datasets.md": ("columns", columns), "commands.md": ("commands", _commands())}
    return {DOCS / page: _filled(DOCS / page, *part) for page, part in parts.items()}


def _filled(page: Path, name: str, text: str) -> str:
    before, _, after = re.split(rf"<!-- /?{name} -->", page.read_text(encoding="utf-8"))
    return f"{before}<!-- {name} -->\n{text}\n<!-- /{name} -->{after}"


def _commands() -> str:
    (commands,) = (a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction))
    first_seen: dict[tuple[str, str], str] = {}
    sections = []
    for name, parser in commands.choices.items():
        rows = list(_flags(parser))
        shared = [row for row in rows if first_seen.setdefault(row, name) == "eval" != name]
        text = f"{parser.description[0].upper()}{parser.description[1:]}."
        if len(shared) > 5:
            rows = [row for row in rows if row not in shared]
            names = ", ".join(f"`{flag.strip('`').split()[0]}`" for flag, _ in shared)
            text += f" It shares these flags with `eval`: {names}."
        listed = f"\n\n{table(('argument', 'meaning'), rows)}" if rows else ""
        sections.append(f"## {name}\n\n{text}{listed}")
    return "\n\n".join(sections)


def _flags(parser: argparse.ArgumentParser) -> Iterator[tuple[str, str]]:
    for action in parser._actions:
        if action.dest == "help" or action.help == argparse.SUPPRESS:
            continue
        value = action.metavar or ",".join(action.choices or ()) or action.dest.upper()
        words = [*action.option_strings[:1], *([] if action.nargs == 0 else [str(value)])]
        meaning = (action.help or "") % {"default": action.default}
        yield f"`{' '.join(words)}`", meaning.replace("|", r"\|")


if __name__ == "__main__":
    for path, content in generated().items():
        path.write_text(content, encoding="utf-8")
