"""A recording of play that can be wound back."""

from framebench.emulators.emulator import Emulator
from framebench.games.machine import Replay


class Tape:
    """Every input and the RAM after it, and a state for the start of each decision."""

    def __init__(self, emulator: Emulator) -> None:
        self._emulator = emulator
        self._states: list[tuple[int, bytes]] = []
        self._inputs: list[str] = []
        self.rams = [emulator.ram()]

    def __len__(self) -> int:
        return len(self._inputs)

    def play(self, inputs: tuple[str, ...]) -> None:
        self._states.append((len(self), self._emulator.save()))
        for held in inputs:
            self._emulator.step(held)
            self.rams.append(self._emulator.ram())
        self._inputs += inputs

    def rewind(self, frames: int) -> None:
        """Go back at least that many video frames, or to the start."""
        index = self._before(frames)
        time, state = self._states[index]
        del self._states[index:], self._inputs[time:], self.rams[time + 1 :]
        self._emulator.restore(state)

    def replay(self, frames: int) -> Replay:
        """The way to the present from at least that many video frames ago."""
        time, state = self._states[self._before(frames)]
        return Replay(state, tuple(self._inputs[time:]))

    def _before(self, frames: int) -> int:
        index = len(self._states) - 1
        while index and self._states[index][0] > len(self) - frames:
            index -= 1
        return index
