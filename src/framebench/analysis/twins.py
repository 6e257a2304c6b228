"""What one edit of a frame does to a model's answers."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from framebench.analysis.intervals import (
    Difference,
    Estimate,
    Indices,
    Record,
    adjusted,
    difference,
    proportion,
)
from framebench.analysis.ledger import MOVE, OPEN, Ledger, task_of_kind
from framebench.analysis.scores import gives_away

_AT_STAKE = {
    "pellets-cleared": ((OPEN, None), (MOVE, None)),
    "ghost-moved": (("nearest-ghost", None), (MOVE, "safe")),
    "ghost-edible": (("ghosts", None), (MOVE, "safe"), (MOVE, "best")),
}
_OTHERWISE = ((OPEN, None), (MOVE, None))
"""Fixing beforehand which scores an edit bears on keeps the family of tests small."""


class TwinEffect(Record):
    view: str
    edit: str
    task: str
    metric: str
    source: Estimate
    twin: Estimate
    effect: Difference
    """Twin less source. `frames` counts pairs, and `p_adjusted` allows for every twin effect."""
    both_right: Estimate
    both_right_constant: float | None
    """The share of pairs in which the best constant answer is right in both halves."""


def twin_effects(ledger: Ledger, view: str) -> list[TwinEffect]:
    found = [
        effect
        for edit, (sources, twins) in _pairs(ledger).items()
        for effect in _effects(ledger, view, edit, sources, twins)
    ]
    family = adjusted([one.effect for one in found])
    return [one.model_copy(update={"effect": new}) for one, new in zip(found, family, strict=True)]


def _pairs(ledger: Ledger) -> dict[str, tuple[Indices, Indices]]:
    numbers = {facts.id: number for number, facts in enumerate(ledger.facts)}
    pairs = defaultdict(list)
    for number, facts in enumerate(ledger.facts):
        if facts.twin_of in numbers and facts.edit:
            pairs[facts.edit].append((numbers[facts.twin_of], number))
    arrays = {edit: np.array(pairs[edit], dtype=np.intp) for edit in sorted(pairs)}
    return {edit: (both[:, 0], both[:, 1]) for edit, both in arrays.items()}


def _effects(
    ledger: Ledger, view: str, edit: str, sources: Indices, twins: Indices
) -> Iterator[TwinEffect]:
    for kind, wanted in _AT_STAKE.get(edit, _OTHERWISE):
        task = task_of_kind(ledger.run, kind)
        if (view, task) not in ledger.columns or gives_away(view, kind):
            continue
        metrics = ledger.run.tasks[task].metrics
        if (metric := wanted or metrics[0]) not in metrics:
            continue
        values = ledger.values(view, task, metric)
        whole = ~np.isnan(values[sources] + values[twins])
        if not whole.any():
            continue
        first, second = sources[whole], twins[whole]
        before, after, episodes = values[first], values[second], ledger.episodes[first]
        yield TwinEffect(
            view=view,
            edit=edit,
            task=task,
            metric=metric,
            source=proportion(before, episodes),
            twin=proportion(after, episodes),
            effect=difference(after - before, episodes),
            both_right=proportion(before * after, episodes),
            both_right_constant=ledger.guessing[task].constant_on_pairs(metric, first, second),
        )
