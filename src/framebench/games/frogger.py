"""Frogger, levels 1 to 4.

Off the two banks the frog is drawn on every other frame, in place of all else in its lane. So a
still picture settles a move only on a bank, where a hop to the right never costs anything. Every
captured frame therefore needs the picture before it.
"""

from collections.abc import Iterator, Sequence
from random import Random

from framebench.games.arcade.forecast import CLEAR, GLANCE, Clearances, heading
from framebench.games.arcade.open_field import OpenField
from framebench.games.arcade.screen import WHOLE, Look, Screen
from framebench.games.arcade.sprites import (
    WIDTH,
    Area,
    Objects,
    from_bcd,
    shown,
    signed,
    sprite,
    to_bcd,
)
from framebench.games.machine import Labels
from framebench.games.scene import GameObject
from framebench.games.vision.sight import Mask

# Each lane, from the bottom up, has two groups, whose places are one byte each.
GROUP_X = (0, 11)
FROG_LANE, LADY_LANE, FROG_X, LADY_X, ALLIGATOR, LAYOUT, TIDE = 44, 45, 48, 49, 64, 68, 70
STICK, SCORE_HIGH, SCORE_LOW, LEVEL, CLOCK, PLAYING, TIME = 75, 76, 78, 82, 91, 94, 96
BAYS, VISITED_BAY, LADY = 99, 101, 121

START, MEDIAN, LADY_LOGS, HOME = -1, 5, 7, 11
_CARS = (0xC3903D, 0xA459D0, 0x527E2D, 0xC659B3)
_GREEN, _FROG, _WOOD, _WHITE = 0x527E2D, 0x6E9C42, 0x69690F, 0xECECEC
_BAY_X = (12, 44, 76, 108, 140)
_LEFTWARD = (0, 2, 4, 6, 9)
_SPEEDS, _SNAKE_SPEED = (0.125, 1.0), 0.25
_HOP, _HOLD, _RELEASE = 8, 24, 2
_PLAIN_LOG, _CARRIED = 157, 0x40

# By LAYOUT, which is one value a level: where the copies of a group lie in each lane of cars, and
# in the lane of short logs.
_LAYOUTS = {
    84: ((0,), (0,), (0, 32), (0,), (0, 32, 64)),
    94: ((0, 32), (0, 16), (0, 16), (0, 16), (0, 32, 64)),
    104: ((0, 16), (0, 32, 64), (0,), (0, 16, 32), (0, 32)),
    115: ((0, 32), (0, 16), (0, 16), (0, 16), (0, 32, 64)),
}
_SNAKE_LEVEL = 4
# By TIDE: the second group of turtles in each lane dives.
_TURTLES = ("normal", "diving", None, "diving")
# By the top bits of BAYS: kind, width and height. The alligator first shows only its snout.
_VISITORS = {1: ("fly", 8, 11), 2: ("alligator", 3, 10), 4: ("alligator", 8, 10)}


def _top(lane: int) -> int:
    return {START: 171, MEDIAN: 95}.get(lane, 161 - 13 * lane)


def _lane_of(thing: GameObject) -> int:
    return round((164 - thing.y) / 13)


def _strip(lane: int) -> Area:
    return Area(8, _top(lane), 152, _top(lane) + 7)


def _tapers(shape: Mask) -> bool:
    """An alligator's tail and jaws are thinner than any log's end."""
    return bool(shape.shape[1] > 3 and min(shape[:, :4].sum(), shape[:, -4:].sum()) <= 16)


_BAYS = Area(8, 13, 152, 27)


