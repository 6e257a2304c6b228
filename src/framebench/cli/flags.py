"""Types for flags that several commands share."""

import argparse
import re
from collections.abc import Callable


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
