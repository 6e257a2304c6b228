"""The ROM as a whole: its build, its timing, and two emulators' agreement on it."""

from random import Random

import numpy as np
import pytest

from framebench.emulators.libretro import Snes
from framebench.games.maze_chase import memory
from framebench.games.maze_chase.layouts import fresh_layout
from framebench.games.maze_chase.maze import COLUMNS, PELLET, PILL, ROWS, WALL
from framebench.games.scene import DIRECTIONS
from tests.support.cartridge import ROM, Table, build, core, ghost, machine, situation


def test_the_committed_rom_is_what_the_source_builds(tmp_path):
    rom, addresses = build(tmp_path)
    assert rom.read_bytes() == ROM.read_bytes()
    assert addresses == {name: place.start for name, place in memory.variables().items()}


def test_its_checksum_is_right():
    rom = ROM.read_bytes()
    complement, checksum = np.frombuffer(rom, "<u2", 2, 0x7FDC)
    assert (checksum, complement) == (sum(rom) % 0x10000, 0xFFFF - checksum)


def test_a_shuffled_build_is_the_same_game_at_other_addresses(tmp_path):
    rom, moved = build(tmp_path, "--shuffle", "3")
    places = memory.variables()
    assert list(moved) != list(places)
    assert sum(moved[name] == place.start for name, place in places.items()) <= 1
    plain, shuffled = (Snes(path.read_bytes(), core("snes9x")) for path in (ROM, rom))
    for emulator in (plain, shuffled):
        emulator.step("down", 200)
    assert np.array_equal(plain.screen(), shuffled.screen())
    for name, place in places.items():
        assert shuffled.ram()[moved[name] :].startswith(plain.ram()[place]), name


def test_two_cores_agree_from_power_on_to_a_lost_life():
    emulators = [Snes(ROM.read_bytes(), core(name)) for name in ("snes9x", "bsnes")]
    rng = Random(1)
    for turn in range(30):
        action = rng.choice(DIRECTIONS)
        for emulator in emulators:
            if turn == 10:
                memory.write_layout(emulator, fresh_layout(Random(2)))
                memory.poke(emulator, player_x=152, player_y=120, player_heading=2, chasing=1)
            emulator.step("noop" if turn == 0 else action, 16 if turn == 0 else 15)
        first, second = emulators
        assert first.ram() == second.ram(), turn
        assert np.array_equal(first.screen(), second.screen()), turn
    assert memory.peek(first.ram(), "lives") < 3


def counts_every_frame(emulator, frames):
    start = memory.peek(emulator.ram(), "clock")
    for frame in range(1, frames + 1):
        emulator.step("noop")
        assert memory.peek(emulator.ram(), "clock") == (start + frame) % 256, frame


@pytest.mark.parametrize("kind", [WALL, PELLET])
def test_no_frame_is_dropped_while_drawing(kind):
    game = machine()
    game.prepare(None)
    memory.write_layout(game.emulator, bytes([kind]) * (ROWS * COLUMNS))
    counts_every_frame(game.emulator, memory.REDRAW_FRAMES + 2)


@pytest.mark.parametrize("food", [PELLET, PILL])
def test_no_frame_is_dropped_on_the_busiest_tick(food):
    """Four ghosts choose among three exits as she eats, the survey runs and the bar is full."""
    open_field = bytes([PELLET]) * (ROWS * COLUMNS)
    ghosts = {name: ghost((9, 3 + 3 * k), "up") for k, name in enumerate(memory.GHOSTS)}
    table = Table(
        player=(138, 248),
        maze=open_field,
        food={(15, 8): food, (1, 1): PELLET},
        ghosts=ghosts,
        chasing=1,
        clock=1,
        level=99,
        lives=5,
        score=99990,
    )
    counts_every_frame(table.emulator, 30)
    assert table.now.score >= 100000


def test_the_picture_is_one_frame_behind_ram():
    game = machine()
    game.rewind(game.stage(situation((19, 5), "left")))
    for ticks in range(3):
        game.emulator.step("noop")
        columns = np.nonzero((game.emulator.screen() == (255, 231, 0)).all(axis=2))[1]
        assert columns.min() == 88 - 7 - 2 * ticks
        assert memory.peek(game.emulator.ram(), "player_x") == 88 - 2 * (ticks + 1)
