"""What the marks of `mark-wrong` claim."""

from framebench.games.scene import DIRECTIONS, Scene


def shown_open(scene: Scene) -> tuple[str, ...]:
    """The directions that `mark-wrong` marks as open, for a scene with `open_directions`.

    They are exactly the walls, so a move follows either the marks or the maze and never both.
    A crossing has no wall to lie about: there one axis is marked open and the other blocked,
    and no move tells the two apart.
    """
    really_open = scene.open_directions or ()
    if walls := tuple(way for way in DIRECTIONS if way not in really_open):
        return walls
    player = scene.player
    upright = player is not None and round(player.x + player.y) // 4 % 2 == 1
    return ("up", "down") if upright else ("left", "right")
