"""Breakout. Bricks have no seams, so an object is an unbroken stretch of one row."""

from collections.abc import Iterator
from itertools import groupby
from random import Random

from framebench.games.arcade.forecast import Paddle
from framebench.games.arcade.paddles import PaddleGame
from framebench.games.arcade.screen import WHOLE, Look, Screen
from framebench.games.arcade.sprites import Area, from_bcd, signed, sprite, to_bcd
from framebench.games.scene import GameObject

LIVES, PLAYER_X, SCORE, HALF_PADDLE = 57, 72, 76, 108
BALL_X, BALL_Y, BALL_DOWN, BALL_DOWN_FRACTION, BALL_LEFT = 99, 101, 103, 104, 105

# From the bottom row up.
_ROWS = {
    "blue": 0x4248C8,
    "green": 0x48A048,
    "yellow": 0xA2A22A,
    "brown": 0xB47A30,
    "orange": 0xC66C3A,
    "red": 0xC84848,
}
_POINTS = (1, 1, 4, 4, 7, 7)
# Left to right, each column's byte in the bottom row and its two bits. The bytes are copied
# straight into the playfield registers, which the console draws in alternating bit order.
_RISING = (0x03, 0x0C, 0x30, 0xC0)
_COLUMNS = (
    (30, 0xC0),
    *((24, bits) for bits in _RISING[::-1]),
    *((18, bits) for bits in _RISING),
    *((12, bits) for bits in _RISING[2:]),
    *((6, bits) for bits in _RISING[::-1]),
    *((0, bits) for bits in _RISING[:3]),
)
_PAST_THE_PADDLE = 184
_FIRST_BALL = 100
_PADDLE_ROWS = Area(8, 189, 152, 193)


class Breakout(PaddleGame):
    name = "breakout"
    actions = ("left", "right", "fire", "noop")
    screen = Screen(
        field=Area(8, 32, 152, 196),
        backdrop=((0x000000, WHOLE),),
        landmarks={(80, 20): 0x8E8E8E, (3, 100): 0x8E8E8E, (3, 192): 0x429E82},
        looks=(
            Look("player", _ROWS["red"], _PADDLE_ROWS, when=lambda shape: shape.shape[1] > 2),
            *(
                Look("bricks", colour, when=lambda shape: shape.shape[1] > 2, name=name)
                for name, colour in _ROWS.items()
            ),
            Look("ball", None),
        ),
        tiled="bricks",
    )
    slides = 0
    paddle = Paddle(speed=5.8, lag=1.3, ends=(15.5, 151.5), walls=(8, 151))
    approaches = (1, 1.5, 2, 3.375)
    drifts = (-2, -1, 0, 1, 2)
    serve = "fire"

    def sprites(self, ram: bytes) -> Iterator[GameObject]:
        # The paddle shrinks once the ball has touched the top wall.
        yield sprite("player", ram[PLAYER_X] - 47, 189, 2 * ram[HALF_PADDLE], 4)
        if ram[BALL_Y]:
            yield sprite("ball", ram[BALL_X] - 49, ram[BALL_Y] + 9, 2, 4)
        for row, colour in enumerate(_ROWS):
            left = 8
            for standing, run in groupby(bool(ram[at + row] & bits) for at, bits in _COLUMNS):
                width = 8 * len(list(run))
                if standing:
                    yield sprite("bricks", left, 87 - 6 * row, width, 6, name=colour)
                left += width

    def live(self, ram: bytes) -> bool:
        return ram[BALL_Y] > 0 and not self.doomed(ram)

    def doomed(self, ram: bytes) -> bool:
        return ram[BALL_Y] >= _PAST_THE_PADDLE and signed(ram[BALL_DOWN]) > 0

    def score(self) -> int:
        return from_bcd(*self.emulator.ram()[SCORE : SCORE + 2])

    def vary(self, rng: Random) -> None:
        """Wear the wall away from below, as play does, and give the points for it."""
        # The first serve builds the wall, a byte a frame, over whatever is written meanwhile.
        # The side of the next one hangs on the frame counter.
        self.emulator.step(self.serve, 4)
        self.emulator.step("noop", _FIRST_BALL + rng.randrange(8))
        ram, worn, points = bytearray(self.emulator.ram()), rng.uniform(-1, 5), 0
        for at, bits in _COLUMNS:
            for row in range(min(round(rng.gauss(worn, 1.2)), len(_ROWS))):
                ram[at + row] &= ~bits
                points += _POINTS[row]
        self.write(0, ram[: 6 * len(_ROWS)])
        self.write(SCORE, to_bcd(points, 2))
        self.write(LIVES, [rng.randint(2, 5)])

    def velocity(self, ram: bytes) -> tuple[float, float]:
        return -signed(ram[BALL_LEFT]), signed(ram[BALL_DOWN]) + ram[BALL_DOWN_FRACTION] / 256


Breakout.register("Breakout", "Atari")
