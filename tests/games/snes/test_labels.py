from dataclasses import replace

import pytest

from framebench.errors import InputError
from framebench.games.maze_chase.memory import EDIBLE, EYES
from framebench.games.scene import DIRECTIONS
from framebench.games.snes.labels import read_scene
from framebench.games.snes.moves import is_open, open_directions, with_moves
from framebench.games.snes.profile import load_profile, parse_profile
from tests.support.cartridge import ghost, machine, situation

PROFILE = load_profile("maze-chase")


def shown(*where, after=0, **what):
    """A staged game's RAM, the picture of it, and the RAM of the picture's own moment."""
    game = machine()
    game.rewind(game.stage(situation(*where, **what)))
    game.emulator.step("noop", after)
    ram = game.emulator.ram()
    game.emulator.step("noop")
    return ram, game.emulator.screen(), game.emulator.ram()


def test_things_are_placed_in_the_scrolled_picture_and_the_rest_are_not_visible():
    ghosts = {
        "red": ghost((1, 3), "left"),
        "pink": ghost((19, 5), "left", EDIBLE),
        "cyan": ghost((19, 9), "left", EYES),
    }
    ram, picture, _ = shown((15, 9), ghosts=ghosts, pill_timer=200)
    scene = read_scene(PROFILE, ram, picture)
    assert [(t.name, t.x, t.y, t.state, t.visible, t.row, t.column) for t in scene.objects] == [
        ("player", 127.5, 135.5, "normal", True, 15, 9),
        ("red", 31.5, -88.5, "normal", False, 1, 3),
        ("pink", 63.5, 199.5, "edible", True, 19, 5),
        ("cyan", 127.5, 199.5, "eyes", True, 19, 9),
        ("orange", 159.5, 39.5, "normal", True, 9, 11),
    ]
    visible = {(p.row, p.column): p.visible for p in scene.pellets}
    # In view; above the view; under the score bar; under a ghost; cut by the left edge.
    assert [visible[c] for c in ((19, 3), (1, 5), (7, 5), (19, 5), (19, 1))] == [True] + [False] * 4
    assert scene.unsettled == ()
    assert scene == read_scene(PROFILE, ram)


@pytest.mark.parametrize(
    "ghosts",
    [
        {"red": ghost((19, 1), "left")},
        {"red": ghost((19, 5), "left"), "pink": ghost((19, 5), "left", dx=6)},
    ],
)
def test_a_half_hidden_ghost_is_unsettled(ghosts):
    assert read_scene(PROFILE, *shown(ghosts=ghosts)[:2]).unsettled == ("others",)


def test_what_ram_lists_but_the_picture_lacks_is_not_visible():
    ram, picture, _ = shown()
    scene = read_scene(PROFILE, ram, picture * 0)
    assert not any(thing.visible for thing in (*scene.objects, *scene.pellets))
    assert "player" in scene.unsettled


def test_a_ghost_in_colours_that_the_profile_lacks_is_unsettled():
    ram, picture, _ = shown(ghosts={"red": ghost((15, 5), "right")})
    assert read_scene(PROFILE, ram, picture).unsettled == ()
    red = PROFILE.ghosts[0].model_copy(update={"colours": ("00ff00",)})
    partial = PROFILE.model_copy(update={"ghosts": (red, *PROFILE.ghosts[1:])})
    assert read_scene(partial, ram, picture).unsettled == ("others",)


def test_ram_from_the_picture_s_own_moment_is_put_back():
    ram, picture, late = shown((11, 7), "right", after=20, ghosts={"red": ghost((7, 5), "right")})
    true = read_scene(PROFILE, ram, picture)
    assert read_scene(PROFILE, late, picture).pellets != true.pellets
    put_back = read_scene(PROFILE, late, picture, late=True)
    assert [t[:6] for t in put_back.objects] == [t[:6] for t in true.objects]
    assert put_back.pellets == true.pellets
    assert read_scene(PROFILE, late, late=True).unsettled == ("player", "others")


def test_without_a_camera_nothing_is_placed():
    scene = read_scene(PROFILE.model_copy(update={"camera": None}), *shown()[:2])
    assert (scene.objects, scene.pellets, scene.unsettled) == ((), None, ("player", "others"))


def test_a_short_dump_is_refused():
    with pytest.raises(InputError, match="Dump more of WRAM"):
        read_scene(PROFILE, bytes(0x100))


def test_a_covered_pellet_place_leaves_pellet_directions_unknown():
    ram, picture, _ = shown((19, 9), food={(19, 8): 1, (1, 1): 1})
    scene, ways = read_scene(PROFILE, ram, picture), ("left", "right")
    assert with_moves(PROFILE, ram, scene, ways).pellet_directions == ("left",)
    red = scene.objects[1]._replace(x=scene.player.x + 20, y=scene.player.y, visible=True)
    covered = replace(scene, objects=(scene.player, red))
    assert with_moves(PROFILE, ram, covered, ways).pellet_directions is None


TOY = parse_profile("format: 1\ntitle: Toy\nplayer: {x: 0, y: 1}\nlives: 2\nprobe: {frames: 4}")


def dumps(*places):
    return [bytes((*place, 3)[:3]) for place in places]


@pytest.mark.parametrize(
    ("trace", "verdict"),
    [
        ([(2, 50), (3, 50), (4, 50), (5, 50)], True),
        ([(1, 50), (1, 50), (2, 50), (3, 50)], True),  # a slow stick
        ([(1, 51), (2, 52), (3, 52), (4, 52)], True),  # cutting the corner
        ([(1, 50)] * 4, False),
        ([(1, 52), (1, 54), (1, 56), (1, 58)], False),
        ([(0, 50), (255, 50), (254, 50), (253, 50)], False),  # wrapping the other way
        ([(1, 52), (1, 54), (3, 54), (5, 54)], None),  # on to the next corner
        ([(2, 50)] * 4, None),  # one pixel from a wall
        ([(1, 50), (1, 50), (1, 50), (1, 50, 2)], None),  # caught
    ],
)
def test_a_trace_says_whether_right_is_open(trace, verdict):
    assert is_open(TOY, dumps((1, 50))[0], "right", dumps(*trace)) is verdict


def test_a_tunnel_is_open():
    assert is_open(TOY, dumps((1, 9))[0], "left", dumps((0, 9), (255, 9), (254, 9), (253, 9)))


def test_a_demo_that_ignores_the_stick_gets_no_labels():
    start, *trace = dumps((1, 9), (2, 9), (3, 9), (4, 9), (5, 9))
    assert open_directions(TOY, start, dict.fromkeys(DIRECTIONS, trace)) is None
    with pytest.raises(InputError, match="held for 4 frames"):
        open_directions(TOY, start, dict.fromkeys(DIRECTIONS, trace[:3]))
