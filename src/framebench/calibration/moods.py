"""Which byte says that a ghost is edible, or only eyes: feed her a power pellet and see."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from framebench.calibration.grid import Pellets
from framebench.calibration.pixels import grown
from framebench.calibration.rig import Writes, places
from framebench.calibration.sprites import Mover, box_of, putting
from framebench.calibration.stage import Stage
from framebench.calibration.tour import LEG
from framebench.games.scene import STEP
from framebench.games.snes.labels import Box
from framebench.games.snes.profile import Condition

_APART = 40
_MOST_FEASTS = 24
_MOST_CANDIDATES = 80
_WAITS = (4, 90)
"""Some games stand still for a while when a ghost is eaten."""
_SAMPLES, _SAMPLE_GAP = 24, 21


class Moods(NamedTuple):
    edible: Condition | None = None
    eyes: Condition | None = None
    colours: tuple[int, ...] = ()
    """Those that it takes in these states."""


class _Glimpse(NamedTuple):
    colour: int | None
    ram: bytes


def find_moods(stage: Stage, ghosts: Sequence[Mover], pellets: Pellets | None) -> list[Moods]:
    moods = [Moods() for _ in ghosts]
    for calm, fed in islice(_feasts(stage, pellets), _MOST_FEASTS):
        later: list[bytes] = []
        for number, ghost in enumerate(ghosts):
            usual = stage.colour(ghost)
            if moods[number].edible or _glimpse(stage, ghost, calm).colour != usual:
                continue
            if switch := _switch(stage, ghost, calm, fed):
                later = later or list(_aftermath(stage, fed))
                moods[number] = _moods(stage, ghost, [calm, fed, *later], switch)
        if all(mood.edible for mood in moods):
            break
    return [_pooled(mood, moods) for mood in moods]


def _pooled(mood: Moods, moods: Sequence[Moods]) -> Moods:
    """Ghosts that turn one colour share the rest, since one may be eaten before it blinks."""
    alike = (c for other in moods if other.colours[:1] == mood.colours[:1] for c in other.colours)
    return mood._replace(colours=tuple(dict.fromkeys(alike)))


def _feasts(stage: Stage, pellets: Pellets | None) -> Iterator[tuple[bytes, bytes]]:
    """Pairs of states that differ only in whether the pellet that she just ate was a power one."""
    if not pellets or not pellets.grid.power:
        return
    tour, grid = stage.tour, pellets.grid
    cells = tour.addresses[(tour.addresses >= grid.address) & (tour.addresses < grid.end)].tolist()
    for number in tour.spread():
        before, after = tour.ram(number * LEG), tour.ram((number + 1) * LEG - 2)
        eaten = [at for at in cells if before[at] in grid.pellet and after[at] != before[at]]
        if eaten:
            state, actions = tour.legs[number].state, tour.actions(number, LEG)
            fed = stage.rig.after(state, actions, {eaten[0]: grid.power[0]})
            yield stage.rig.after(state, actions), fed


def _aftermath(stage: Stage, state: bytes) -> Iterator[bytes]:
    for _ in range(_SAMPLES):
        yield (state := stage.rig.after(state, ["noop"] * _SAMPLE_GAP))


def _glimpse(stage: Stage, ghost: Mover, state: bytes, writes: Writes | None = None) -> _Glimpse:
    """Fetch the ghost to a clear place in view, and see what colour it is."""
    ram = stage.rig.ram(state)
    (x, y), (across, down) = stage.position(ram), stage.lens.scroll(ram)
    for dx, dy in STEP.values():
        to = x + dx * _APART, y + dy * _APART
        room = grown(Box.around(to[0] - across, to[1] - down, *ghost.sprite.size), 6)
        if room.inside(stage.lens.view) and not any(map(room.overlaps, stage.boxes(ram))):
            frames = stage.lag + 1
            moved = {**(writes or {}), **putting(ghost.sprite, *to)}
            trial = stage.rig.run(state, ["noop"] * frames, moved, skip=frames - 1)
            pixels = trial.pictures[frames][box_of(ghost.sprite, stage.lens, trial.rams[1]).window]
            return _Glimpse(stage.chief_colour(Counter(pixels.ravel().tolist())), trial.rams[1])
    return _Glimpse(None, ram)


def _switch(stage: Stage, ghost: Mover, old: bytes, new: bytes) -> tuple[int, int, int] | None:
    """The one byte that gives the ghost its new colour when copied: where, from what, to what."""
    was, wanted = (_glimpse(stage, ghost, state).colour for state in (old, new))
    if was is None or wanted in (None, was):
        return None
    before, after = (np.frombuffer(stage.rig.ram(state), np.uint8) for state in (old, new))
    own = places(ghost.sprite.x) + places(ghost.sprite.y)
    changed = sorted(np.flatnonzero(before != after).tolist(), key=lambda at: abs(at - own[0]))
    for address in changed[:_MOST_CANDIDATES]:
        glimpse = _glimpse(stage, ghost, old, {address: int(after[address])})
        if glimpse.colour == wanted and glimpse.ram[address] != before[address]:
            return address, int(before[address]), int(after[address])
    return None


def _moods(
    stage: Stage, ghost: Mover, states: Sequence[bytes], switch: tuple[int, int, int]
) -> Moods:
    """`states` are before the power pellet, just after it, and then on until it wears off."""
    usual, fed = stage.colour(ghost), states[1]
    seen = [g for state in states if (g := _glimpse(stage, ghost, state)).colour is not None]
    eyes, pupils = _eyes(stage, ghost, fed)
    seen = [glimpse for glimpse in seen if not (eyes and eyes.holds(glimpse.ram))]
    address, before, after = switch
    for edible in (
        Condition(address=address, values=(after,)),
        Condition(address=address, mask=before ^ after, values=(after & (before ^ after),)),
        Condition(address=address),
    ):
        if all(edible.holds(glimpse.ram) == (glimpse.colour != usual) for glimpse in seen):
            colours = [g.colour for g in seen if edible.holds(g.ram)] + [pupils]
            return Moods(edible, eyes, tuple(c for c in dict.fromkeys(colours) if c is not None))
    return Moods()


def _eyes(stage: Stage, ghost: Mover, fed: bytes) -> tuple[Condition | None, int | None]:
    """Let her eat the ghost, and find the byte behind the third colour that it takes."""
    meeting = putting(ghost.sprite, *stage.position(stage.rig.ram(fed)))
    for wait in _WAITS:
        eaten = stage.rig.after(fed, ["noop"] * wait, meeting)
        colour = _glimpse(stage, ghost, eaten).colour
        if colour != stage.colour(ghost) and (switch := _switch(stage, ghost, fed, eaten)):
            return Condition(address=switch[0], values=(switch[2],)), colour
    return None, None