class Frogger(OpenField):
    name = "frogger"
    actions = ("up", "down", "left", "right", "noop")
    screen = Screen(
        field=Area(8, 14, 152, 180),
        backdrop=(
            *((colour, WHOLE) for colour in (0x000000, 0x001C88, 0xE8E84A)),
            *((_GREEN, Area(x + 12, 14, x + 28, 25)) for x in _BAY_X[:-1]),
        ),
        landmarks={(155, 100): _GREEN, (80, 93): 0xE8E84A, (80, 200): _GREEN, (80, 41): 0x001C88},
        looks=(
            Look("fly", _FROG, _BAYS, gap=(3, 8), when=lambda shape: shape.shape[0] > 10),
            Look("alligator", _FROG, _BAYS, gap=(3, 8)),
            Look("saved-frog", _GREEN, _BAYS, gap=(2, 2)),
            Look("player", _FROG, gap=(2, 2)),
            Look("player", 0xA2A22A, gap=(2, 2), state="carrying"),
            Look("snake", _GREEN, Area(8, 92, 152, 105), gap=(2, 2)),
            *(Look("car", colour, _strip(lane), gap=(2, 2)) for lane, colour in enumerate(_CARS)),
            Look("truck", _WHITE, _strip(4), gap=(2, 2)),
            Look("lady-frog", _WHITE, gap=(2, 2)),
            Look("alligator", _WOOD, _strip(10), gap=(0, 3), when=_tapers),
            Look("log", _WOOD, gap=(0, 3)),
            Look("turtle", 0x904811),
            Look("turtle", 0x4272C2, state="diving"),
        ),
        common=("car", "truck", "log", "turtle"),
    )
    hold = _HOLD
    margin = 1.5
    lag = 1
    stride = 5
    rewind = 10
    looks = 3
    episode_length = 500

    def __init__(self) -> None:
        super().__init__()
        self._starts: dict[int, bytes] = {}

    def sprites(self, ram: bytes) -> Iterator[GameObject]:
        lane, frogs_turn = signed(ram[FROG_LANE]), ram[CLOCK] % 2 == 0
        on_bank, lady = lane in (START, MEDIAN), ram[LADY_LANE] == LADY_LOGS
        state = "carrying" if ram[LADY] == _CARRIED else "normal"
        yield sprite(
            "player", ram[FROG_X] - 1, _top(lane), 8, 7, state=state, visible=frogs_turn or on_bank
        )
        if lady:
            yield sprite("lady-frog", ram[LADY_X] - 1, _top(LADY_LOGS), 8, 7, visible=frogs_turn)
        for number in range(HOME):
            shared = (number == lane and not on_bank) or (number == LADY_LOGS and lady)
            for kind, x, width, state in _traffic(ram, number):
                left, hidden = x % WIDTH, shared and frogs_turn
                # What leaves at the right is already coming in at the left.
                for piece in (left, left - WIDTH)[: 1 + (left + width > WIDTH)]:
                    yield sprite(
                        kind, piece, _top(number), width, 7, state=state, visible=not hidden
                    )
        yield from _bays(ram, frogs_turn)

    @classmethod
    def forecast(cls, now: Objects, earlier: Objects | None) -> Iterator[Clearances]:
        """Each lane's direction is fixed, but not its speed."""
        frog = now[0]
        now, earlier = (
            [t for t in seen if abs(t.y - frog.y) < 20] for seen in (now, earlier or ())
        )
        hidden = {_lane_of(t) for t in shown(now, "player", "lady-frog", "fly")} - {START, MEDIAN}
        for guess in _SPEEDS:
            clearances = []
            for across, down in map(heading, cls.actions):
                lane = max(_lane_of(frog) - down, START)
                there, before = _in_lane(now, lane), _in_lane(earlier, lane)
                speed = _speed(there, before, lane) or guess
                if lane in hidden and not there:
                    there += [t._replace(x=t.x + _flow(lane) * speed * GLANCE) for t in before]
                known = lane not in hidden or bool(before)
                clearances.append(_footing(frog.x + _HOP * across, lane, there, speed) * known)
            yield clearances

    @classmethod
    def scoring(cls, now: Objects) -> tuple[str, ...]:
        return ("up",)

    def live(self, ram: bytes) -> bool:
        known = ram[LAYOUT] in _LAYOUTS and ram[LEVEL] <= len(_LAYOUTS)
        return known and ram[PLAYING] == 0x80 and signed(ram[FROG_LANE]) < HOME and ram[TIME] > 1

    def doomed(self, ram: bytes) -> bool:
        return False

    def score(self) -> int:
        ram = self.emulator.ram()
        return from_bcd(ram[SCORE_HIGH], ram[SCORE_LOW])

    def inputs(self, action: str, frames: int) -> tuple[str, ...]:
        """One hop: the stick must be let go before it gives another."""
        released = _RELEASE if frames > 2 * _RELEASE else 0
        return (action,) * (frames - released) + ("noop",) * released

    def vary(self, rng: Random) -> None:
        """Any level, some bays filled."""
        level = rng.choice((1, 2, 2, 3, 3, 4, 4))
        if level not in self._starts:
            self.write(LEVEL, [level])
            self.wait_until_live()
            self._starts[level] = self.emulator.save()
        self.emulator.restore(self._starts[level])
        filled = rng.sample(range(len(_BAY_X)), rng.randrange(4))
        self.write(BAYS, [sum(1 << bay for bay in filled)])
        high, low = to_bcd(510 * (level - 1) + 70 * len(filled) + rng.randrange(20), 2)
        self.write(SCORE_HIGH, [high])
        self.write(SCORE_LOW, [low])
        self.emulator.step("noop", rng.randrange(100))

    def guess(self, rams: Sequence[bytes]) -> Labels | None:
        """Offer no frame that a still picture settles: `right` would be safe in every one."""
        labels = super().guess(rams)
        return labels if labels and "motion" in labels.scene.unsettled else None

    def stage(self, ram: bytes, rng: Random) -> bool:
        """Put the frog in a vehicle's way, or near either end of something that floats."""
        lane = rng.choice((0, 0, 1, 1, 1, 2, 3, 3, 3, 3, 4, 4, 6, 7, 8, 9, 10))
        _, left, width, _ = rng.choice(list(_traffic(ram, lane)))
        if lane < MEDIAN:
            x = left + width / 2 + _flow(lane) * (width / 2 + rng.uniform(12, 20))
        else:
            x = left + rng.choice((1, width - 1))
        if not 32 < x % WIDTH < WIDTH - 32:
            return False
        self.write(FROG_LANE, [lane])
        self.write(FROG_X, [round(x % WIDTH) - 3])
        return True

    def wish(self, ram: bytes, rng: Random) -> str:
        """Hop on, and keep off the edges."""
        x = ram[FROG_X]
        weights = (4, 0.3, 4 if x > 120 else 0.5, 4 if x < 40 else 0.5, 4)
        return rng.choices(self.actions, weights)[0]


