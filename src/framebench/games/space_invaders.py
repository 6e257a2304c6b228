"""Space Invaders. Bombs and the laser look alike, and are drawn on alternate frames."""

from collections.abc import Iterator, Sequence
from random import Random

from framebench.games.arcade.forecast import HORIZON, Clearances, Dodger, Hazard
from framebench.games.arcade.open_field import OpenField
from framebench.games.arcade.screen import WHOLE, Look, Screen
from framebench.games.arcade.sprites import Area, Objects, clipped, from_bcd, shown, sprite, to_bcd
from framebench.games.machine import Labels
from framebench.games.scene import GameObject

FLEET_Y, FLEET_SIZE, FLEET_ROWS, FLAGS, FLEET_X, PLAYER_X, SAUCER_X = 16, 17, 18, 24, 26, 28, 30
PAUSE, SHIELDS, EXPLOSION, CLOCK = 42, 43, 72, 74
BOMB_Y, BOMB_X, LASER_Y, LASER_X = 81, 83, 85, 87
SCORE_HIGH, SCORE_LOW = 102, 104

_SHIELDS_STAND = 0x40
_HIT, _PAUSED = 0x04, 0x07
_NO_EXPLOSION = 6
_NO_SHOT, _NO_SAUCER = 246, 180
_SHOTS = slice(BOMB_Y, LASER_X + 1)
_BELOW_THE_SCORES = Area(0, 23, 160, 195)
_SIDE = 6
_HOLD = 16
_ACTIONS = ("left", "right", "fire", "left-fire", "right-fire", "noop")
_ROOM = Area(37, 0, 119, 210)
_CANNON = Dodger(_ACTIONS, speed=0.5, room=_ROOM, spire=3, hold=_HOLD)


