"""Samples of each stored format, as a release wrote them. Never regenerate one: add another."""

import shutil
from pathlib import Path

import framebench
from tests.support.running import lines, scores, summary

HERE = Path(__file__).parent


def test_a_version_1_dataset_opens_whole_and_can_be_scored():
    dataset = framebench.open_dataset(HERE / "dataset-1")
    assert dataset.digest == "4792c63e9dfb11f1b1dcb96e8d4561fe65877ebcf4fd6b586ceeeb5fc10ca5b8"
    checked = framebench.verify(dataset)
    assert checked.passed and len(dataset) == 6
    result = framebench.evaluate("pixels", dataset, tasks="move")
    assert result.summary.score("move").score.value == 1


def test_a_version_1_run_rescores_and_reports():
    shutil.copytree(HERE / "run-1", "run")
    Path("run/scores.jsonl").unlink()
    assert framebench.rescore("run").complete
    assert scores("run") == scores(HERE / "run-1") != []
    assert "simulated:perception=0.5" in Path("run/report.html").read_text()


def test_version_1_play_resumes_without_asking_again():
    shutil.copytree(HERE / "play-1", "play")
    framebench.play("random", "maze-chase", rollouts=1, turns=4, out="play")
    for name in ("journal.jsonl", "turns.jsonl"):
        assert lines(Path("play", name)) == lines(HERE / "play-1" / name)
    kept = summary(HERE / "play-1")
    assert summary("play")["players"][0] == kept["players"][0]
