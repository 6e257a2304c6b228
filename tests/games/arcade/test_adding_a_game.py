import json
import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[3] / "docs/adding-a-game.md"


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", PAGE.read_text(), re.S | re.M)[1]


def test_the_game_in_the_docs_works_as_a_plug_in(tmp_path):
    (tmp_path / "freeway.py").write_text(block("python"))
    (tmp_path / "freeway.yaml").write_text(block("yaml"))
    info = tmp_path / "freeway-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: freeway\nVersion: 1.0\n")
    points = block("toml").replace("project.entry-points.", "").replace('"', "")
    (info / "entry_points.txt").write_text(points)
    for line in (
        "capture --game freeway --frames 4 --out set",
        "verify set",
        "eval --model baseline:pixels --dataset set --json",
    ):
        done = subprocess.run(
            [sys.executable, "-m", "framebench", *line.split()],
            env={**os.environ, "PYTHONPATH": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
    scores = {one["task"]: one["score"]["value"] for one in json.loads(done.stdout)["scores"]}
    assert [scores[task] for task in ("identify", "count", "locate", "move")] == [1, 1, 1, 1]
