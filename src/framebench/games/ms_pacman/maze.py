"""The four mazes, as graphs of cells, in the picture's pixels."""

from bisect import bisect
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from framebench.games.scene import DIRECTIONS, STEP
from framebench.games.vision.colours import Colour

Cell: TypeAlias = tuple[int, int]
"""Row and column."""

WIDTH, HEIGHT = 160, 210
MAZE_HEIGHT = 172
"""Below this are the lives, the level's fruit and the score."""
CELL_WIDTH, CELL_HEIGHT = 8, 12
"""She crosses either in about 13 video frames, so distances are counted in cells."""
MIDDLE = 9
"""The column squeezed between the two halves. It never holds a pellet."""
ROW_Y = tuple(7.5 + CELL_HEIGHT * row for row in range(14))
COLUMN_X = (*(9.5 + 8 * n for n in range(9)), 79.5, *(85.5 + 8 * n for n in range(9)))

_ROW_EDGES = [(a + b) / 2 for a, b in pairwise(ROW_Y)]
_COLUMN_EDGES = [(a + b) / 2 for a, b in pairwise(COLUMN_X)]

# Mazes 0 to 3. "." is a pellet, "o" a power pellet, "-" bare corridor. The first and last mark of
# a row are not cells: they show whether a tunnel leaves there. The ghosts' house counts as wall.
_LAYOUTS = """
#....#....-....#....#    #.........-.........#    #......#..-..#......#    #.........-.........#
#o##.#.#######.#.##o#    #o####.###-###.####o#    #o##.#...###...#.##o#    #o#.##.#######.##.#o#
#.........-.........#    #..#...#..-..#...#..#    #....#.#..-..#.#....#    #.#....#..-..#....#.#
##.#.##.#####.##.#.##    ##.#.#.#.###.#.#.#.##    ###.##.###-###.##.###    #.##.#.#.###.#.#.##.#
-..#......-......#..-    ##.#.#....-....#.#.##    #.........-.........#    #....#....-....#....#
##.####.#####.####.##    -....##.#####.##....-    #.##.##.#####.##.##.#    ##.#.##.#####.##.#.##
##......#####......##    #.##....#####....##.#    #.#...#.#####.#...#.#    -..#....#####....#..-
##.####.#####.####.##    #.##.##.#####.##.##.#    #.#.#.#.#####.#.#.#.#    ####.##.#####.##.####
-..#......-......#..-    #.##.#....-....#.##.#    -...#.....-.....#...-    -..#.#....-....#.#..-
##.#.#.#.###.#.#.#.##    #......#######......#    ###.##.#.###.#.##.###    ##.#.#.#.###.#.#.#.##
#....#.#..-..#.#....#    ###.##.#..-..#.##.###    #......#..-..#......#    #......#..-..#......#
#.##.#...###...#.##.#    #....#...#-#...#....#    #.#.##...###...##.#.#    #.#.##.###-###.##.#.#
#o##.###.###.###.##o#    #o##.#.###-###.#.##o#    #o#.##.#.###.#.##.#o#    #o#.##.#..-..#.##.#o#
#.........-.........#    -....#....-....#....-    #......#..-..#......#    #........###........#
"""
_WALLS = ((228, 111, 111), (101, 111, 228), (170, 170, 170), (110, 156, 66))


class Place(NamedTuple):
    """Where a pellet is drawn until it is eaten."""

    x: float
    y: float
    power: bool


class Exit(NamedTuple):
    cell: Cell
    length: float


def cell_at(x: float, y: float) -> Cell:
    """The cell whose centre is nearest. It may be a wall."""
    return bisect(_ROW_EDGES, y), bisect(_COLUMN_EDGES, x)


def centre(cell: Cell) -> tuple[float, float]:
    return COLUMN_X[cell[1]], ROW_Y[cell[0]]


