"""Games in which a paddle must meet a ball."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import islice, product
from random import Random
from typing import ClassVar

from framebench.games.arcade.forecast import CLEAR, GLANCE, HORIZON, Clearances, Paddle, heading
from framebench.games.arcade.open_field import OpenField
from framebench.games.arcade.sprites import Objects, first
from framebench.games.machine import Labels
from framebench.games.playouts import undone
from framebench.games.scene import GameObject

_WIDEST_MISS = 60
_STEADY_WITHIN = 6
_SETTLING = 5
_LETS_GO = 24


class PaddleGame(OpenField):
    """The paddle slides along one axis, and the ball comes at it along the other, ascending."""

    slides: ClassVar[int]
    """0 if the paddle moves along x, 1 if along y."""
    paddle: ClassVar[Paddle]
    approaches: ClassVar[tuple[float, ...]]
    """The ball's speeds towards the paddle, in pixels a video frame."""
    drifts: ClassVar[tuple[float, ...]]
    """Its speeds along the paddle's line."""

    hold = 4
    margin = 3
    stride = 2
    rewind = 50
    looks = 6

    @classmethod
    def forecast(cls, now: Objects, earlier: Objects | None) -> Iterator[Clearances]:
        player, ball = now[0], first(now, "ball")
        if ball is None:
            return
        if earlier is None:
            for approach, drift in product(cls.approaches, cls.drifts):
                yield cls._scenario(player, ball, approach, drift)
        elif (before := first(earlier, "ball")) and earlier[0] == player:
            (along, across), (was_along, was_across) = cls._place(ball), cls._place(before)
            approach, drift = (across - was_across) / GLANCE, (along - was_along) / GLANCE
            yield cls._scenario(player, ball, approach, drift)

    @abstractmethod
    def velocity(self, ram: bytes) -> tuple[float, float]:
        """The pixels that the ball moves right and down in a video frame."""

    def guess(self, rams: Sequence[bytes]) -> Labels | None:
        """Most close calls need the history. Only some are offered, to leave room for the rest."""
        labels = super().guess(rams)
        return None if labels and labels.scene.unsettled and sum(rams[-1]) % 4 else labels

    def suggest(self, rng: Random) -> str:
        return self.wish(self.emulator.ram(), rng)

    def wish(self, ram: bytes, rng: Random) -> str:
        """Head for where the ball will land."""
        if not (arrival := self._arrival(ram)):
            return "noop" if self.live(ram) else self.serve
        return self._toward(arrival[0] + rng.uniform(-2, 2) - self._resting_place())

    def stage(self, ram: bytes, rng: Random) -> bool:
        """Steer wide of the landing while there is still time, and let go."""
        if not (arrival := self._arrival(ram)) or arrival[1] < _LETS_GO + 4:
            return False
        off = arrival[0] + rng.uniform(-1, 1) * _WIDEST_MISS - self._resting_place()
        spare = round(arrival[1]) - _LETS_GO
        steering = min(round(abs(off) / self.paddle.speed), spare)
        self._play(self._toward(off), steering)
        self._play("noop", max(spare - steering - 8, 0))
        return True

    def _arrival(self, ram: bytes) -> tuple[float, float] | None:
        """Where and when the ball will reach the paddle's line, if that is within the horizon."""
        things, velocity = list(islice(self.sprites(ram), 3)), self.velocity(ram)
        ball, approach = first(things, "ball"), velocity[1 - self.slides]
        if not ball or approach <= 0 or (time := self._gap(things[0], ball) / approach) > HORIZON:
            return None
        return self.paddle.landing(self._place(ball)[0], velocity[self.slides] * time), time

    def _toward(self, off: float) -> str:
        if abs(off) <= _STEADY_WITHIN:
            return "noop"
        return next(action for action in self.actions if heading(action)[self.slides] * off > 0)

    def _resting_place(self) -> float:
        """Where the paddle will stop. Its control is not in RAM, so this lets it settle."""
        with undone(self.emulator):
            self.emulator.step("noop", _SETTLING)
            return self._place(next(iter(self.sprites(self.emulator.ram()))))[0]

    @classmethod
    def _scenario(
        cls, player: GameObject, ball: GameObject, approach: float, drift: float
    ) -> Clearances:
        gap = cls._gap(player, ball)
        if gap < 0:
            return [0.0] * len(cls.actions)
        if approach <= 0 or gap / approach > HORIZON:
            return [CLEAR] * len(cls.actions)
        place, (length, thickness) = cls._place(player)[0], cls._size(player)
        reach = (length + cls._size(ball)[0]) / 2
        # The paddle's face may meet the ball, or a little later its end.
        meetings = [
            (cls.paddle.landing(cls._place(ball)[0], drift * time), time)
            for time in (gap / approach + 1, (gap + thickness + 1) / approach)
        ]
        return [
            max(cls.paddle.clearance(place, reach, steer, cls.hold, *at) for at in meetings)
            for steer in (heading(action)[cls.slides] for action in cls.actions)
        ]

    @classmethod
    def _gap(cls, player: GameObject, ball: GameObject) -> float:
        thickness = cls._size(player)[1] + cls._size(ball)[1]
        return cls._place(player)[1] - cls._place(ball)[1] - thickness / 2

    @classmethod
    def _place(cls, thing: GameObject) -> tuple[float, float]:
        """Along the paddle's line, and across it."""
        return (thing.y, thing.x) if cls.slides else (thing.x, thing.y)

    @classmethod
    def _size(cls, thing: GameObject) -> tuple[int, int]:
        return (thing.height, thing.width) if cls.slides else (thing.width, thing.height)
