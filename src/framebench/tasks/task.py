"""The contract of a task: one question, how its reply is read, and how that is scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypeAlias

from framebench.games.scene import Scene

Answer: TypeAlias = str | int | list[str] | dict[str, list[str] | int]
"""JSON as it stands in `scores.jsonl`. Lists are sorted."""

Status: TypeAlias = Literal["ok", "unparsed", "truncated", "refused", "error"]
Finish: TypeAlias = Literal["stop", "length", "refusal"]
Style: TypeAlias = Literal["free-form", "structured", "json"]
Category: TypeAlias = Literal["visual", "spatial", "strategy", "identification"]
"""Atari-GPT's four. `strategy` is decision, and the others are perception."""


class Reading(NamedTuple):
    status: Status
    answer: Answer | None = None


@dataclass(frozen=True, kw_only=True)
class Question:
    """A task put to one scene."""

    context: str
    """Text that the questions about one frame share; it follows the picture in the prompt."""
    text: str
    max_tokens: int
    options: tuple[str, ...] = ()
    """For a closed question, each possible reply, to be ranked by likelihood."""


class Task(Protocol):
    """All methods are pure. `history` is how many earlier frames the model is shown."""

    name: str
    kind: str
    """The built-in task that has the same rule. Views and the analysis go by it."""
    summary: str
    category: Category
    metrics: tuple[str, ...]
    """What an answer is scored on. The first is `correct` in `scores.jsonl`."""
    conversation: str | None
    """Tasks that share this name are asked in order, as the turns of one conversation."""
    digest: str
    """Changes whenever the wording or the scoring rule does."""

    def question(self, scene: Scene, style: Style, history: int = 0) -> Question | None:
        """None if the labels are missing or the picture cannot answer it."""

    def wording(self, game: str, maze: int | None, style: Style, in_play: bool = False) -> Question:
        """The question, made from these alone, so that it cannot give a label away."""

    def read(self, reply: str, finish: Finish, game: str) -> Reading:
        """The answer in a reply. Never a guess, and never with an eye on the labels."""

    def score(self, answer: Answer | None, scene: Scene, history: int = 0) -> Mapping[str, bool]:
        """Each metric that this scene settles. No answer fails them all."""

    def score_candidates(self, scene: Scene, history: int = 0) -> Sequence[Mapping[str, bool]]:
        """`score` for each of `candidates`, in their order."""

    def chance(self, scene: Scene, history: int = 0) -> Mapping[str, float]:
        """The same metrics' expected values for a uniform guess among `candidates`."""

    def candidates(self, game: str) -> tuple[Answer, ...]:
        """The answers that one could give without looking; the best of them is reported."""

    def truth(self, scene: Scene) -> Answer | None:
        """An answer that is right on every metric."""

    def accepted(self, scene: Scene) -> tuple[Answer, ...]:
        """Every answer that is right on the first metric."""

    def write(self, answer: Answer, style: Style, game: str) -> str:
        """A well-formed reply that `read` turns back into `answer`."""

    def describe(self, answer: Answer, game: str) -> str:
        """The answer as a sentence that stands without its question."""
