"""Check the intervals' coverage and `compare`'s false alarms on correlated episodes.

    python scripts/check_intervals.py [--trials 2000]

Each episode draws its own success rate from a beta distribution. The two equal models of a
comparison draw theirs apart, so that their differences are clustered too. `compare` is tried as
one test, and as the Holm family of a scorecard with nine lines.

The exit status is 1 if a false-alarm rate is over 6%, or coverage leaves 93-97%. Scores near 100%
from a handful of episodes cannot be covered so exactly: there, only too little coverage fails.
"""

import argparse
from typing import NamedTuple

import numpy as np

from framebench.analysis.intervals import adjusted, difference, proportion

LINES = 9
SCORES = 3
"""Each trial has this many tests of a difference, and this many intervals of a score."""


class World(NamedTuple):
    episodes: int
    size: int
    sizes: str
    rate: float
    correlation: float
    may_be_wide: bool = False


WORLDS = (
    World(120, 10, "equal", 0.6, 0.1),
    World(120, 10, "skewed", 0.6, 0.3),
    World(120, 10, "uniform", 0.95, 0.1),
    World(30, 4, "uniform", 0.6, 0.3),
    World(30, 40, "equal", 0.5, 0.05),
    World(30, 40, "uniform", 0.85, 0.2),
    World(20, 20, "skewed", 0.3, 0.2),
    World(10, 12, "equal", 0.6, 0.3),
    World(6, 20, "uniform", 0.5, 0.2),
    World(6, 20, "equal", 0.95, 0.3, may_be_wide=True),
    World(30, 4, "equal", 0.99, 0.5, may_be_wide=True),
)


def draw_episodes(world: World, rng: np.random.Generator) -> np.ndarray:
    sizes = {
        "equal": np.full(world.episodes, world.size),
        "uniform": rng.integers(1, 2 * world.size, world.episodes),
        "skewed": np.ceil(rng.lognormal(-0.5, 1, world.episodes) * world.size).astype(int),
    }[world.sizes]
    return np.repeat(np.arange(world.episodes), sizes)


def draw_scores(world: World, episodes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    weight = 1 / world.correlation - 1
    rates = rng.beta(world.rate * weight, (1 - world.rate) * weight, world.episodes)
    return (rng.random(len(episodes)) < rates[episodes]).astype(float)


def simulate(world: World, trials: int, seed: int = 0) -> tuple[float, float, float]:
    """Coverage, and the false-alarm rates of one test and of a family."""
    rng = np.random.default_rng(seed)
    covered = single = family = 0
    for _ in range(trials):
        episodes = draw_episodes(world, rng)
        # Independent lines are the worst case for Holm's method.
        a, b = ([draw_scores(world, episodes, rng) for _ in range(LINES)] for _ in "ab")
        found = [proportion(scores, episodes) for scores in a[:SCORES]]
        covered += sum(one.low <= world.rate <= one.high for one in found)
        gaps = [difference(second - first, episodes) for first, second in zip(a, b, strict=True)]
        single += sum(gap.clear for gap in gaps)
        family += any(gap.clear for gap in adjusted(gaps))
    return covered / trials / SCORES, single / trials / LINES, family / trials


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=2000)
    trials = parser.parse_args().trials
    print("episodes  frames each  truth  correlation  coverage  one test  nine tests")
    failed = False
    for seed, world in enumerate(WORLDS):
        coverage, single, family = simulate(world, trials, seed)
        good = coverage >= 0.93 and (coverage <= 0.97 or world.may_be_wide)
        good = good and max(single, family) <= 0.06
        failed |= not good
        print(
            f"{world.episodes:8}  {world.size:3} {world.sizes:7}  {world.rate:5.0%}  "
            f"{world.correlation:11.2f}  {coverage:8.1%}  {single:8.1%}  {family:10.1%}"
            f"{'' if good else '  FAILS'}",
            flush=True,
        )
    return int(failed)


if __name__ == "__main__":
    raise SystemExit(main())
