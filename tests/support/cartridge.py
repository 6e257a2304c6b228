"""The cartridge in an emulator, for tests that play it."""

import functools
import json
import shutil
import subprocess
import sys
from dataclasses import replace

from framebench.emulators.libretro_files import find_core
from framebench.errors import InputError
from framebench.files.places import shipped
from framebench.games.maze_chase import memory
from framebench.games.maze_chase.machine import MazeChase
from framebench.games.maze_chase.maze import centre, index
from tests.support.system import need

ROM = shipped("cartridge") / "maze-chase.sfc"


def core(name):
    try:
        found = find_core(name)
    except InputError:
        found = None
    return str(need(found, f"the {name} libretro core is not installed"))


@functools.cache
def machine(name="snes9x"):
    return MazeChase(core(name))


def build(folder, *flags):
    """Build the cartridge into `folder`: its path, and its variables' addresses."""
    need(shutil.which("cc65"), "cc65 is not installed")
    rom, addresses = folder / "built.sfc", folder / "addresses.json"
    script = shipped("cartridge") / "build.py"
    subprocess.run(
        [sys.executable, script, "--out", rom, "--addresses", addresses, *flags], check=True
    )
    return rom, json.loads(addresses.read_text())


def ghost(cell, heading, state=memory.HUNTING, dx=0, dy=0):
    x, y = centre(cell)
    return memory.Ghost((x + dx, y + dy), heading, state)


def situation(cell=(15, 9), heading="left", *, food=None, ghosts=None, **fields):
    """The built-in maze, with `ghosts` by colour out of the house and only `food` if given."""
    game = machine()
    game.prepare(None)
    start = memory.read_situation(game.emulator.ram())
    pellets = bytearray(start.pellets if food is None else len(start.pellets))
    pellets[index(cell)] = 0
    for place, kind in (food or {}).items():
        pellets[index(place)] = kind
    x, y = centre(cell)
    defaults = {
        "player": (x, y),
        "camera": (min(max(x - 128, 0), 48), min(max(y - 104, 0), 128)),
        "release_timer": 255,
        "clock": 0,
    }
    return replace(
        start,
        heading=heading,
        pellets=bytes(pellets),
        ghosts=tuple(map((ghosts or {}).get, memory.GHOSTS, start.ghosts)),
        **defaults | fields,
    )


class Table:
    """A staged game to play tick by tick."""

    def __init__(self, *where, **what):
        self.emulator = machine().emulator
        machine().rewind(machine().stage(situation(*where, **what)))

    def play(self, action="noop", ticks=1):
        self.emulator.step(action, ticks)
        return self

    @property
    def now(self):
        return memory.read_situation(self.emulator.ram())

    def ghost(self, name="red"):
        return self.now.ghosts[memory.GHOSTS.index(name)]

    def __getitem__(self, variable):
        return memory.peek(self.emulator.ram(), variable)
