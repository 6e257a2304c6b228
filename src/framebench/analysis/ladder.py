"""Paired differences between views, and whether a model's answers depend on the frame at all."""

from typing import Literal, TypeAlias

import numpy as np

from framebench.analysis.intervals import Difference, Record, adjusted
from framebench.analysis.ledger import MOVE, NONE, OPEN, Ledger
from framebench.analysis.moves import move_signal, sight_signal
from framebench.analysis.scores import Rated, gives_away

SIGNAL_ALPHA = 0.005
"""Stricter than elsewhere: a diagnosis of noise is worse than none."""

Question: TypeAlias = Literal[
    "picture", "zoom", "marks", "marks-over-sham", "ink", "lies", "own-words", "state", "sight"
]

_CONTRASTS: dict[Question, tuple[str, str, str]] = {
    "picture": ("raw", "blind", "Does the picture help?"),
    "zoom": ("zoom", "raw", "Does a closer look help?"),
    "marks": ("mark-walls", "raw", "Do wall marks help?"),
    "marks-over-sham": ("mark-walls", "mark-sham", "More than sham marks?"),
    "ink": ("mark-sham", "raw", "Does any overlay matter?"),
    "lies": ("mark-wrong", "mark-sham", "Do lying marks mislead it?"),
    "own-words": ("own-words", "raw", "Do its own words help?"),
    "state": ("state-text", "raw", "Does perfect sight help?"),
    "sight": ("state-text", "own-words", "More than its own words?"),
}


class Contrast(Record):
    """Valid moves under `view` less those under `against`, on the same frames."""

    name: Question
    question: str
    view: str
    against: str
    difference: Difference


class Signal(Record):
    """How far a task's answers go with the truth, beyond the model's own habits."""

    view: str
    task: str
    difference: Difference

    @property
    def found(self) -> bool:
        return self.difference.p_adjusted < SIGNAL_ALPHA


def contrasts(ledger: Ledger) -> list[Contrast]:
    """The ladder's planned comparisons, adjusted as one family."""
    found = {
        name: gap
        for name, (view, against, _) in _CONTRASTS.items()
        if (gap := ledger.difference(ledger.values(view, MOVE) - ledger.values(against, MOVE)))
    }
    return [
        Contrast(name=name, view=view, against=against, question=question, difference=gap)
        for name, gap in zip(found, adjusted(list(found.values())), strict=True)
        for view, against, question in [_CONTRASTS[name]]
    ]


def signals(ledger: Ledger) -> list[Signal]:
    """A test for the moves under each view that shows something, and for the open directions."""
    found = {}
    for view, task in ledger.asked():
        if view == "blind" or task not in (MOVE, OPEN) or gives_away(view, task):
            continue
        if gap := (move_signal if task == MOVE else sight_signal)(ledger, view):
            found[view, task] = gap
    return [
        Signal(view=view, task=task, difference=gap)
        for (view, task), gap in zip(found, adjusted(list(found.values())), strict=True)
    ]


def follows_lies(ledger: Ledger) -> Rated | None:
    """The share of its readable moves under `mark-wrong` that go where the marks point.

    The marks call exactly the walls open. A crossing has none, so it is left out.
    """
    if (column := ledger.columns.get(("mark-wrong", MOVE))) is None:
        return None
    walls = 4 - np.bitwise_count(ledger.open & 15)
    into_wall = 1 - column.metric(ledger.run.tasks[MOVE].metrics[0])
    values = ledger.by_frame(column, np.where(column.choices == NONE, np.nan, into_wall))
    used = ledger.used(values, ledger.headline & (walls > 0))
    if not used.any():
        return None
    return Rated(
        score=ledger.proportion(values, used),
        chance=float(walls[used].mean()) / 4,
        constant=max(float((~ledger.open[used] >> place & 1).mean()) for place in range(4)),
    )
