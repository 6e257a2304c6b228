import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

from framebench.pictures import decode
from framebench.views.view import VIEWS, ViewOptions
from tests.support.command import framebench
from tests.support.datasets import small_set
from tests.support.mazes import MAZE_GAMES, maze_frames, without_player


@pytest.fixture
def frame():
    frame = maze_frames("ms-pacman")[0]
    Path("shot.png").write_bytes(frame.image)
    return frame


@pytest.mark.parametrize("game", MAZE_GAMES)
@pytest.mark.parametrize("name", ["shot.jpg", "shot.png"])
def test_the_player_is_given_in_the_screenshots_own_pixels(game, name):
    frame = maze_frames(game)[1]
    stored = Image.fromarray(frame.picture())
    image = ImageOps.expand(stored.resize((600, 600)), (50, 20), "white")
    image.convert("RGBA" if name.endswith("png") else "RGB").save(name)
    outcome = framebench("preprocess", "mark-walls", name, "--json", "--out", "new/marked.png")
    facts = json.loads(outcome.out)
    assert (facts["game"], tuple(facts["open_directions"])) == (game, frame.open_directions)
    assert facts["player"] == {
        "x": pytest.approx(50 + (frame.player.x + 0.5) * 600 / stored.width, abs=4),
        "y": pytest.approx(20 + (frame.player.y + 0.5) * 600 / stored.height, abs=4),
    }
    marked = decode(Path("new/marked.png").read_bytes())
    assert 0.02 < (marked != decode(Path(name).read_bytes())).any(axis=2).mean() < 0.2


@pytest.mark.parametrize("view", ["raw", "zoom", "mark-walls", "mark-sham", "mark-wrong"])
def test_a_stored_picture_comes_out_as_a_model_gets_it(frame, view):
    assert framebench("preprocess", view, "shot.png").status == 0
    expected = VIEWS.get(view).show(frame, ViewOptions()).images[0]
    assert np.array_equal(decode(Path(f"shot-{view}.png").read_bytes()), decode(expected))


def test_json_alone_writes_no_file(frame):
    facts = json.loads(framebench("preprocess", "mark-walls", "shot.png", "--json").out)
    assert facts["player"] == {"x": frame.player.x, "y": frame.player.y}
    assert list(Path().iterdir()) == [Path("shot.png")]


def test_state_text_is_printed(frame):
    expected = VIEWS.get("state-text").show(frame, ViewOptions()).note.splitlines()[:6]
    assert "\n".join(expected) in framebench("preprocess", "state-text", "shot.png").out


def test_a_game_without_a_maze_is_recognised():
    frame = next(iter(small_set("space-invaders", frames=2).frames()))
    Path("shot.png").write_bytes(frame.image)
    facts = json.loads(framebench("preprocess", "zoom", "shot.png", "--json").out)
    assert (facts["game"], facts["open_directions"]) == ("space-invaders", None)


def test_without_a_player_it_says_so_and_writes_nothing(frame):
    Image.fromarray(without_player(frame)).save("shot.png")
    outcome = framebench("preprocess", "mark-walls", "shot.png", "--json", "--out", "marked.png")
    assert (outcome.status, outcome.out) == (1, "")
    assert "No player was found" in outcome.err
    assert not Path("marked.png").exists()
    assert framebench("preprocess", "raw", "shot.png").status == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["mark-wall", "shot.png"], "Did you mean 'mark-walls'"),
        (["mark-walls", "missing.png"], "missing.png"),
        (["mark-walls", "."], "directory"),
        (["mark-walls", "text.png"], "damaged"),
        (["mark-walls", "shot.png", "--out", "shot.png"], "overwrite"),
        (["mark-walls", "shot.png", "--out", "marked.jpg"], "must end in .png"),
        (["mark-walls", "shot.png", "--game", "pong"], "no reader"),
        (["mark-walls", "shot.png", "--scale", "99"], "--scale"),
        (["own-words", "shot.png"], "a model's answers"),
        (["blind", "shot.png", "--out", "blind.png"], "shows no picture"),
    ],
)
def test_bad_input(frame, words, message):
    Path("text.png").write_text("not a picture")
    outcome = framebench("preprocess", *words)
    assert outcome.status == 2
    assert message in outcome.err
    assert Path("shot.png").read_bytes() == frame.image
