"""What every rule does, and the usual way of doing it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import combinations
from typing import TypeAlias

from framebench.games.scene import Scene
from framebench.tasks.reading.sentences import Sentence
from framebench.tasks.reading.things import Things
from framebench.tasks.task import Answer, Category
from framebench.tasks.words import Lexicon

Value: TypeAlias = str | int | list[str]
"""What stands after a field's label."""


class Rule(ABC):
    """The part of a task that is code. `Task` documents the methods that the two share."""

    category: Category
    label: str
    """The field that holds the answer, in lower case."""
    metrics: tuple[str, ...] = ("correct",)
    closed = True
    """Whether `candidates` holds every answer."""
    may_describe_game = True

    def __init__(self, lexicon: Lexicon, label: str | None = None) -> None:
        self.lexicon = lexicon
        self.label = label or self.label
        self._things: dict[str, Things] = {}

    def things(self, game: str) -> Things:
        if game not in self._things:
            self._things[game] = Things(self.lexicon[game])
        return self._things[game]

    @abstractmethod
    def truth(self, scene: Scene) -> Answer | None:
        """The best answer, even where it is too close a call to ask; None without the labels."""

    @abstractmethod
    def candidates(self, game: str) -> tuple[Answer, ...]: ...

    @abstractmethod
    def read(self, sentences: Sequence[Sentence], cut: bool, game: str) -> Answer | None: ...

    @abstractmethod
    def describe(self, answer: Answer, game: str) -> str: ...

    def asks(self, scene: Scene, history: int) -> bool:
        return self.truth(scene) is not None

    def right(self, scene: Scene, history: int) -> dict[str, Sequence[Answer]]:
        """For each metric that the scene settles, the answers that pass."""
        truth = self.truth(scene)
        return {} if truth is None else {"correct": [truth]}

    def score(
        self, answers: Sequence[Answer | None], scene: Scene, history: int
    ) -> list[dict[str, bool]]:
        right = self.right(scene, history)
        return [{metric: answer in right[metric] for metric in right} for answer in answers]

    def working(self, scene: Scene, history: int) -> dict[str, str]:
        """The steps to the answer in a worked example, by the field that holds each."""
        return {}

    def fields(self, answer: Answer, game: str) -> dict[str, Value]:
        """The answer as a structured or JSON reply gives it."""
        return dict(answer) if isinstance(answer, dict) else {self.label: answer}

    def say(self, answer: Answer, game: str) -> str:
        """The answer as a short free-form reply gives it."""
        text = listed(self.fields(answer, game)[self.label], "and")
        return f"{text[0].upper()}{text[1:]}."


def listed(value: Value, last: str | None = None) -> str:
    """A value in words: "a, b, c", or "a, b and c" with a `last` word; "none" if it is empty."""
    if not isinstance(value, list):
        return str(value)
    if last and len(value) > 1:
        return f"{', '.join(value[:-1])} {last} {value[-1]}"
    return ", ".join(value) or "none"


def subsets(names: Sequence[str]) -> list[list[str]]:
    """Every sorted selection of `names`, the empty one first."""
    ordered = sorted(names)
    return [list(c) for size in range(len(ordered) + 1) for c in combinations(ordered, size)]


def names_in(answer: Answer) -> list[str]:
    """An answer that is a list, as one."""
    return answer if isinstance(answer, list) else [str(answer)]
