"""Playing each move out in the emulator, which has the last word on every label."""

from dataclasses import replace

from framebench.emulators.libretro import Snes
from framebench.games.maze_chase.implied import HOLD, HORIZON, STRIDE
from framebench.games.maze_chase.maze import MAZE_WIDTH
from framebench.games.maze_chase.memory import DYING, peek, poke, read_score, variables
from framebench.games.playouts import escapes
from framebench.games.scene import DIRECTIONS, STEP, Move, Scene

_MOVING = (
    *(f"{who}_{what}" for who in ("player", "ghost") for what in ("x", "y", "heading")),
    *("ghost_state", "phase", "score"),
)


def played_out(emulator: Snes, scene: Scene) -> Scene | None:
    """`scene` with the emulator's own outcomes; None if it disagrees on a wall or on a life."""
    state, chasing = emulator.save(), peek(emulator.ram(), "chasing")
    played: dict[str, Move] = {}
    endings: dict[bytes, bool] = {}
    unsettled = scene.unsettled
    # Fatal moves first: they are the likeliest to disagree, and the cheapest to play.
    for implied in sorted(scene.moves or (), key=lambda move: move.survives is not False):
        emulator.restore(state)
        move = played[implied.action] = _play(emulator, implied.action, endings)
        if move.legal != implied.legal or (move.legal and move.survives != implied.survives):
            return None
        if implied.survives and move.reward != implied.reward:
            unsettled = ("reward",)
        if implied.survives is False:
            # No picture shows whether the ghosts are chasing, so it must be fatal either way.
            emulator.restore(state)
            poke(emulator, chasing=not chasing)
            if _play(emulator, implied.action, {}).survives:
                return None
    return replace(scene, moves=tuple(played[d] for d in DIRECTIONS), unsettled=unsettled)


def _play(emulator: Snes, direction: str, endings: dict[bytes, bool]) -> Move:
    """One move's outcome. Two moves into walls often end alike, which `endings` remembers."""
    start = emulator.ram()
    emulator.step(direction)
    across, down = (peek(emulator.ram(), n) - peek(start, n) for n in ("player_x", "player_y"))
    across = (across + MAZE_WIDTH // 2) % MAZE_WIDTH - MAZE_WIDTH // 2
    legal = across * STEP[direction][0] + down * STEP[direction][1] > 0
    for _ in range(HOLD - 1):
        if not _caught(emulator):
            emulator.step(direction)
    held = emulator.ram()
    if (ending := _moving_parts(held)) not in endings:
        endings[ending] = escapes(
            emulator,
            lost=lambda: _caught(emulator),
            choices=lambda: _onward_first(emulator),
            stride=STRIDE,
            horizon=HORIZON - HOLD,
            key=lambda: _moving_parts(emulator.ram()),
        )
    return Move(direction, legal, endings[ending], read_score(held) - read_score(start))


def _caught(emulator: Snes) -> bool:
    return peek(emulator.ram(), "phase") == DYING


def _onward_first(emulator: Snes) -> list[str]:
    heading = DIRECTIONS[peek(emulator.ram(), "player_heading") & 3]
    return sorted(DIRECTIONS, key=lambda direction: direction != heading)


def _moving_parts(ram: bytes) -> bytes:
    return b"".join(ram[variables()[name]] for name in _MOVING)
