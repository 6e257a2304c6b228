"""What every emulator can do."""

from typing import Protocol

from framebench.pictures import Picture


class Emulator(Protocol):
    """A deterministic console with a ROM loaded.

    An action is `noop`, or the inputs held, joined by hyphens: `up`, `fire`, `up-left-fire`.
    """

    version: str
    """The emulator's name and version, as recorded in a manifest."""
    rom_hash: str
    """SHA-256 of the ROM, in hexadecimal."""

    def step(self, action: str, frames: int = 1) -> None:
        """Hold `action` for that many video frames."""

    def ram(self) -> bytes:
        """A copy of the work RAM."""

    def write(self, address: int, value: int) -> None:
        """Set one byte of work RAM."""

    def screen(self) -> Picture:
        """The last frame drawn. A restore does not bring it back: step once first."""

    def save(self) -> bytes:
        """The whole state, which any emulator of the same version and ROM can restore."""

    def restore(self, state: bytes) -> None:
        """Return to a saved state."""
