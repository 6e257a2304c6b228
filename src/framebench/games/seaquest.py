"""Seaquest. Four lanes each hold up to three sharks or submarines, and a diver or a torpedo."""

from collections.abc import Iterator
from random import Random

from framebench.games.arcade.forecast import Clearances, Dodger, Hazard
from framebench.games.arcade.open_field import OpenField
from framebench.games.arcade.screen import WHOLE, Look, Screen
from framebench.games.arcade.sprites import Area, Objects, from_bcd, shown, sprite, to_bcd
from framebench.games.scene import GameObject
from framebench.games.vision.sight import Mask

# These five have one byte a lane, from the bottom up.
ENEMY_X, FORMATION, ENEMY_COLOUR, DIVER_X, COURSE = 30, 36, 44, 71, 89
RANDOM = 2
SCORE, PATROL, LEVEL, DIVERS_ABOARD, PLAYER_X, FACING_LEFT, BOBBING = 56, 60, 61, 62, 70, 86, 93
PLAYER_Y, OXYGEN, TORPEDO_X, REFILLING, DYING, BOAT_X = 97, 102, 103, 104, 105, 118

_GREY = _LEFTWARD = 8
_SURFACE = 13
_SEA = Area(8, 46, 160, 153)
_YELLOW, _BLUE, _STEEL = 0xBBBB35, 0x4248C8, 0xAAAAAA
_HOLD = 32
_ACTIONS = ("up", "down", "left", "right", "fire", "noop")
_ROOM = Area(29, 51, 141, 146)
_SUBMARINE = Dodger(_ACTIONS, speed=1, room=_ROOM, spire=4, hold=_HOLD)
# Pixels a video frame, at the slowest and at the fastest of the levels that episodes start on.
_SPEEDS = {
    "shark": (0.37, 0.62),
    "submarine": (0.37, 0.62),
    "boat": (0.25, 0.25),
    "torpedo": (1, 1.25),
}
_LEVELS = 5
_RANGE = 100
_FIRST_WAVE = 136


