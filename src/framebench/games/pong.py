"""Pong: game 1 of Video Olympics. The player has the right-hand paddle."""

from collections.abc import Iterator
from random import Random

from framebench.games.arcade.forecast import Paddle
from framebench.games.arcade.paddles import PaddleGame
from framebench.games.arcade.screen import WHOLE, Look, Screen
from framebench.games.arcade.sprites import Area, signed, sprite
from framebench.games.scene import GameObject

THEIR_POINTS, OUR_POINTS = 13, 14
BALL_X, OPPONENT_Y, PLAYER_Y, BALL_Y, BALL_DOWN, BALL_LEFT = 49, 50, 51, 54, 56, 58

WINNING_POINTS = 21
_PAST_THE_PADDLE = 193
# The paddle is a dial, which ALE turns with the stick's left and right.
_DIAL = {"up": "right", "down": "left"}


class Pong(PaddleGame):
    name = "pong"
    actions = ("up", "down", "noop")
    screen = Screen(
        field=Area(0, 34, 160, 194),
        backdrop=((0x904811, WHOLE),),
        landmarks={(80, 10): 0x904811, (80, 28): 0xECECEC, (80, 200): 0xECECEC},
        looks=(Look("player", 0x5CBA5C), Look("opponent", 0xD5824A), Look("ball", 0xECECEC)),
    )
    slides = 1
    paddle = Paddle(speed=5.7, lag=3.0, ends=(32, 197), walls=(34, 193))
    approaches = (1, 2, 3)
    drifts = (-3, -2, -1, 0, 1, 2, 3)
    forfeit = 1
    episode_length = 700

    def sprites(self, ram: bytes) -> Iterator[GameObject]:
        # The player is drawn on pairs of scan lines.
        yield sprite("player", 140, ram[PLAYER_Y] - 13 & ~1, 4, 16)
        yield sprite("opponent", 16, ram[OPPONENT_Y] - 15, 4, 16)
        if ram[BALL_Y]:
            yield sprite("ball", ram[BALL_X] - 49, ram[BALL_Y] - 14, 2, 4)

    def live(self, ram: bytes) -> bool:
        return ram[BALL_Y] > 0 and not self.doomed(ram)

    def doomed(self, ram: bytes) -> bool:
        return ram[BALL_Y] > 0 and ram[BALL_X] >= _PAST_THE_PADDLE and signed(ram[BALL_LEFT]) < 0

    def lives(self) -> int:
        """The points that the opponent still needs."""
        return WINNING_POINTS - self.emulator.ram()[THEIR_POINTS]

    def score(self) -> int:
        ram = self.emulator.ram()
        return ram[OUR_POINTS] - ram[THEIR_POINTS]

    def inputs(self, action: str, frames: int) -> tuple[str, ...]:
        return (_DIAL.get(action, action),) * frames

    def vary(self, rng: Random) -> None:
        self.write(THEIR_POINTS, (rng.randrange(18), rng.randrange(18)))

    def velocity(self, ram: bytes) -> tuple[float, float]:
        return -signed(ram[BALL_LEFT]), signed(ram[BALL_DOWN])


Pong.register("Pong", "Atari")
