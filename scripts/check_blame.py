"""Check that `diagnose` finds planted faults, through the real pipeline, in text replies.

    python scripts/check_blame.py [--dataset standard] [--seeds 1] [--repeats 1] [--whole-ladder]

Each share is set against the simulated model's own record of what caused its failed moves.
The exit status is 1 if one is more than 5 points off, or a guessing model gets a diagnosis.
"""

import argparse
import tempfile
from pathlib import Path

from framebench.api import diagnose
from framebench.capture.sources import open_dataset
from framebench.models.settings import ModelSettings
from framebench.models.simulated import Simulated, read_faults

CAUSES = ("format", "perception", "reasoning", "both", "ignored")
TOLERANCE = 0.05
PLANTED = (
    "perception=0.5",
    "perception=0.5,sight=flip",
    "perception=1,sight=random",
    "perception=0.5,draw=request",
    "reasoning=0.4",
    "reasoning=0.3,lapse=wall,draw=request",
    "reasoning=0.5,lapse=habit",
    "ignoring=0.4",
    "ignoring=0.3,lapse=wall,draw=request",
    "format=0.3",
    "perception=0.4,reasoning=0.3",
    "perception=0.4,ignoring=0.3,sight=random",
    "reasoning=0.3,ignoring=0.3,overlap=no",
    "perception=0.2,reasoning=0.2,ignoring=0.2,format=0.1,overlap=no",
    "perception=0.3,reasoning=0.2,ignoring=0.2,format=0.1,lapse=wall",
)
GUESSERS = ("baseline:random", "baseline:always-up")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--dataset", default="standard")
    parser.add_argument(
        "--seeds", type=int, default=1, help="how many seeds to try each model with"
    )
    parser.add_argument(
        "--whole-ladder", action="store_true", help="ask what blame does not use too"
    )
    parser.add_argument("--repeats", type=int, default=1, help="as for diagnose")
    args = parser.parse_args()
    dataset = open_dataset(args.dataset)
    frames = [frame for frame in dataset.frames(memory=False) if frame.twin_of is None]
    needed = {
        "preprocess": ["raw", "own-words", "state-text"],
        "tasks": ["move", "open-directions"],
    }

    def run(model, seed=None):
        settings = None if seed is None else ModelSettings(seed=seed)
        with tempfile.TemporaryDirectory() as folder:
            options = ({} if args.whole_ladder else needed) | {"repeats": args.repeats}
            result = diagnose(model, dataset, out=Path(folder, "run"), settings=settings, **options)
        return result.summary.blame, result.run.tasks["move"]

    print(f"{len(frames):,} frames. Each cell is reported/planted, in percent of failed moves.")
    print("".join(f"{cause:>12}" for cause in CAUSES), "   off  model")
    errors, covered, diagnosed = [], [], 0
    for seed in range(args.seeds):
        for faults in PLANTED:
            model = Simulated(read_faults(faults), seed)
            blame, move = run(model)
            planted = model.planted(frames, move, args.repeats)
            pairs = [
                (blame.shares[c].value if c in blame.shares else 0, planted[c] / planted.total())
                for c in CAUSES
            ]
            errors.append(max(abs(found - true) for found, true in pairs))
            covered += [
                share.low <= planted[cause] / planted.total() <= share.high
                for cause, share in blame.shares.items()
            ]
            cells = "".join(f"{f'{found * 100:.1f}/{true * 100:.1f}':>12}" for found, true in pairs)
            print(cells, f"{errors[-1] * 100:6.1f}  {faults}", flush=True)
        for name in GUESSERS:
            outcome = run(name, seed)[0].outcome
            diagnosed += outcome != "no-signal"
            print(f"{name}: {outcome}")
    within = sum(error <= TOLERANCE for error in errors)
    print(f"{within} of {len(errors)} within 5 points; the worst is {max(errors) * 100:.1f} off.")
    print(f"{sum(covered)} of {len(covered)} intervals hold the planted share.")
    return int(within < len(errors) or diagnosed > 0)


if __name__ == "__main__":
    raise SystemExit(main())