def _tower_is_left(shape: Mask) -> bool:
    return shape.shape[0] > 1 and bool(shape[0, : shape.shape[1] // 2].any())


class Seaquest(OpenField):
    name = "seaquest"
    actions = _ACTIONS
    screen = Screen(
        field=_SEA,
        backdrop=((0x001C88, WHOLE), (0x183B9D, WHOLE), (0x000000, WHOLE)),
        landmarks={(20, 10): 0x2D32B8, (20, 39): 0xB83232, (130, 180): 0x8E8E8E},
        looks=(
            Look("player", _YELLOW, when=_tower_is_left, state="facing-left"),
            Look("player", _YELLOW, when=lambda shape: shape.shape[0] > 1, state="facing-right"),
            Look("shot", _YELLOW),
            Look("diver", _BLUE, gap=(3, 3), when=lambda shape: shape.shape[0] > 4),
            Look("torpedo", _BLUE, gap=(3, 3)),
            Look("boat", _STEEL, Area(8, 46, 160, 58), gap=(1, 1)),
            Look("submarine", _STEEL, gap=(2, 2)),
            Look("shark", None, gap=(2, 2)),
        ),
        thinnest=6,
    )
    hold = _HOLD
    margin = 1.5
    looks = 1
    episode_length = 350

    def sprites(self, ram: bytes) -> Iterator[GameObject]:
        top = ram[PLAYER_Y] + 33
        facing = "facing-left" if ram[FACING_LEFT] else "facing-right"
        yield sprite("player", ram[PLAYER_X], top, 16, 11, state=facing)
        if ram[TORPEDO_X]:
            yield sprite("shot", ram[TORPEDO_X], top + 7, 8, 1)
        if ram[PATROL] >= 2:
            yield sprite("boat", _wrapped(ram[BOAT_X]), 46, 8, 7)
        for lane in range(4):
            yield from _lane(ram, lane)

    @classmethod
    def forecast(cls, now: Objects, earlier: Objects | None) -> Iterator[Clearances]:
        """An enemy not seen to move is taken to come at the player. Fire sinks those in line."""
        player, targets = now[0], _targets(now)
        enemies = [t for t in shown(now, *_SPEEDS) if abs(t.x - player.x) < _RANGE]
        slow, fast = (
            _clearances(player, targets, [_hazard(t, player, earlier, pace) for t in enemies])
            for pace in (0, 1)
        )
        yield [min(a, b, key=abs) if a * b > 0 else 0 for a, b in zip(slow, fast, strict=True)]

    @classmethod
    def scoring(cls, now: Objects) -> tuple[str, ...]:
        return ("fire",) if _targets(now) else ()

    def live(self, ram: bytes) -> bool:
        return not ram[DYING] and not ram[REFILLING] and ram[OXYGEN] > 0

    def doomed(self, ram: bytes) -> bool:
        return ram[DYING] > 0

    def score(self) -> int:
        return from_bcd(*self.emulator.ram()[SCORE : SCORE + 3])

    def vary(self, rng: Random) -> None:
        """A later level, with a plausible score, some waves of enemies in."""
        level = rng.randrange(_LEVELS)
        self.write(LEVEL, (level, rng.randrange(5)))
        self.write(SCORE, to_bcd(20 * rng.randrange(40 * level, 40 * level + 40), 3))
        self.write(RANDOM, [rng.randrange(1, 256)])
        self.emulator.step("noop", _FIRST_WAVE)
        # The lanes set out in step, and in play drift apart only as their enemies are shot.
        waves = [(rng.choice((0, _LEFTWARD)), rng.randrange(140)) for _ in range(rng.randint(1, 3))]
        for lane, course in enumerate(self.emulator.ram()[COURSE : COURSE + 4]):
            leftward, x = rng.choice(waves)
            self.write(COURSE + lane, [course & ~_LEFTWARD | leftward])
            self.write(ENEMY_X + lane, [x])
        self.emulator.step("noop", rng.randrange(4, 400))
        self.write(PATROL, [min(level, 2)])

    def wish(self, ram: bytes, rng: Random) -> str:
        """Surface for air, shoot what is in line, fetch divers."""
        now = shown(self.objects([ram]))
        player = now[0]
        if ram[DIVERS_ABOARD] and (ram[OXYGEN] < 16 or ram[DIVERS_ABOARD] == 6):
            return "up"
        if ram[PLAYER_Y] < _SURFACE + 8:
            return "down"
        if _targets(now) and rng.random() < 0.5:
            return "fire"
        goals = shown(now, "diver") or shown(now, "shark", "submarine")
        goal = min(goals, key=lambda t: abs(t.x - player.x) + abs(t.y - player.y), default=None)
        if goal is None:
            return rng.choice(("down", "left", "right", "noop", "noop"))
        across, down = goal.x - player.x, max(goal.y, 64) - player.y
        if abs(down) > 2 and (abs(across) < 40 or rng.random() < 0.6):
            return "down" if down > 0 else "up"
        return "right" if across > 0 else "left"

    def stage(self, ram: bytes, rng: Random) -> bool:
        """Put the player in an enemy's way, or in the lane above or below it."""
        lane = rng.randrange(3)
        ahead = -1 if ram[COURSE + lane] & _LEFTWARD else 1
        enemies = [t for t in _lane(ram, lane) if t.kind in ("shark", "submarine")]
        if not enemies:
            return False
        enemy = max(enemies, key=lambda thing: thing.x * ahead)
        down = rng.choice((-24, 24)) if rng.random() < 0.08 else 0
        # While the history is drawn the enemy comes 6 pixels nearer, and one more for each level.
        # The gap then left is too narrow to wait in, and may be wide enough to slip out of.
        x = enemy.x + ahead * (rng.uniform(0, 30) if down else 18 + ram[LEVEL] + rng.uniform(6, 10))
        y = enemy.y + down + rng.uniform(-6, 4)
        if not (_ROOM.left <= x <= _ROOM.right and _ROOM.top <= y <= _ROOM.bottom):
            return False
        self.write(PLAYER_X, [round(x - 7.5)])
        self.write(PLAYER_Y, [round(y) - 38])
        self.write(FACING_LEFT, [_LEFTWARD * ((ahead < 0) != (rng.random() < 0.5))])
        self.write(TORPEDO_X, [0])
        return True


def _lane(ram: bytes, lane: int) -> Iterator[GameObject]:
    top, submarines = 140 - 24 * lane, ram[ENEMY_COLOUR + lane] == _GREY
    for place in range(3):
        if ram[FORMATION + lane] & 4 >> place:
            left = _wrapped(ram[ENEMY_X + lane] + 16 * place)
            if submarines:
                yield sprite("submarine", left, top, 8, 11)
            else:
                yield sprite("shark", left, top + ram[BOBBING] - 3, 8, 7)
    if left := ram[DIVER_X + lane]:
        yield (
            sprite("torpedo", left + 2, top + 5, 6, 4)
            if submarines
            else sprite("diver", left, top - 3, 8, 14)
        )


def _wrapped(x: int) -> int:
    """Places just left of the screen are high bytes."""
    return (x + 16) % 256 - 16


def _hazard(enemy: GameObject, player: GameObject, earlier: Objects | None, pace: int) -> Hazard:
    was = [t.x for t in shown(earlier or (), enemy.kind) if abs(t.y - enemy.y) < 4]
    rightward = next((x < enemy.x for x in was if 0 < abs(x - enemy.x) < 10), enemy.x < player.x)
    return Hazard(enemy, _SPEEDS[enemy.kind][pace] * (1 if rightward else -1), 0)


def _clearances(player: GameObject, targets: Objects, hazards: list[Hazard]) -> list[float]:
    clearances = dict(zip(_ACTIONS, _SUBMARINE.clearances(player, hazards), strict=True))
    if targets:
        spared = [hazard for hazard in hazards if hazard.thing not in targets]
        clearances["fire"] = _SUBMARINE.clearances(player, spared)[_ACTIONS.index("fire")]
    # Surfacing may cost a life, depending on the divers aboard.
    if player.y - _HOLD < _SEA.top + 8:
        clearances["up"] = 0
    return list(clearances.values())


def _targets(now: Objects) -> list[GameObject]:
    """The enemies in the line of fire."""
    player = now[0]
    ahead = -1 if player.state == "facing-left" else 1
    return [
        thing
        for thing in shown(now, "shark", "submarine")
        if abs(thing.y - player.y - 2) < thing.height / 2
        and 0 < (thing.x - player.x) * ahead < _RANGE
    ]


Seaquest.register("Seaquest", "Activision")
