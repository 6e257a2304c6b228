"""What a picture implies about each action, by straight-line motion.

A picture leaves headings and speeds open, so a game forecasts several scenarios. An action is
safe by the picture if it is safe in every scenario in which any action is. A frame is kept only
where the emulator gives the same answer, so its label follows from what a model is shown.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from framebench.games.arcade.sprites import Area
from framebench.games.scene import STEP, GameObject

Clearances: TypeAlias = Sequence[float]
"""For each action, by how many pixels it escapes; negative if it does not, 0 if unknown."""

CLEAR = 99.0
GLANCE = 7
"""Video frames between history pictures. Odd, so that they show what flicker hides."""
HORIZON = 48
"""Video frames from the picture for which an action must be survived."""


def surely_safe(scenarios: Iterable[Clearances], margin: float) -> tuple[bool, ...] | None:
    """Whether each action is safe come what may. None if none is, or if one is borderline."""
    hopeful = [scenario for scenario in scenarios if max(scenario) >= margin]
    worst = [min(column) for column in zip(*hopeful, strict=True)]
    if not worst or max(worst) < margin or min(map(abs, worst)) < margin:
        return None
    return tuple(bool(clearance > 0) for clearance in worst)


def heading(action: str) -> tuple[int, int]:
    """Where an action such as `left-fire` steers."""
    return STEP.get(action.split("-")[0], (0, 0))


class Hazard(NamedTuple):
    """A thing not to touch, and the pixels that it moves in a video frame."""

    thing: GameObject
    dx: float
    dy: float


class Dodger:
    """A player who moves at a steady speed and must touch nothing."""

    def __init__(
        self, actions: Sequence[str], *, speed: float, room: Area, spire: int, hold: int
    ) -> None:
        """`room` bounds the player's centre. Its top `spire` rows are too thin to be sure of."""
        self._spire = spire
        self._low, self._high = (room.left, room.top), (room.right, room.bottom)
        self._times = np.arange(2, HORIZON + 1, 2)[:, None]
        firsts = np.array([heading(action) for action in actions])
        thens = np.unique(firsts, axis=0)
        held = np.minimum(self._times, hold)
        self._first = speed * firsts[:, None, None] * held
        self._then = speed * thens[:, None] * (self._times - held)

    def clearances(self, player: GameObject, hazards: Sequence[Hazard]) -> list[float]:
        """The narrowest gap on each action's best way on; 0 if it only grazes the player's box."""
        if not hazards:
            return [CLEAR] * len(self._first)
        path = self._within(self._within(self._first + np.array((player.x, player.y))) + self._then)
        table = np.array([(t.x, t.y, dx, dy, t.width, t.height) for t, dx, dy in hazards])
        offsets = path[..., None, :] - (table[:, :2] + self._times[..., None] * table[:, 2:4])
        across = abs(offsets[..., 0]) - (table[:, 4] + player.width) / 2

        def narrowest(cut: int) -> NDArray[np.float64]:
            down = abs(offsets[..., 1] + cut / 2) - (table[:, 5] + player.height - cut) / 2
            gaps: NDArray[np.float64] = np.maximum(across, down).min(axis=(2, 3)).max(axis=1)
            return gaps

        whole = narrowest(0)
        if whole.min() <= 0:
            whole = np.where(whole > 0, whole, np.minimum(narrowest(self._spire), 0))
        return [float(gap) for gap in whole]

    def _within(self, places: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.minimum(np.maximum(places, self._low), self._high)


class Paddle(NamedTuple):
    """A paddle at rest that must meet a ball. Places are along its own line."""

    speed: float
    lag: float
    """The video frames by which it trails its control."""
    ends: tuple[float, float]
    """How far its centre can go."""
    walls: tuple[float, float]
    """Where the ball's centre turns round."""

    def landing(self, ball: float, drift: float) -> float:
        """Where a ball ends up that moves sideways by `drift` in all."""
        low, high = self.walls
        along = (ball + drift - low) % (2 * (high - low))
        return high - abs(along - (high - low))

    def clearance(
        self, place: float, reach: float, steer: int, hold: int, landing: float, time: float
    ) -> float:
        """By how much it can still be within `reach` of the landing, after steering for `hold`."""
        spare = self._travel(time - hold)
        middle = self._within(place + steer * (self._travel(time) - spare))
        nearest = self._within(min(max(landing, middle - spare), middle + spare))
        return reach - abs(landing - nearest)

    def _travel(self, time: float) -> float:
        return self.speed * (time - self.lag * -math.expm1(-time / self.lag)) if time > 0 else 0.0

    def _within(self, place: float) -> float:
        return min(max(place, self.ends[0]), self.ends[1])
