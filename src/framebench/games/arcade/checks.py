"""Comparing a frame's labels with what was found in its pixels."""

from collections.abc import Iterator

from framebench.games.arcade.sprites import Objects, shown
from framebench.games.machine import Disagreement
from framebench.games.scene import GameObject

SLACK = 2
"""How many pixels a drawn sprite may stray from its box, as its animation changes its outline."""


def unmatched(labelled: Objects, seen: Objects) -> tuple[list[GameObject], list[GameObject]]:
    """The visible labels that nothing drawn answers to, and the things drawn with no label."""
    undrawn, unlabelled = [], list(seen)
    for label in shown(labelled):
        if (match := next((thing for thing in unlabelled if _same(label, thing)), None)) is None:
            undrawn.append(label)
        else:
            unlabelled.remove(match)
    return undrawn, unlabelled


def check_objects(labelled: Objects, seen: Objects) -> Iterator[Disagreement]:
    undrawn, unlabelled = unmatched(labelled, seen)
    for things, fault in ((undrawn, "is labelled but not drawn"), (unlabelled, "has no label")):
        for thing in things:
            where = f"({thing.x:g}, {thing.y:g}), {thing.width}x{thing.height}, {thing.state}"
            kind = "player" if thing.kind == "player" else "objects"
            yield Disagreement(kind, f"the {thing.name} at {where}, {fault}")


def _same(label: GameObject, seen: GameObject) -> bool:
    return (
        (label.kind, label.state) == (seen.kind, seen.state)
        and seen.name in (label.name, label.kind)
        and max(abs(label.x - seen.x), abs(label.y - seen.y)) <= SLACK
        and max(abs(label.width - seen.width), abs(label.height - seen.height)) <= 3 * SLACK
    )
