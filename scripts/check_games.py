"""Whether each arcade game's frames are right, complete, answerable and proof against a constant.

    python scripts/check_games.py [GAME...] [--frames 1000] [--seed 0] [--keep datasets/checks]

The frames are kept, so that a rerun only checks them. Delete them after changing a game. The exit
status is 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from random import Random

import framebench
from framebench.analysis.scores import TaskScore
from framebench.dataset.store import Dataset
from framebench.games.arcade.coverage import patches, unselected
from framebench.games.arcade.machine import Arcade
from framebench.games.game import GAMES
from framebench.games.machine import Setup
from framebench.games.scene import Scene
from framebench.pictures import Picture
from framebench.tasks.catalog import load_tasks

SIX = ("alien", "breakout", "frogger", "pong", "seaquest", "space-invaders")
LEAST_LABELLED, LEAST_LEAD = 0.99, 0.2
DECISIONS_APART = 3

Line = tuple[bool, str]


def verified(dataset: Dataset) -> Line:
    result = framebench.verify(dataset)
    for finding in result.findings:
        print(*finding, file=sys.stderr)
    return result.passed, f"verify: {result.checked} checked, {len(result.findings)} disagreements"


def labelled(machine: Arcade, moments: Iterable[tuple[Scene, Picture]], which: str) -> Line:
    counts = [patches(scene, machine.screen.ink(picture)) for scene, picture in moments]
    known, drawn = map(sum, zip(*counts, strict=True))
    share = known / drawn
    return share >= LEAST_LABELLED, f"labelled, {which}: {known}/{drawn} patches ({share:.2%})"


def oracle(dataset: Dataset, tasks: list[str], history: int) -> list[TaskScore]:
    with tempfile.TemporaryDirectory() as out:
        result = framebench.evaluate(
            "oracle", dataset, tasks=tasks, history=history, scale=1, out=out, cache=False
        )
    return result.summary.scores


def answerable(dataset: Dataset, game: str) -> Iterator[Line]:
    """A frame that a still picture settles is asked with history too, but not the other way."""
    closed = [task.name for task in load_tasks(game=game)]
    runs = {1: oracle(dataset, [*closed, "atari-gpt"], history=1)}
    if any("motion" not in frame.unsettled for frame in dataset.frames(memory=False)):
        runs[0] = oracle(dataset, ["move"], history=0)
    lowest = min(_value(score) for scores in runs.values() for score in scores)
    asked = {score.task: score.replies for score in runs[1]}
    yield (
        lowest == 1 and {*closed} < {*asked},
        f"oracle: {lowest:.1%} at the lowest, on "
        + ", ".join(f"{task} {count}" for task, count in asked.items()),
    )
    for history, scores in sorted(runs.items()):
        moves = [score for score in scores if score.task == "move"]
        nearest = min(moves, key=_lead)
        yield (
            _lead(nearest) >= LEAST_LEAD,
            f"move, --history {history}: {nearest.replies} frames; best constant "
            f"{nearest.constant_answer}, {nearest.constant:.1%} {nearest.metric} "
            f"(chance {nearest.chance:.1%})",
        )


def _value(score: TaskScore) -> float:
    return score.score.value if score.score else 0.0


def _lead(score: TaskScore) -> float:
    return _value(score) - (1.0 if score.constant is None else score.constant)


def check(game: str, frames: int, seed: int, folder: Path) -> Iterator[Line]:
    machine = GAMES.get(game).boot(Setup())
    if not isinstance(machine, Arcade):
        raise framebench.InputError(f"{game} is not an Arcade game. Use `framebench verify`.")
    if not (folder / "manifest.json").exists():
        framebench.capture_frames(folder, game=game, frames=frames, seed=seed)
    dataset = framebench.open_dataset(folder)
    print(f"{game}: {len(dataset)} frames of {dataset.manifest.episodes} episodes", flush=True)
    yield verified(dataset)
    yield labelled(machine, ((f, f.picture()) for f in dataset.frames(memory=False)), "frames")
    play = islice(unselected(machine, Random(seed)), 0, frames * DECISIONS_APART, DECISIONS_APART)
    yield labelled(machine, play, "unselected play")
    yield from answerable(dataset, game)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=SIX)
    parser.add_argument("--frames", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, default=Path("datasets/checks"))
    args = parser.parse_args()
    missed = 0
    for game in args.games:
        folder = args.keep / f"{game}-{args.frames}-{args.seed}"
        for passed, text in check(game, args.frames, args.seed, folder):
            print(f"  {'ok' if passed else 'MISSED':6} {text}", flush=True)
            missed += not passed
    return int(missed > 0)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except framebench.FramebenchError as error:
        sys.exit(str(error))