class SpaceInvaders(OpenField):
    name = "space-invaders"
    actions = _ACTIONS
    screen = Screen(
        field=Area(0, 0, 160, 195),
        backdrop=(
            (0x000000, WHOLE),
            (0x328432, Area(0, 0, 80, 22)),
            (0xA28638, Area(0, 0, 160, 22)),
        ),
        landmarks={(5, 205): 0x505916, (155, 205): 0x505916, (2, 100): 0x000000},
        looks=(
            Look("player", 0x328432),
            Look("invader", 0x86861D, gap=(3, 3)),
            Look("shield", 0xB55328, gap=(7, 16)),
            Look("saucer", 0x97197A, gap=(2, 2)),
            Look("shot", 0x8E8E8E, gap=(0, 2)),
        ),
    )
    hold = _HOLD
    margin = 1
    lag = 1
    staging = 0.6
    episode_length = 700

    def sprites(self, ram: bytes) -> Iterator[GameObject]:
        yield sprite("player", ram[PLAYER_X] - 1, 185, 7, 10)
        for row in range(_SIDE):
            top = 121 + 2 * ram[FLEET_Y] - 18 * row
            for column in range(_SIDE):
                if ram[FLEET_ROWS + row] >> column & 1:
                    yield sprite("invader", ram[FLEET_X] - 1 + 16 * column, top, 8, 10)
        if ram[FLAGS] & _SHIELDS_STAND:
            for number in range(3):
                yield from _shield(number, ram[SHIELDS + 9 * number :][:9])
        yield sprite("saucer", ram[SAUCER_X] - 1, 12, 7, 8)
        yield from _shots(ram)

    def objects(self, rams: Sequence[bytes], ago: int = 0) -> tuple[GameObject, ...]:
        """The fleet moves and a shot is fired before the picture is drawn; the rest, after it."""
        before, after = rams[-2 - ago], rams[-1 - ago]
        shots = min(after[_SHOTS], before[_SHOTS], key=lambda places: places.count(_NO_SHOT))
        drawn = bytearray(before)
        drawn[_SHOTS], drawn[FLEET_X], drawn[FLEET_Y] = shots, after[FLEET_X], after[FLEET_Y]
        return super().objects([bytes(drawn), after])

    @classmethod
    def forecast(cls, now: Objects, earlier: Objects | None) -> Iterator[Clearances]:
        """Any shot may be a bomb. Whether a worn shield stops one is too fine a point."""
        bombs = [shot for shot in shown(now, "shot") if shot.y > now[0].y - HORIZON]
        shields = shown(now, "shield")
        if not any(b.y < s.y + s.height / 2 and abs(b.x - s.x) < 4 for b in bombs for s in shields):
            yield _CANNON.clearances(now[0], [Hazard(bomb, 0, 1) for bomb in bombs])

    def guess(self, rams: Sequence[bytes]) -> Labels | None:
        """Only a picture that shows the bombs shows the danger."""
        return super().guess(rams) if rams[-2][CLOCK] % 2 else None

    def live(self, ram: bytes) -> bool:
        return not ram[PAUSE] & _PAUSED and ram[EXPLOSION] >> 3 & 7 == _NO_EXPLOSION

    def doomed(self, ram: bytes) -> bool:
        return bool(ram[PAUSE] & _HIT)

    def score(self) -> int:
        ram = self.emulator.ram()
        return from_bcd(ram[SCORE_HIGH], ram[SCORE_LOW])

    def vary(self, rng: Random) -> None:
        """Shoot some of the fleet away from below, and bring the rest lower."""
        shot = rng.uniform(-0.5, 5.5)
        gone = [min(max(round(rng.gauss(shot, 1.3)), 0), _SIDE) for _ in range(_SIDE)]
        # The game shifts the fleet's bits when its left column is emptied, so that one stays.
        gone[0] = min(gone[0], _SIDE - 1)
        rows = [sum(1 << c for c in range(_SIDE) if gone[c] <= row) for row in range(_SIDE)]
        self.write(FLEET_Y, (5 * rng.randrange(3), _SIDE**2 - sum(gone), *rows))
        self.write(FLEET_X, [rng.randint(24, 48)])
        high, low = to_bcd(sum(5 * n * (n + 1) // 2 for n in gone), 2)
        self.write(SCORE_HIGH, [high])
        self.write(SCORE_LOW, [low])

    def wish(self, ram: bytes, rng: Random) -> str:
        """Shoot at the nearest of the lowest invaders."""
        player, *others = self.sprites(ram)
        offs = ((t.x - player.x, t.y) for t in others if t.kind == "invader")
        off, _ = min(offs, key=lambda at: abs(at[0]) - at[1] / 2, default=(0, 0))
        return "fire" if abs(off) <= rng.uniform(2, 6) else "right" if off > 0 else "left"

    def stage(self, ram: bytes, rng: Random) -> bool:
        """Put the cannon under a falling bomb, or just beside."""
        for bomb in _shots(ram):
            x = bomb.x + rng.choice((-1, 1)) * rng.choice((0, 1, 2, 2, 3, 3, 5, 6, 7))
            if bomb.name == "bomb" and 146 < bomb.y < 166 and _ROOM.left <= x <= _ROOM.right:
                self.write(PLAYER_X, [round(x) - 2])
                return True
        return False


def _shots(ram: bytes) -> Iterator[GameObject]:
    bombs_drawn = ram[CLOCK] % 2 == 1
    for x, y in zip(ram[BOMB_X : BOMB_X + 2], ram[BOMB_Y : BOMB_Y + 2], strict=True):
        yield sprite("shot", x - 2, 2 * y + 4, 1, 8, name="bomb", visible=bombs_drawn)
    # The sky above the fleet is drawn by a loop that counts its lines differently.
    top = 2 * ram[LASER_Y] + (4 if ram[LASER_Y] > ram[FLEET_Y] + 10 else 1)
    laser = sprite("shot", ram[LASER_X] - 2, top, 1, 8, name="laser", visible=not bombs_drawn)
    yield from clipped([laser], _BELOW_THE_SCORES if ram[SAUCER_X] == _NO_SAUCER else WHOLE)


def _shield(number: int, rows: bytes) -> Iterator[GameObject]:
    """The box of what is left of a shield: nine rows of eight bits, each row two pixels tall."""
    left = [row for row, bits in enumerate(rows) if bits]
    columns = [column for column in range(8) if any(bits << column & 0x80 for bits in rows)]
    if left:
        width, height = columns[-1] - columns[0] + 1, 2 * (left[-1] - left[0] + 1)
        yield sprite("shield", 42 + 32 * number + columns[0], 157 + 2 * left[0], width, height)


SpaceInvaders.register("Space Invaders", "Atari")
