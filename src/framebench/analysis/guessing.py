"""What a task yields without looking: chance, and the best constant answer."""

import json
import math
from array import array
from collections import Counter
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from framebench.analysis.intervals import Floats, Indices
from framebench.games.scene import Scene
from framebench.tasks.task import Answer, Task

_Pattern: TypeAlias = tuple[tuple[float | None, tuple[int, ...]], ...]
"""For each metric of one frame: its chance level, and which candidates it accepts."""


class Floor(NamedTuple):
    """The levels that a score has to beat. A free-text question may have neither."""

    chance: float | None
    constant: float | None
    constant_answer: Answer | None


class Guessing:
    """Frames fall into a few patterns, so the floor of any subset is a weighted count."""

    def __init__(self, task: Task, history: int) -> None:
        self._task = task
        self._history = history
        self._answers: list[Answer] = []
        self._places: dict[str, int] = {}
        self._by_game: dict[str, list[tuple[int, Answer]]] = {}
        self._patterns: dict[_Pattern, int] = {}
        self._frames = array("i")
        self._kinds = array("i")

    def add(self, number: int, scene: Scene) -> None:
        chance = self._task.chance(scene, self._history)
        scored = [
            (place, self._task.score(answer, scene, self._history))
            for place, answer in self._candidates(scene.game)
        ]
        pattern = tuple(
            (chance.get(name), tuple(place for place, metrics in scored if metrics.get(name)))
            for name in self._task.metrics
        )
        self._frames.append(number)
        self._kinds.append(self._patterns.setdefault(pattern, len(self._patterns)))

    def floor(self, metric: str, weights: NDArray[np.bool_] | Floats) -> Floor:
        """Over the frames, so weighted. One constant answer has to serve them all, in every game."""
        own = weights[np.array(self._frames, dtype=np.intp)].astype(float)
        counts = np.bincount(np.array(self._kinds, dtype=np.intp), own).tolist()
        if not (total := sum(counts)):
            return Floor(None, None, None)
        place = self._task.metrics.index(metric)
        chance, hits = 0.0, [0.0] * len(self._answers)
        for pattern, count in zip(self._patterns, counts, strict=True):
            if count:
                level, accepted = pattern[place]
                chance += count * (math.nan if level is None else level)
                for candidate in accepted:
                    hits[candidate] += count
        mean_chance = None if math.isnan(chance) else chance / total
        if not hits:
            return Floor(mean_chance, None, None)
        return Floor(mean_chance, max(hits) / total, self._answers[hits.index(max(hits))])

    def constant_on_pairs(self, metric: str, first: Indices, second: Indices) -> float | None:
        """The largest share of these pairs of frames in which one answer is right twice."""
        if not self._answers:
            return None
        place = self._task.metrics.index(metric)
        accepted = [set(pattern[place][1]) for pattern in self._patterns]
        right = {
            frame: accepted[kind] for frame, kind in zip(self._frames, self._kinds, strict=True)
        }
        pairs = zip(first.tolist(), second.tolist(), strict=True)
        hits = Counter(candidate for a, b in pairs for candidate in right[a] & right[b])
        return max(hits.values(), default=0) / len(first)

    def accepts(self, answer: Answer, frames: int) -> Floats:
        """By frame, 1 where `answer` is right on the first metric; NaN where it is not asked."""
        candidate = self._places.get(json.dumps(answer, sort_keys=True))
        right = np.array([candidate in pattern[0][1] for pattern in self._patterns], dtype=float)
        values = np.full(frames, np.nan)
        values[np.array(self._frames, dtype=np.intp)] = right[np.array(self._kinds, dtype=np.intp)]
        return values

    def _candidates(self, game: str) -> list[tuple[int, Answer]]:
        if game not in self._by_game:
            self._by_game[game] = [(self._place(one), one) for one in self._task.candidates(game)]
        return self._by_game[game]

    def _place(self, answer: Answer) -> int:
        place = self._places.setdefault(json.dumps(answer, sort_keys=True), len(self._answers))
        if place == len(self._answers):
            self._answers.append(answer)
        return place
