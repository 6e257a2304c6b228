"""Types for flags that several commands share."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path


def whole_number(least: int) -> Callable[[str], int]:
    """An argparse type for whole numbers of at least `least`."""

    def parse(text: str) -> int:
        if not re.fullmatch(r"-?[0-9]{1,18}", text.strip()) or int(text) < least:
            raise argparse.ArgumentTypeError(f"expected a whole number >= {least}, got {text!r}")
        return int(text)

    return parse


def shard(text: str) -> tuple[int, int]:
    """An argparse type for `I/N`: part I of N, counted from 1."""
    match = re.fullmatch(r"\s*([0-9]{1,6})\s*/\s*([0-9]{1,6})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError(f"expected I/N with I from 1 to N, got {text!r}")
    return int(match[1]), int(match[2])


def add_rom_flags(parser: argparse.ArgumentParser) -> None:
    own = parser.add_argument_group("a SNES ROM or core of your own").add_argument
    own("--rom", type=Path, metavar="FILE", help="a .sfc or .smc file")
    own("--profile", metavar="FILE", help="its memory map, as a file or a shipped profile's name")
    own("--state", type=Path, metavar="FILE", help="a state of live play to start from")
    own("--core", help="the libretro core, by name or file")
