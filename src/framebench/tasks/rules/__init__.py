"""The rules that a rubric can name: when a question is fair, and which answers are right."""

from framebench.tasks.rules.descriptions import DescribeObjects, DescribePlaces
from framebench.tasks.rules.directions import OpenDirections, Pellets
from framebench.tasks.rules.identify import Identify
from framebench.tasks.rules.inventory import Count, Ghosts, Objects
from framebench.tasks.rules.locate import Locate
from framebench.tasks.rules.move import HarmlessMove, Move
from framebench.tasks.rules.rule import Rule
from framebench.tasks.rules.sides import NearestGhost, NearestObject

RULES: dict[str, type[Rule]] = {
    "identify": Identify,
    "ghosts": Ghosts,
    "objects": Objects,
    "count": Count,
    "locate": Locate,
    "nearest-ghost": NearestGhost,
    "nearest-object": NearestObject,
    "open-directions": OpenDirections,
    "pellets": Pellets,
    "move": Move,
    "harmless-move": HarmlessMove,
    "describe-objects": DescribeObjects,
    "describe-places": DescribePlaces,
}
