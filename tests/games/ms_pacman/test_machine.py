from dataclasses import replace
from random import Random

import pytest

from framebench.capture.moments import to_moment
from framebench.games.ms_pacman import checks, ram
from framebench.games.ms_pacman.implied import implied_scene
from framebench.games.ms_pacman.machine import MsPacman
from framebench.games.ms_pacman.maze import MAZES, centre
from framebench.games.ms_pacman.observing import standing
from framebench.games.ms_pacman.probing import played_out, progress
from framebench.games.ms_pacman.starts import LEVELS_OF_MAZE, Starts
from framebench.games.playouts import each_action
from framebench.games.scene import DIRECTIONS, GameObject
from framebench.games.vision.colours import exactly
from tests.support.datasets import small_set

HER = (ram.PLAYER_X, ram.PLAYER_Y)


@pytest.fixture(scope="module")
def machine():
    return MsPacman()


@pytest.fixture(scope="module")
def starts(machine):
    return Starts(machine.emulator)


@pytest.mark.parametrize("maze", MAZES, ids=lambda maze: maze.number)
def test_the_table_of_a_maze_is_what_the_emulator_lets_her_do(machine, starts, maze):
    emulator = machine.emulator
    for cell in (cell for cell in maze.exits if cell[1] <= 9):
        starts.go_to(LEVELS_OF_MAZE[maze.number][0], ghosts=1)
        ram.write_position(emulator, HER, *centre(cell))
        start = emulator.ram()
        moved = [
            d
            for d in each_action(emulator, DIRECTIONS, 4)
            if progress(start, emulator.ram(), d) > 0
        ]
        assert moved == list(maze.exits[cell]), cell
    assert all((row, 18 - column) in maze.exits for row, column in maze.exits)


def test_each_pellets_bit_takes_away_that_very_pellet(machine, starts):
    emulator, maze = machine.emulator, MAZES[0]
    for cell in (cell for cell in maze.places if cell[0] in (1, 12, 13)):
        x, y, power = maze.places[cell]
        lit = []
        for eaten in ([], [cell]):
            starts.go_to(0, ghosts=1)
            ram.remove_pellets(emulator, eaten)
            frames = []
            for _ in range(2 if power else 1):
                emulator.step("noop", 8 if power else 1)
                frames.append(exactly(emulator.screen(), maze.wall)[int(y), int(x)])
            lit.append(any(frames))
        assert lit == [True, False], cell


@pytest.mark.parametrize(("heading", "borne_out"), [("left", True), ("right", False)])
def test_a_threat_is_kept_only_if_the_emulator_bears_it_out(machine, starts, heading, borne_out):
    emulator = machine.emulator
    starts.go_to(0, ghosts=1)
    her, ghost = centre((13, 3)), (centre((13, 5))[0] + 2, centre((13, 5))[1])
    ram.write_position(emulator, HER, *her)
    ram.write_ghost(emulator, 0, *ghost, heading)
    things = [GameObject("player", "ms-pacman", *her), GameObject("ghost", "orange", *ghost)]
    scene = played_out(emulator, implied_scene(MAZES[0], things, []))
    assert (scene is not None) == borne_out


def test_a_life_is_gone_as_soon_as_she_is_caught_and_the_stick_is_then_dead(machine):
    machine.start()
    ram.write_ghost(machine.emulator, 0, centre((8, 7))[0] + 2, centre((8, 7))[1], "right")
    machine.step("left", 30)
    memory = machine.emulator.ram()
    assert (machine.lives(), machine.emulator.lives()) == (2, 3)
    assert standing(memory, memory) is None
    assert machine.label_present() is None


def test_the_seeded_player_eats_far_more_than_a_random_one(machine):
    def eaten(choose):
        machine.start()
        while machine.lives() == 3 and len(played) < 250:
            played.append(choose())
            machine.step(played[-1], machine.stride)
        return machine.emulator.ram()[ram.EATEN]

    rng, played = Random(0), []
    seeded = eaten(lambda: machine.suggest(rng))
    played.clear()
    assert seeded > 2 * eaten(lambda: rng.choice(DIRECTIONS))


def test_the_leading_frames_cover_the_game():
    frames = list(small_set())
    assert {frame.maze for frame in frames} == {0, 1, 2, 3}
    assert {sum(o.kind == "ghost" for o in frame.objects) for frame in frames} == {1, 2, 3, 4}
    assert {frame.threat for frame in frames} == {"none", "near", "edible"}
    assert {frame.junction for frame in frames} >= {"corridor", "corner", "tee"}
    assert {frame.cleared for frame in frames} == {True, False}
    assert any(not thing.visible for frame in frames for thing in frame.objects)


def test_labels_are_within_a_sprites_lag_of_the_stored_ram():
    for frame in small_set():
        assert (frame.player.x, frame.player.y) == (frame.ram[10] - 8.5, frame.ram[16] + 5.5)
        for n, ghost in enumerate(thing for thing in frame.objects if thing.kind == "ghost"):
            assert abs(ghost.y - frame.ram[12 + n] - 5.5) <= 4


def test_the_pixel_check_notices_each_sprite_left_out_or_a_pixel_off():
    for frame in small_set().frames(8):
        scene, picture = to_moment(frame).labels.scene, frame.picture()
        for thing in scene.visible("ghost"):
            wrongs = [thing._replace(visible=False), thing._replace(y=thing.y + 1)]
            for wrong in wrongs[: 1 if thing.state == "eyes" else 2]:
                objects = tuple(wrong if other is thing else other for other in scene.objects)
                found = checks.against_pixels(replace(scene, objects=objects), picture)
                assert {kind for kind, _ in found} == {"objects"}
