"""The Atari 2600, through the Arcade Learning Environment. Its wheel holds the ROMs."""

import hashlib
from typing import Any

from framebench.errors import InputError
from framebench.pictures import Picture

RAM_SIZE = 128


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
        self.version = f"ale-py {ale_py.__version__}"
        self.rom_hash = hashlib.sha256(path.read_bytes()).hexdigest()
        self._state_type: Any = ale_py.ALEState
        self._ale: Any = ale_py.ALEInterface()
        self._ale.setInt("random_seed", 0)
        self._ale.setFloat("repeat_action_probability", 0.0)
        self._ale.loadROM(str(path))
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
        try:
            self._ale.restoreState(self._state_type(state))
        except (RuntimeError, ValueError, SystemError, MemoryError):
            raise InputError(
                f"This is not a state of this game under {self.version}. Capture the frames again."
            ) from None

    def lives(self) -> int:
        """Lives left, as ALE reads them."""
        return int(self._ale.lives())

    def game_over(self) -> bool:
        return bool(self._ale.game_over())


def _hyphenated(name: str) -> str:
    """ALE's `UPLEFTFIRE` as `up-left-fire`."""
    held = [word for word in ("up", "down", "left", "right", "fire") if word in name.lower()]
    return "-".join(held) or "noop"
