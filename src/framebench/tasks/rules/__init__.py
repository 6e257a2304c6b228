"""The rules that a rubric can name: when a question is fair, and which answers are right."""

from framebench.tasks.rules.directions import OpenDirections, Pellets
from framebench.tasks.rules.move import Move
from framebench.tasks.rules.rule import Rule

RULES: dict[str, type[Rule]] = {
    "open-directions": OpenDirections,
    "pellets": Pellets,
    "move": Move,
}
