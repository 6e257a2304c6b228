"""What a picture implies, from nothing but what it shows.

A picture shows no headings, so the rule takes every dangerous ghost to be coming at her. Capture
keeps a frame only if the emulator bears the rule out.
"""

import math
from collections.abc import Iterable

from framebench.games.ms_pacman.maze import Cell, Maze, cell_at
from framebench.games.scene import DIRECTIONS, GameObject, Move, Pellet, Scene, Unsettled

NAME = "ms-pacman"

# Distances along the corridors, in cells.
FATAL_WITHIN = 2.75
"""She and a ghost this near meet before the move is over."""
SAFE_BEYOND = 3.75
PREY_WITHIN = 3.0
"""An edible ghost or a fruit this near may or may not be caught, depending on its heading."""
_TIE = 0.5

PELLET_POINTS, POWER_POINTS = 10, 50


def implied_scene(maze: Maze, objects: Iterable[GameObject], pellets: Iterable[Pellet]) -> Scene:
    """The whole scene that follows from a maze, its sprites and its pellets.

    Only visible things count. Without a player in a corridor, directions and moves are unknown.
    """
    things, left = tuple(objects), tuple(pellets)
    player = next((thing for thing in things if thing.kind == "player"), None)
    if player is None or (cell := cell_at(player.x, player.y)) not in maze.exits:
        return Scene(game=NAME, maze=maze.number, objects=things, pellets=left)
    ways = [{} if thing is player else maze.ways(cell, thing.x, thing.y) for thing in things]
    danger = dict.fromkeys(maze.exits[cell], math.inf)
    prey = math.inf
    for thing, lengths in zip(things, ways, strict=True):
        for direction, length in lengths.items() if thing.visible else ():
            if thing.kind == "ghost" and thing.state == "normal":
                danger[direction] = min(danger[direction], length)
            elif thing.state != "eyes":
                prey = min(prey, length)
    points = _points(maze, cell, left)
    unsettled: list[Unsettled] = []
    if any(FATAL_WITHIN < length < SAFE_BEYOND for length in danger.values()):
        unsettled.append("survives")
    if prey <= PREY_WITHIN:
        unsettled.append("reward")
    return Scene(
        game=NAME,
        maze=maze.number,
        objects=tuple(map(_placed, things, ways)),
        pellets=left,
        open_directions=tuple(danger),
        pellet_directions=tuple(direction for direction in danger if points[direction]),
        moves=tuple(
            Move(d, True, danger[d] > FATAL_WITHIN, points[d]) if d in danger else Move(d, False)
            for d in DIRECTIONS
        ),
        unsettled=tuple(unsettled),
    )


def _points(maze: Maze, cell: Cell, pellets: Iterable[Pellet]) -> dict[str, int]:
    worth = {
        (pellet.row, pellet.column): POWER_POINTS if pellet.power else PELLET_POINTS
        for pellet in pellets
        if pellet.visible
    }
    return {d: worth.get(maze.next_place(cell, d), 0) for d in maze.exits[cell]}


def _placed(thing: GameObject, ways: dict[str, float]) -> GameObject:
    """`thing` with its cell and her way to it. Two ways of nearly one length give no `toward`."""
    row, column = cell_at(thing.x, thing.y)
    if not ways:
        return thing._replace(row=row, column=column, toward=None, distance=None)
    shortest = min(ways.values())
    firsts = [direction for direction, length in ways.items() if length < shortest + _TIE]
    toward = firsts[0] if len(firsts) == 1 else None
    return thing._replace(row=row, column=column, toward=toward, distance=round(shortest, 2))
