"""One line of `scores.jsonl`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import BinaryIO

from pydantic import TypeAdapter

from framebench.dataset.frame import Frame
from framebench.tasks.task import Answer, Status


@dataclass(frozen=True, kw_only=True, slots=True)
class Score:
    """One question, its reply and the verdict. Derived from the journal, never the other way."""

    frame_id: str
    task: str
    view: str
    reply: str | None
    status: Status
    answer: Answer | None
    correct: bool | None
    metrics: Mapping[str, bool] = field(default_factory=dict)
    """Every metric that the frame settles; empty when no reply came."""
    episode: str
    repeat: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float | None = None
    """How long the reply took when it was made; None for a batch's, or where none came."""
    reused: bool = False
    """An identical request had been answered before. Tokens and seconds are that reply's."""
    error: str | None = None


def written(
    scored: Iterable[tuple[Frame, list[Score]]], file: BinaryIO
) -> Iterator[tuple[Frame, list[Score]]]:
    """Pass scores on, writing each to `file` as a line."""
    adapter = TypeAdapter(Score)
    for frame, lines in scored:
        file.writelines(adapter.dump_json(line, ensure_ascii=True) + b"\n" for line in lines)
        yield frame, lines
