"""The pixel readers against the emulator's labels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from framebench.games.game import GAMES
from framebench.games.vision.sprites import find_all, shapes
from tests.support.datasets import small_set
from tests.support.mazes import MAZE_GAMES, jpeg, maze_frames, without_player

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
each_game = pytest.mark.parametrize("game", MAZE_GAMES)


def ghosts(scene):
    return sorted(
        (g.state, g.name if g.state == "normal" else "", g.x, g.y) for g in scene.visible("ghost")
    )


@each_game
def test_the_scene_read_from_pixels_is_the_emulators(game):
    for frame in maze_frames(game):
        seen = GAMES.get(game).read_pictures([frame.picture()])
        assert (seen.player.x, seen.player.y) == (frame.player.x, frame.player.y)
        assert ghosts(seen) == ghosts(frame)
        assert len(seen.visible("fruit")) == len(frame.visible("fruit"))
        assert seen.open_directions == frame.open_directions
        assert seen.pellet_directions == frame.pellet_directions
        assert {p[:2] for p in frame.pellets if p.visible} <= {p[:2] for p in seen.pellets}
        for move, true in zip(seen.moves, frame.moves, strict=True):
            assert (move.legal and move.survives) == (true.legal and true.survives)
            if true.legal and true.survives and "reward" not in frame.unsettled:
                assert move.reward == true.reward


def test_walls_come_from_the_picture_and_not_from_a_table():
    frame = next(f for f in maze_frames("ms-pacman") if "up" in f.open_directions)
    picture = frame.picture().copy()
    top, left = 2 + 12 * (frame.player.row - 1), round(frame.player.x - 5.5) // 4 * 4
    for start in (left, 160 - left - 16):
        picture[top : top + 12, start : start + 16] = picture[170, 0]
    ways = GAMES.get("ms-pacman").read_maze(picture).open_directions
    assert ways == tuple(way for way in frame.open_directions if way != "up")


def scanlines(image):
    tall = np.array(ImageOps.scale(image, 4, Image.Resampling.NEAREST))
    tall[1::2] = tall[1::2] * 0.75
    return tall


def other_emulator(image):
    """Mesen's 239 lines; or twice the width and more lines, as Atari emulators save it."""
    if image.width == 256:
        return np.asarray(ImageOps.expand(image, (0, 7, 0, 8)))
    return np.asarray(ImageOps.expand(image, (0, 5, 0, 13)).resize((320, 228), 0))


SPOILT = {
    "jpeg": jpeg,
    "square": lambda image: jpeg(image.resize((512, 512))),
    "odd size": lambda image: jpeg(ImageOps.scale(image, 2.37, Image.Resampling.BILINEAR), 60),
    "white border": lambda image: jpeg(ImageOps.expand(ImageOps.scale(image, 2), 30, "white")),
    "black border": lambda image: jpeg(ImageOps.expand(ImageOps.scale(image, 2), (70, 20))),
    "darker": lambda image: np.asarray(image.point(lambda level: level * 0.85)),
    "scanlines": scanlines,
    "other emulator": other_emulator,
}


@each_game
@pytest.mark.parametrize("how", SPOILT)
def test_a_loose_screenshot_gives_the_same_ways_and_place(game, how):
    for frame in maze_frames(game)[:8]:
        sight = GAMES.get(game).read_maze(SPOILT[how](Image.fromarray(frame.picture())))
        assert sight.open_directions == frame.open_directions
        assert abs(sight.player.x - frame.player.x) <= 1
        assert abs(sight.player.y - frame.player.y) <= 1


def test_ms_pacman_is_found_in_a_window():
    for frame in maze_frames("ms-pacman")[:8]:
        window = Image.new("RGB", (700, 900), (236, 236, 236))
        window.paste((70, 70, 70), (0, 0, 700, 30))
        window.paste(Image.fromarray(frame.picture()).resize((600, 800)), (30, 45))
        sight = GAMES.get("ms-pacman").read_maze(jpeg(window))
        assert sight.open_directions == frame.open_directions
        assert sight.box == pytest.approx((30, 45, 630, 845), abs=3)


@each_game
def test_a_picture_without_colour_is_refused(game):
    for frame in maze_frames(game)[:8]:
        grey = Image.fromarray(frame.picture()).convert("L").convert("RGB")
        assert GAMES.get(game).read_maze(np.asarray(grey)) is None


@each_game
def test_no_ghost_fruit_or_wall_is_taken_for_a_missing_player(game):
    reader = GAMES.get(game)
    for frame in maze_frames(game)[:16]:
        picture = without_player(frame)
        assert reader.read_pictures([picture]) is None
        assert reader.read_maze(picture) is None
        assert reader.read_maze(jpeg(ImageOps.scale(Image.fromarray(picture), 2))) is None


@each_game
def test_another_games_picture_is_refused(game):
    other = next(name for name in MAZE_GAMES if name != game)
    reader = GAMES.get(game)
    for frame in (*maze_frames(other)[:2], *small_set("space-invaders", frames=2).frames()):
        resized = np.asarray(Image.fromarray(frame.picture()).resize(reader.size, 0))
        for picture in (frame.picture(), resized):
            assert reader.read_pictures([picture]) is None
            assert reader.read_maze(picture) is None


@each_game
@given(
    size=st.sampled_from([(1, 1), (3, 900), (64, 64), (210, 160), (224, 256), (150, 333)]),
    colours=st.lists(
        st.sampled_from([(0, 0, 0), (0, 28, 136), (24, 24, 57), (231, 33, 231), (228, 111, 111)]),
        min_size=1,
        max_size=4,
    ),
    grain=st.sampled_from([1, 4, 16, 100]),
)
def test_patchwork_in_the_games_colours_holds_no_player(game, size, colours, grain):
    patches = np.random.default_rng(0).integers(len(colours), size=[n // grain + 1 for n in size])
    picture = np.uint8(colours)[patches.repeat(grain, 0).repeat(grain, 1)[: size[0], : size[1]]]
    assert GAMES.get(game).read_maze(picture) is None
    assert GAMES.get(game).read_pictures([picture]) is None


@given(st.integers(-1, 16), st.integers(-1, 16), st.integers(4, 12))
def test_sprites_are_found_side_by_side_and_at_the_edge(left, top, gap):
    pose = shapes(".##.\n####\n#..#\n####")
    canvas = np.zeros((22, 42), dtype=bool)
    for x in (left, left + gap):
        canvas[top + 1 : top + 5, x + 1 : x + 5] |= pose[0]
    own = canvas[1:, 1:]
    found = find_all(own, np.zeros_like(own), pose, least=6)
    assert sorted((fit.left, fit.top) for fit in found) == [(left, top), (left + gap, top)]