class Maze:
    """One layout. Walls and pellets share the colour `wall`."""

    def __init__(self, number: int, rows: list[str], wall: Colour) -> None:
        self.number = number
        self.wall = wall
        self.tunnel_rows = tuple(row for row, marks in enumerate(rows) if marks[0] != "#")
        marks = {
            (row, column): mark
            for row, line in enumerate(rows)
            for column, mark in enumerate(line[1:-1])
            if mark != "#"
        }
        self.places = {cell: _place(cell, mark) for cell, mark in marks.items() if mark != "-"}
        self.exits = {
            cell: {d: way for d in DIRECTIONS if (way := self._exit(cell, d)).cell in marks}
            for cell in marks
        }

    @cached_property
    def distances(self) -> dict[Cell, dict[Cell, float]]:
        """The length of the shortest way between any two open cells."""
        index = {cell: n for n, cell in enumerate(self.exits)}
        table = np.full((len(index), len(index)), np.inf)
        np.fill_diagonal(table, 0)
        for cell, exits in self.exits.items():
            for way in exits.values():
                table[index[cell], index[way.cell]] = way.length
        for n in range(len(index)):
            np.minimum(table, table[:, n, None] + table[n], out=table)
        return {cell: dict(zip(index, table[n].tolist(), strict=True)) for cell, n in index.items()}

    def next_place(self, cell: Cell, direction: str) -> Cell:
        """The cell where she would next meet a pellet, going in an open direction."""
        ahead = self.exits[cell][direction].cell
        if ahead[1] == MIDDLE != cell[1] and direction in self.exits[ahead]:
            return self.exits[ahead][direction].cell
        return ahead

    def ways(self, cell: Cell, x: float, y: float) -> dict[str, float]:
        """How far a point is from `cell` by each exit that leads there without turning back.

        Empty for a point in the ghosts' house, or at the very centre of `cell`.
        """
        ends = self._ends(x, y)
        from_here = self.distances[cell]
        found: dict[str, float] = {}
        for direction, (ahead, length) in self.exits[cell].items():
            if cell in ends and ahead in ends:
                return {direction: ends[cell]}
            onward = self.distances[ahead]
            lengths = [
                length + onward[end] + rest
                for end, rest in ends.items()
                if onward[end] < length + from_here[end]
            ]
            if lengths:
                found[direction] = min(lengths)
        return found

    def _ends(self, x: float, y: float) -> dict[Cell, float]:
        """The one or two cells that a point lies between, and how far it is from each."""
        cell = cell_at(x, y)
        if cell not in self.exits:
            return {}
        across = (x - COLUMN_X[cell[1]]) / CELL_WIDTH
        down = (y - ROW_Y[cell[0]]) / CELL_HEIGHT
        offsets = {"up": -down, "down": down, "left": -across, "right": across}
        direction = max(self.exits[cell], key=offsets.__getitem__)
        if (offset := offsets[direction]) <= 0:
            return {cell: 0.0}
        other, length = self.exits[cell][direction]
        return {cell: offset, other: length - offset}

    def _exit(self, cell: Cell, direction: str) -> Exit:
        across, down = STEP[direction]
        row, column = cell[0] + down, cell[1] + across
        if row in self.tunnel_rows:
            column %= len(COLUMN_X)
        if down or column not in range(len(COLUMN_X)):
            return Exit((row, column), 1.0)
        pixels = (COLUMN_X[column] - COLUMN_X[cell[1]]) * across % WIDTH
        return Exit((row, column), pixels / CELL_WIDTH)


def _place(cell: Cell, mark: str) -> Place:
    x, y = centre(cell)
    if mark != "o":
        return Place(x, y, power=False)
    # The power pellets on the right are drawn a line higher than those on the left.
    return Place(x, y - (1.5 if cell[1] < MIDDLE else 2.5), power=True)


MAZES = tuple(
    Maze(number, _LAYOUTS.split()[number :: len(_WALLS)], wall)
    for number, wall in enumerate(_WALLS)
)
