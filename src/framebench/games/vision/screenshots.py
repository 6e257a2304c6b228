"""Finding a game's screen in a screenshot that was rescaled, framed or saved by another program."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from framebench.games.vision.colours import Colour, brightest_channel, near
from framebench.games.vision.sight import Box, MazeSight
from framebench.pictures import Picture

Look: TypeAlias = Callable[[Picture], MazeSight | None]
Finder: TypeAlias = Callable[[Picture], Iterator[Box]]
"""Yields the places in a screenshot where the screen may lie, likeliest first."""

SMALLEST_SIDE = 64
_LIT = 60
_BORDER_NOISE = 24
_SAME_COLOUR = 25


def in_any_screenshot(look: Look, size: tuple[int, int], finders: Sequence[Finder] = ()) -> Look:
    """A `Game.read_maze` made from `look`, which reads a native-size screen or returns None.

    Without `finders`, the screen is taken to fill the screenshot, or all within a plain border.
    """

    def read_maze(picture: Picture) -> MazeSight | None:
        height, width = picture.shape[:2]
        if min(width, height) < SMALLEST_SIDE:
            return None
        if (width, height) == size and (sight := look(picture)):
            return sight
        for box in _places(picture, finders or [_whole]):
            if sight := look(resample(picture, box, size)):
                return replace(sight, box=box)
        return None

    return read_maze


def lit_field(field: Box, size: tuple[int, int]) -> Finder:
    """For a game whose screen is black but for one solid rectangle, `field`, in native pixels."""

    def find(picture: Picture) -> Iterator[Box]:
        sample = brightest_channel(picture[:, :: max(1, picture.shape[1] // 80)])
        rows = _longest_run(np.percentile(sample, 65, axis=1))
        if rows is None:
            return
        band = brightest_channel(picture[int(rows[0]) : int(rows[1]) : max(1, len(picture) // 50)])
        if columns := _longest_run(np.median(band, axis=0)):
            yield _screen(Box(columns[0], rows[0], columns[1], rows[1]), field, size)

    return find


def coloured_field(colour: Colour, field: Box, size: tuple[int, int]) -> Finder:
    """For a game whose pixels of one colour span `field`. It may be in a window or on a page."""

    def find(picture: Picture) -> Iterator[Box]:
        step = max(1, min(picture.shape[:2]) // 128)
        down = near(picture[:, ::step], colour, _SAME_COLOUR).sum(axis=1)
        across = near(picture[::step], colour, _SAME_COLOUR).sum(axis=0)
        rows, columns = (_longest_run(255.0 * (n > n.max() / 25)) for n in (down, across))
        if rows and columns:
            yield _screen(Box(columns[0], rows[0], columns[1], rows[1]), field, size)

    return find


def _screen(found: Box, field: Box, size: tuple[int, int]) -> Box:
    """Where the whole screen lies, if its `field` lies at `found`."""
    across = (found.right - found.left) / (field.right - field.left)
    down = (found.bottom - found.top) / (field.bottom - field.top)
    left, top = found.left - field.left * across, found.top - field.top * down
    return Box(left, top, left + size[0] * across, top + size[1] * down)


def resample(picture: Picture, box: Box, size: tuple[int, int]) -> Picture:
    """What `box` holds, at `size`. Whatever of it lies outside the picture is black."""
    left, top = int(np.floor(box.left)), int(np.floor(box.top))
    part = Image.fromarray(picture).crop(
        (left, top, int(np.ceil(box.right)), int(np.ceil(box.bottom)))
    )
    inner = (box.left - left, box.top - top, box.right - left, box.bottom - top)
    # Averaging gives a whole enlargement back exactly; between pixels, Lanczos blurs less.
    whole = all(
        abs(ratio - round(ratio)) < 0.01
        for ratio in ((box.right - box.left) / size[0], (box.bottom - box.top) / size[1])
    )
    method = Image.Resampling.BOX if whole else Image.Resampling.LANCZOS
    return np.asarray(part.resize(size, method, box=inner))


def _whole(picture: Picture) -> Iterator[Box]:
    yield Box(0, 0, picture.shape[1], picture.shape[0])


def _places(picture: Picture, finders: Sequence[Finder]) -> Iterator[Box]:
    for left, top, part in _parts(picture):
        for finder in finders:
            for box in finder(part):
                if min(box.right - box.left, box.bottom - box.top) >= SMALLEST_SIDE:
                    yield Box(box.left + left, box.top + top, box.right + left, box.bottom + top)


def _parts(picture: Picture) -> Iterator[tuple[int, int, Picture]]:
    """The picture with and without its plain border. Black may be the game's own, so goes last."""
    dark = picture[0, 0].max() < _LIT
    if dark:
        yield 0, 0, picture
    if framed := _inside_border(picture):
        yield framed
    if not dark:
        yield 0, 0, picture


def _inside_border(picture: Picture) -> tuple[int, int, Picture] | None:
    corners = picture[[0, 0, -1, -1], [0, -1, 0, -1]].astype(np.int16)
    if np.abs(corners - corners[0]).max() > _BORDER_NOISE:
        return None
    # Every line is looked at, but only at some of its pixels.
    step = max(1, min(picture.shape[:2]) // 64)
    down, across = (
        np.abs(part - corners[0]).max(axis=(1, 2)) > 2 * _BORDER_NOISE
        for part in (picture[:, ::step], picture[::step].swapaxes(0, 1))
    )
    rows, columns = np.flatnonzero(down), np.flatnonzero(across)
    if not len(rows) or not len(columns):
        return None
    part = picture[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return None if part.shape == picture.shape else (int(columns[0]), int(rows[0]), part)


def _longest_run(levels: NDArray[np.floating]) -> tuple[float, float] | None:
    """The edges of the longest stretch of lit lines, to a fraction of a line."""
    changes = np.flatnonzero(np.diff(levels > _LIT, prepend=False, append=False)).reshape(-1, 2)
    if not len(changes):
        return None
    start, stop = changes[np.diff(changes).argmax()]
    if stop - start < SMALLEST_SIDE / 2:
        return None
    return _edge(levels, start), len(levels) - _edge(levels[::-1], len(levels) - stop)


def _edge(levels: NDArray[np.floating], first_lit: int) -> float:
    """Blur spreads an edge over a few lines, and keeps the sum of their light."""
    low = max(first_lit - 1, 0)
    ramp = levels[low : first_lit + 2]
    full = levels[first_lit : first_lit + 3].max()
    peak = int(np.argmax(ramp >= 0.9 * full)) if ramp.max() >= 0.9 * full else len(ramp)
    return float(low + peak - ramp[:peak].sum() / full)
