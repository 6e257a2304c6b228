"""The Atari 2600, through the Arcade Learning Environment. Its wheel holds the ROMs."""

import hashlib
import re
from contextlib import suppress
from typing import Any

from framebench.errors import InputError
from framebench.pictures import Picture

RAM_SIZE = 128

# A state is a header, the console (the ROM's MD5, a random generator as text, then each chip by
# name) and a trailer. Every text has its length before it, in four bytes.
_CONSOLE_LENGTH_AT, _AROUND_CONSOLE = 24, 36
_ROM_NAME = slice(28, 74)
_GENERATOR_LENGTH_AT = 78
_CHIP_NAME = re.compile(rb"[\x03-\x20]\0\0\0(?:M65|TIA|Cartridge)")


class Atari:
    """An `Emulator` for one of ale-py's ROMs, such as `ms_pacman`.

    Sticky actions are off, so the same state and inputs always give the same frames. ALE stops
    the console at game over: further steps change nothing.
    """

    def __init__(self, rom: str) -> None:
        import ale_py
        from ale_py import roms

        ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
        path = roms.get_rom_path(rom)
        if path is None:
            raise InputError(f"ale-py has no ROM named {rom!r}. Check the name, or reinstall it.")
        self.version = f"ale-py {ale_py.__version__}"
        self.rom_hash = hashlib.sha256(path.read_bytes()).hexdigest()
        self._state_type: Any = ale_py.ALEState
        self._ale: Any = ale_py.ALEInterface()
        self._ale.setInt("random_seed", 0)
        self._ale.setFloat("repeat_action_probability", 0.0)
        self._ale.loadROM(str(path))
        self._layout = _Layout(self.save())
        self._actions = {
            _hyphenated(name): action for name, action in ale_py.Action.__members__.items()
        }

    def reset(self, mode: int | None = None) -> None:
        """Start a new game, in one of the cartridge's variations if `mode` is given.

        What ran before can leave traces, so reset a new emulator once and restore that state.
        """
        if mode is not None:
            self._ale.setMode(mode)
        self._ale.reset_game()

    def step(self, action: str, frames: int = 1) -> None:
        if action not in self._actions:
            raise InputError(
                f"The Atari has no action {action[:40]!r}. It has: {', '.join(self._actions)}."
            )
        act, held = self._ale.act, self._actions[action]
        for _ in range(frames):
            act(held)

    def ram(self) -> bytes:
        return bytes(self._ale.getRAM())

    def write(self, address: int, value: int) -> None:
        self._ale.setRAM(address, value)

    def screen(self) -> Picture:
        picture: Picture = self._ale.getScreenRGB()
        return picture

    def save(self) -> bytes:
        state: bytes = self._ale.cloneState().serialize()
        return state

    def restore(self, state: bytes) -> None:
        if self._layout.fits(state):
            with suppress(RuntimeError, ValueError, SystemError):
                self._ale.restoreState(self._state_type(state))
                return
        raise InputError(
            f"This is not a state of this game under {self.version}. Capture the frames again."
        )

    def lives(self) -> int:
        """Lives left, as ALE reads them."""
        return int(self._ale.lives())

    def game_over(self) -> bool:
        return bool(self._ale.game_over())


class _Layout:
    """Where a state gives lengths. ALE allocates whatever they say, gigabytes for a damaged one."""

    def __init__(self, sound: bytes) -> None:
        chips = _chips(sound)
        self._rom, self._size = sound[_ROM_NAME], len(chips)
        self._names = [(match.start(), match[0]) for match in _CHIP_NAME.finditer(chips)]

    def fits(self, state: bytes) -> bool:
        chips = _chips(state)
        return (
            _length(state, _CONSOLE_LENGTH_AT) == len(state) - _AROUND_CONSOLE
            and (state[_ROM_NAME], len(chips)) == (self._rom, self._size)
            and all(chips.startswith(name, place) for place, name in self._names)
        )


def _chips(state: bytes) -> bytes:
    return state[_GENERATOR_LENGTH_AT + 4 + _length(state, _GENERATOR_LENGTH_AT) :]


def _length(state: bytes, place: int) -> int:
    return int.from_bytes(state[place : place + 4], "little")


def _hyphenated(name: str) -> str:
    """ALE's `UPLEFTFIRE` as `up-left-fire`."""
    held = [word for word in ("up", "down", "left", "right", "fire") if word in name.lower()]
    return "-".join(held) or "noop"
