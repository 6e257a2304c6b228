import json
import os
import subprocess
import sys
from pathlib import Path

PLUGIN = """
from dataclasses import replace
from pathlib import Path

from framebench.games.game import GAMES
from framebench.models.function import FunctionModel
from framebench.views.view import Shown, View

GAME = replace(GAMES.get("pong"), name="tennis", words=Path(__file__).with_name("tennis.yaml"))
VIEW = View(name="hint", summary="says a word", show=lambda frame, options: Shown((), "Psst."))


def backend(model_id, settings):
    return FunctionModel(lambda prompt, images: model_id if "Psst." in prompt else "")
"""
ENTRY_POINTS = """
[framebench.games]
tennis = plugin:GAME
[framebench.views]
hint = plugin:VIEW
broken = no_such_module:VIEW
[framebench.backends]
echo = plugin:backend
"""


def test_another_package_adds_a_game_a_view_and_a_back_end(tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    words = Path(__file__).parent.parent / "rubrics/games/pong.yaml"
    (tmp_path / "tennis.yaml").write_text(words.read_text())
    info = tmp_path / "plugin-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: plugin\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)

    def run(line, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "framebench", *line.split()],
            env={**os.environ, "PYTHONPATH": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done

    run("capture --game tennis --frames 6 --out set")
    run("eval --model echo:up --preprocess hint --dataset set --tasks move --history 2 --out run")
    lines = [json.loads(line) for line in Path("run/scores.jsonl").read_text().splitlines()]
    assert {(line["view"], line["answer"]) for line in lines} == {("hint", "up")}
    assert lines[0]["frame_id"].startswith("tennis")
    assert "failed to load" in run("eval --model echo:up --preprocess broken", status=2).stderr
