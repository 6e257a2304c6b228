"""Spreading requests over servers that hold the same model."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_FIRST_REST = 5.0
_LONGEST_REST = 120.0
_SLACK = 2
"""How much busier than the idlest a replica may be and still get the picture that it has seen."""


@dataclass
class _Replica:
    busy: int = 0
    rest: float = 0.0
    back_at: float = 0.0


class Replicas:
    """Keeps a picture's questions on one server, for its prefix cache, unless that one is busy.

    A replica that fails is left alone for a while, then tried with one request at a time.
    """

    def __init__(self, count: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._replicas = [_Replica() for _ in range(count)]
        self._clock = clock

    @contextmanager
    def pick(self, affinity: int) -> Iterator[int]:
        """The index of a replica, which counts as busy inside the block."""
        index = self._choose(affinity)
        self._replicas[index].busy += 1
        try:
            yield index
        finally:
            self._replicas[index].busy -= 1

    def failed(self, index: int) -> None:
        replica, now = self._replicas[index], self._clock()
        if now >= replica.back_at:
            replica.rest = min(2 * replica.rest or _FIRST_REST, _LONGEST_REST)
        replica.back_at = now + replica.rest

    def answered(self, index: int) -> None:
        self._replicas[index].rest = self._replicas[index].back_at = 0.0

    def _choose(self, affinity: int) -> int:
        now, replicas = self._clock(), self._replicas
        ready = [i for i, r in enumerate(replicas) if now >= r.back_at and not (r.rest and r.busy)]
        if not ready:
            return min(range(len(replicas)), key=lambda i: replicas[i].back_at - replicas[i].rest)
        usual = affinity % len(replicas)
        idlest = min(ready, key=lambda i: replicas[i].busy)
        keep = usual in ready and replicas[usual].busy <= replicas[idlest].busy + _SLACK
        return usual if keep else idlest
