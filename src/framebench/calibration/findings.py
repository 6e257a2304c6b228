"""What calibration says of each thing that it looked for."""

from typing import NamedTuple

from framebench.games.snes.profile import Condition, Sprite, Value


class Finding(NamedTuple):
    subject: str
    found: bool
    evidence: str
    """What shows it, or what was tried in vain."""

    def __str__(self) -> str:
        return f"{self.subject}: {'' if self.found else 'NOT FOUND: '}{self.evidence}"


def named(value: Value | Condition) -> str:
    """Where a value is, in a few characters."""
    text = f"0x{value.address:04X}"
    if isinstance(value, Value):
        text += f" ({value.bytes} bytes)" if value.bytes > 1 else ""
        text += f" (high byte 0x{value.high:04X})" if value.high is not None else ""
        text += f" times {value.scale:g}" if value.scale != 1 else ""
    return text


def sprite_evidence(sprite: Sprite, writes: int, shown: tuple[int, int] | None) -> str:
    said = f"x {named(sprite.x)}, y {named(sprite.y)}: the sprite followed {writes} writes"
    if shown:
        said += f", and its colour was there in {shown[0]} of {shown[1]} other pictures"
    return said
