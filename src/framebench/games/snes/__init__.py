"""Any SNES maze game, given its ROM and a profile of its memory."""

from framebench.emulators.libretro import HEIGHT, WIDTH
from framebench.games.game import GAMES, Game
from framebench.games.scene import DIRECTIONS
from framebench.games.snes.machine import boot
from framebench.games.snes.profile import GENERIC_GAME

GAMES.register(
    GENERIC_GAME,
    Game(
        name=GENERIC_GAME,
        title="Your own SNES maze game",
        console="SNES",
        size=(WIDTH, HEIGHT),
        actions=DIRECTIONS,
        is_maze=True,
        art="The pictures come from a ROM that is not included. Its art belongs to its owners.",
        boot=boot,
        accepts=("rom", "profile", "state", "core"),
        needs_rom=True,
    ),
)
