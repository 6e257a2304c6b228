"""The geometry of a maze. A point is in pixels from the maze's top left corner."""

import math
from collections import deque
from collections.abc import Iterable
from typing import TypeAlias

from framebench.games.scene import STEP

ROWS, COLUMNS = 21, 19
CELL = 16
MAZE_WIDTH, MAZE_HEIGHT = COLUMNS * CELL, ROWS * CELL

FLOOR, PELLET, PILL, HOUSE, DOOR, WALL = range(6)
"""What a cell of a layout holds. She can stand on the first three."""

Cell: TypeAlias = tuple[int, int]
"""Row and column."""
Point: TypeAlias = tuple[float, float]


def centre(cell: Cell) -> Point:
    return cell[1] * CELL + CELL // 2, cell[0] * CELL + CELL // 2


def cell_at(point: Point) -> Cell:
    return int(point[1] // CELL), int(point[0] // CELL)


def index(cell: Cell) -> int:
    """A cell's place in a layout, which lists the cells row by row."""
    return cell[0] * COLUMNS + cell[1]


def beside(cell: Cell, direction: str) -> Cell:
    """The next cell, not allowing for tunnels."""
    return cell[0] + STEP[direction][1], cell[1] + STEP[direction][0]


class Maze:
    """The cells that she can stand on: all of a maze's, or those that a picture shows.

    Only a whole maze `wraps`, joining its first column to its last.
    """

    def __init__(self, free: Iterable[Cell], *, wraps: bool = False) -> None:
        self._wraps = wraps
        self.exits: dict[Cell, dict[str, Cell]] = {cell: {} for cell in sorted(free)}
        for cell, exits in self.exits.items():
            for direction in STEP:
                if (other := self._wrapped(beside(cell, direction))) in self.exits:
                    exits[direction] = other
        self._steps: dict[Cell, dict[Cell, int]] = {}

    @classmethod
    def of(cls, layout: bytes) -> "Maze":
        free = (divmod(at, COLUMNS) for at, kind in enumerate(layout) if kind < HOUSE)
        return cls(free, wraps=True)

    def steps(self, start: Cell) -> dict[Cell, int]:
        """How many cells away each reachable cell is, nearest first."""
        if start not in self._steps:
            found, queue = {start: 0}, deque([start])
            while queue:
                cell = queue.popleft()
                for other in self.exits[cell].values():
                    if other not in found:
                        found[other] = found[cell] + 1
                        queue.append(other)
            self._steps[start] = found
        return self._steps[start]

    def is_connected(self) -> bool:
        return len(self.steps(next(iter(self.exits)))) == len(self.exits)

    def anchors(self, point: Point) -> dict[Cell, float]:
        """The one or two cells that a point in a corridor lies between, and how far each is."""
        column, row = ((value - CELL // 2) / CELL for value in point)
        cells = {(step(row), step(column)) for step in (math.floor, math.ceil)}
        return {
            self._wrapped(cell): (abs(cell[0] - row) + abs(cell[1] - column)) * CELL
            for cell in sorted(cells)
            if self._wrapped(cell) in self.exits
        }

    def length(self, start: Point, end: Point) -> float:
        """Pixels along the corridors; infinite if there is no way."""
        starts, ends = self.anchors(start), self.anchors(end)
        if starts and starts.keys() == ends.keys():
            cell = next(iter(starts))
            return abs(starts[cell] - ends[cell])
        return min(
            (
                lead + self.steps(first).get(last, math.inf) * CELL + tail
                for first, lead in starts.items()
                for last, tail in ends.items()
            ),
            default=math.inf,
        )

    def run(self, point: Point, direction: str, pixels: float) -> Point:
        """Where she gets to from `point` in a straight line, stopping at a wall."""
        dx, dy = STEP[direction]
        while pixels > 0:
            past = ((point[0] - CELL // 2) * dx + (point[1] - CELL // 2) * dy) % CELL
            on_centre = point == centre(cell_at(point))
            if not (direction in self.exits.get(cell_at(point), ()) if on_centre else past):
                break
            stride = min(pixels, CELL - past)
            x = point[0] + dx * stride
            point = (x % MAZE_WIDTH if self._wraps else x, point[1] + dy * stride)
            pixels -= stride
        return point

    def _wrapped(self, cell: Cell) -> Cell:
        return (cell[0], cell[1] % COLUMNS) if self._wraps else cell
