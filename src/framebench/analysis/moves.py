"""How a model moves: its favourite direction, and whether naming the open ways helps it."""

import numpy as np

from framebench.analysis.intervals import Difference, Estimate, Floats, Record, difference
from framebench.analysis.ledger import NONE, OPEN, Ledger
from framebench.analysis.scores import Rated, gives_away
from framebench.games.scene import DIRECTIONS

ONE_DIRECTION = 0.7
"""The share of its moves at which a model is called a one-direction model."""


class Habits(Record):
    """The moves under one view."""

    view: str
    counts: dict[str, int]
    """How often each move was given."""
    most_used: str | None
    most_used_share: Estimate | None
    """Its share of the moves that could be read."""
    one_direction: bool
    named_right: Rated | None
    """Valid moves on the frames where the model named the open directions right."""
    named_wrong: Rated | None
    """The same where it named them wrong. A reply with no answer is in neither."""


def habits(ledger: Ledger, view: str) -> Habits:
    column = ledger.columns[view, ledger.move]
    choices = column.choices
    counted = choices[(choices != NONE) & ledger.headline[column.frames]]
    counts = np.bincount(counted, minlength=len(ledger.actions))
    top = int(counts.argmax())
    share = ledger.proportion(_chosen(ledger, view, top))
    return Habits(
        view=view,
        counts={
            name: int(count)
            for name, count in zip(ledger.actions, counts, strict=True)
            if count or name in DIRECTIONS
        },
        most_used=ledger.actions[top] if share else None,
        most_used_share=share,
        one_direction=share is not None and _one_direction(ledger, view, top, share),
        named_right=_validity(ledger, view, named_right=True),
        named_wrong=_validity(ledger, view, named_right=False),
    )


def move_signal(ledger: Ledger, view: str) -> Difference | None:
    """How much more often its moves are valid than the same moves dealt out to other frames.

    This is the covariance of choice and validity, so a constant answer scores exactly zero
    however well it happens to suit the set. Replies with no answer are left out.
    """
    if (view, ledger.move) not in ledger.columns:
        return None
    frames, guessing = len(ledger.facts), ledger.guessing[ledger.move]
    pairs = [
        (_chosen(ledger, view, place), guessing.accepts(action, frames))
        for place, action in enumerate(ledger.actions)
    ]
    return _covariance(ledger, pairs)


def sight_signal(ledger: Ledger, view: str) -> Difference | None:
    """The same for the directions that it calls open, as a share of the four."""
    if (column := ledger.columns.get((view, ledger.sight))) is None:
        return None
    named = column.choices
    pairs = [
        (
            ledger.by_frame(column, np.where(named == NONE, np.nan, named >> place & 1)),
            (ledger.open >> place & 1) / 2,
        )
        for place in range(len(DIRECTIONS))
    ]
    return _covariance(ledger, pairs)


def _covariance(ledger: Ledger, pairs: list[tuple[Floats, Floats]]) -> Difference | None:
    """Centred within each game, since knowing which game it is says nothing about the frame."""
    used = ledger.used(pairs[0][0])
    games = np.array([facts.game for facts in ledger.facts])
    if not used.any():
        return None
    total, shuffled = np.zeros(len(used)), 0.0
    for game in sorted(set(games[used].tolist())):
        own = used & (games == game)
        said, true = (np.array([pair[side][own] for pair in pairs]) for side in (0, 1))
        said, true = (part - part.mean(axis=1, keepdims=True) for part in (said, true))
        total[own] = (said * true).sum(axis=0)
        # The variance of that sum over all ways of dealing the answers out to the frames.
        shuffled += float(((said @ said.T) * (true @ true.T)).sum()) / max(int(own.sum()) - 1, 1)
    return difference(total[used].clip(-1, 1), ledger.episodes[used], max(shuffled, 0))


def _chosen(ledger: Ledger, view: str, action: int) -> Floats:
    column = ledger.columns[view, ledger.move]
    choices = column.choices
    return ledger.by_frame(column, np.where(choices == NONE, np.nan, choices == action))


def _one_direction(ledger: Ledger, view: str, action: int, share: Estimate) -> bool:
    """A favourite is no fault on frames that call for it, nor can a handful of moves show one."""
    chosen = _chosen(ledger, view, action)
    used = ledger.used(chosen)
    faultless = ledger.values(view, ledger.move)[used].min() == 1 and share.value < 1
    return share.value >= ONE_DIRECTION and share.frames >= 4 and not faultless


def _validity(ledger: Ledger, view: str, *, named_right: bool) -> Rated | None:
    if (view, ledger.sight) not in ledger.columns or view == "blind" or gives_away(view, OPEN):
        return None
    moves, metric = ledger.columns[view, ledger.move], ledger.run.tasks[ledger.move].metrics[0]
    named = ledger.columns[view, ledger.sight].choices_for(moves)
    kept = (named != NONE) & ((named == ledger.open[moves.frames]) == named_right)
    values = ledger.by_frame(moves, np.where(kept, moves.metric(metric), np.nan))
    floor = ledger.guessing[ledger.move].floor(metric, ledger.used(values))
    return Rated(score=ledger.proportion(values), chance=floor.chance, constant=floor.constant)
