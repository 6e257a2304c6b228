"""The seeded player: it eats the nearest food that it can reach before any ghost does."""

import math
from random import Random

from framebench.games.maze_chase.implied import HUNTING_SPEED, MEETING, PLAYER_SPEED
from framebench.games.maze_chase.maze import CELL, PILL, Cell, Maze, cell_at, centre, index
from framebench.games.maze_chase.memory import EDIBLE, EYES, Situation
from framebench.games.maze_chase.observing import whole_maze
from framebench.games.scene import DIRECTIONS

_PORCH = (7, 9)
_CAUTION = MEETING + 8
_ROOMY = 14
"""Cells that she can reach first: a way that leads to fewer may be a trap."""
_RECOVERING_TICKS = 60
_PREY_WITHIN = 8


def choose(situation: Situation, rng: Random) -> str:
    maze, here = whole_maze(situation.maze), situation.player
    danger = _danger(maze, situation)
    plans = []
    for direction in rng.sample(DIRECTIONS, len(DIRECTIONS)):
        if (ahead := maze.run(here, direction, 1)) != here:
            lead = maze.anchors(here)
            first = min(
                maze.anchors(ahead), key=lambda c: maze.anchors(ahead)[c] - lead.get(c, CELL)
            )
            behind = set(lead) - {first}
            merit, turn = _plan(maze, situation, danger, first, lead.get(first, CELL), behind)
            plans.append(((*merit, direction == situation.heading), direction, turn))
    if not plans:
        return situation.heading
    _, direction, turn = max(plans, key=lambda plan: plan[0])
    # Between cells and on course, the turn for the next cell is pressed early and remembered.
    early = here != centre(situation.cell) and direction == situation.heading
    return turn if early and turn else direction


def _danger(maze: Maze, situation: Situation) -> dict[Cell, float]:
    """For each cell, how many pixels the nearest dangerous ghost must go to get there."""
    danger = dict.fromkeys(maze.exits, math.inf)
    for ghost in situation.ghosts:
        harmless = ghost.state == EDIBLE and situation.pill_timer > _RECOVERING_TICKS
        if harmless or ghost.state == EYES:
            continue
        porch = centre(_PORCH)
        indoors = {_PORCH: abs(ghost.place[0] - porch[0]) + abs(ghost.place[1] - porch[1])}
        for anchor, lead in (maze.anchors(ghost.place) or indoors).items():
            for cell, steps in maze.steps(anchor).items():
                danger[cell] = min(danger[cell], lead + steps * CELL)
    return danger


def _plan(
    maze: Maze,
    situation: Situation,
    danger: dict[Cell, float],
    first: Cell,
    lead: float,
    behind: set[Cell],
) -> tuple[tuple[float, float], str | None]:
    """How good it is to go on through `first`, and the way to take from there."""
    prey = {cell_at(ghost.place) for ghost in situation.ghosts if ghost.state == EDIBLE}
    queue: list[tuple[Cell, float, str | None]] = [(first, lead, None)]
    seen, room, last = {first, *behind}, 0, None
    meal: tuple[float, str | None] = (math.inf, None)
    for cell, gone, turn in queue:
        if danger[cell] - gone * HUNTING_SPEED / PLAYER_SPEED < _CAUTION:
            continue
        food = situation.pellets[index(cell)]
        room, last = room + (_ROOMY if food == PILL else 1), turn
        cost = gone - _PREY_WITHIN * CELL if cell in prey else gone if food else math.inf
        if cost < meal[0]:
            meal = (cost, turn)
        for direction, other in maze.exits[cell].items():
            if other not in seen:
                seen.add(other)
                queue.append((other, gone + CELL, turn or direction))
    if room < _ROOMY or meal[0] == math.inf:
        return (min(room, _ROOMY), min(danger[first], 1e4) - 1e5), last
    return (_ROOMY, -meal[0]), meal[1] or last