def _traffic(ram: bytes, lane: int) -> Iterator[tuple[str, int, int, str]]:
    """The kind, left edge, width and state of everything in a lane."""
    layout = _LAYOUTS.get(ram[LAYOUT], _LAYOUTS[max(_LAYOUTS)])
    groups = [ram[address + lane] for address in GROUP_X]
    if lane < len(_CARS):
        yield from (("car", x + copy - 1, 8, "normal") for x in groups for copy in layout[lane])
    elif lane == 4:
        yield from (("truck", x, 16, "normal") for x in groups)
    elif lane == MEDIAN and ram[LEVEL] >= _SNAKE_LEVEL:
        yield "snake", groups[1], 16, "normal"
    elif lane in (6, 9):
        copies, tide = ((0, 16, 32), ram[TIDE]) if lane == 6 else ((0, 16), ram[TIDE] + 1)
        for x, state in zip(groups, ("normal", _TURTLES[tide % 4]), strict=True):
            yield from (("turtle", x + copy - 1, 8, state) for copy in copies if state)
    elif lane == LADY_LOGS:
        yield from (("log", groups[0] + copy - 1, 16, "normal") for copy in layout[-1])
    elif lane == 8:
        yield "log", groups[0], 64, "normal"
    elif lane == 10:
        yield "log" if ram[ALLIGATOR] == _PLAIN_LOG else "alligator", groups[0], 32, "normal"
        yield "log", groups[1], 32, "normal"


def _bays(ram: bytes, frogs_turn: bool) -> Iterator[GameObject]:
    """Saved frogs take turns with a visiting fly or alligator, as the lanes do with the frog."""
    visitor = _VISITORS.get(ram[BAYS] >> 5) if ram[VISITED_BAY] else None
    if visitor:
        left = _BAY_X[ram[VISITED_BAY] - 1]
        yield sprite(visitor[0], left, 14, *visitor[1:], visible=frogs_turn)
    for bay, left in enumerate(_BAY_X):
        if ram[BAYS] >> bay & 1:
            yield sprite("saved-frog", left, 14, 8, 11, visible=not (visitor and frogs_turn))


def _flow(lane: int) -> int:
    return -1 if lane in _LEFTWARD else 1


def _in_lane(things: Objects, lane: int) -> list[GameObject]:
    return [t for t in things if _lane_of(t) == lane and t.kind not in ("player", "lady-frog")]


def _speed(there: Objects, before: Objects, lane: int) -> float | None:
    """How fast a lane was seen to move."""
    moved = ((a.x - b.x) * _flow(lane) for a in there for b in before if a.width == b.width >= 7)
    return next((max(pixels, 1) / GLANCE for pixels in moved if 0 <= pixels <= 8), None)


def _footing(x: float, lane: int, there: Objects, speed: float) -> float:
    """By how many pixels a frog is safe that lands at `x` and waits."""
    if lane == START:
        return CLEAR
    # What is about to come in from beyond the edge is not in the picture.
    if not 24 < x < WIDTH - 24:
        return 0
    if lane <= MEDIAN:
        travel = _flow(lane) * (_SNAKE_SPEED if lane == MEDIAN else speed) * (_HOLD + 1)
        gaps = [abs(t.x + travel / 2 - x) - (t.width + 7 + abs(travel)) / 2 for t in there]
        # Only the snake's head bites.
        if lane == MEDIAN and any(t.x > x and gap < 0 for t, gap in zip(there, gaps, strict=True)):
            return 0
        return min(gaps, default=CLEAR)
    if lane == HOME:
        off, left = min((abs(left + 3.5 - x), left) for left in _BAY_X)
        unsure = any(t.kind != "saved-frog" or abs(t.x - left) < 8 for t in there)
        return 0 if unsure else 5 - off if off < 5 else min(9 - off, 0)
    return max((_afloat(x, thing, there) for thing in there), default=-CLEAR)


def _afloat(x: float, raft: GameObject, there: Objects) -> float:
    """The frog stays dry between two turtles of a group, but not in an alligator's jaws."""
    overlap = (raft.width + 7) / 2 - abs(raft.x - x) - 1.5
    if (
        raft.kind == "turtle"
        and raft.x < x
        and any(0 < t.x - raft.x <= 16 > t.x - x > 0 for t in there)
    ):
        overlap = 4
    risky = raft.state == "diving" or (raft.kind == "alligator" and x > raft.x + 2)
    return min(overlap, 0) if risky else overlap


Frogger.register("Frogger", "Parker Brothers")
