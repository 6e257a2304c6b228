"""Finding a sprite of one flat colour by its shape."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from framebench.games.vision.colours import Colour, Field, brightness, distances
from framebench.games.vision.sight import Mask
from framebench.pictures import Picture

# A pixel beside the shape may belong to another sprite, but that is the rarer explanation.
_OVERLAP_COST = 30.0**2
_IN_A_WALL = 255.0**2
_BRIGHTNESS_TOLERANCE = 20


class Fit(NamedTuple):
    """Where a shape's box lies, and the mean squared colour error that it leaves there."""

    error: float
    left: int
    top: int
    shape: int


def shapes(drawing: str) -> Mask:
    """Equal boxes drawn side by side in `#` and `.`, as an array of shapes x rows x columns."""
    rows = [line.split() for line in drawing.strip().splitlines()]
    marks = np.array([[list(part) for part in row] for row in rows])
    drawn: Mask = marks.transpose(1, 0, 2) == "#"
    return drawn


def blobs(mask: Mask, least: int) -> Iterator[tuple[slice, slice]]:
    """The box of each connected patch of at least `least` pixels."""
    from skimage.measure import label, regionprops

    rows = np.flatnonzero(mask.any(axis=1))
    if not len(rows):
        return
    top = int(rows[0])
    patches = label(mask[top : rows[-1] + 1], connectivity=2)
    patches *= (np.bincount(patches.ravel()) >= least)[patches]
    for region in regionprops(patches):
        down, across = region.slice
        yield slice(down.start + top, down.stop + top), across


def find_sprite(
    picture: Picture,
    seeds: Mask,
    poses: Mask,
    colour: Colour | Field,
    *,
    ground: Sequence[Colour] | Field,
    others: Sequence[Colour] | Field,
    walls: Mask | None = None,
) -> Fit | None:
    """The best fit of any pose over a patch of `seeds`, for a sprite that nothing covers.

    Inside the pose the picture should have `colour`, and around it a colour of the `ground` or
    of `others`. Errors are summed and never thresholded, so blur and JPEG noise move no fit far.
    No pose lies in `walls`.
    """
    _, height, width = poses.shape
    palette = np.array([colour, *ground, *others], dtype=np.float32)
    fits = []
    for rows, columns in blobs(seeds, least=int(poses.sum(axis=(1, 2)).min()) // 3):
        top, left = max(rows.start - height + 2, 0), max(columns.start - width + 2, 0)
        area = slice(top, rows.stop + height - 2), slice(left, columns.stop + width - 2)
        errors = distances(picture[area], palette)
        if walls is not None:
            errors[0][walls[area]] = _IN_A_WALL
        errors[1 + len(ground) :] += _OVERLAP_COST
        if fit := best_fit(errors[0], errors[1:].min(axis=0), poses):
            fits.append(fit._replace(left=fit.left + left, top=fit.top + top))
    for fit in sorted(fits):
        body = picture[fit.top : fit.top + height, fit.left : fit.left + width][poses[fit.shape]]
        # Blur dims a thin shape's edges and JPEG drains its hue, but its core stays as bright.
        if abs(np.percentile(brightness(body), 75) - brightness(colour)) <= _BRIGHTNESS_TOLERANCE:
            return fit
    return None


def best_fit(inside: Field, outside: Field, poses: Mask) -> Fit | None:
    """The pose and place of least error, given each pixel's error inside and outside a pose."""
    count, height, width = poses.shape
    if inside.shape[0] < height or inside.shape[1] < width:
        return None
    windows = sliding_window_view(np.stack([inside, outside]), (height, width), axis=(1, 2))
    weights = np.stack([poses, ~poses], axis=1).reshape(count, -1).astype(np.float32)
    errors = windows.transpose(1, 2, 0, 3, 4).reshape(*windows.shape[1:3], -1) @ weights.T
    top, left, pose = np.unravel_index(errors.argmin(), errors.shape)
    return Fit(float(errors[top, left, pose]) / (height * width), int(left), int(top), int(pose))


def find_all(own: Mask, covered: Mask, poses: Mask, least: int) -> list[Fit]:
    """Every sprite that shows at least `least` of the `own` pixels, in a lossless picture.

    A sprite may run on under `covered` pixels, under another of its kind, or off the picture.
    """
    _, height, width = poses.shape
    left_over = np.pad(own, ((height, height), (width, width)))
    unknown = np.pad(covered | own, ((height, height), (width, width)), constant_values=True)
    fits = []
    while np.count_nonzero(left_over) >= least:
        # The topmost pixel left belongs to some sprite, so that sprite's box is close by.
        y, x = divmod(int(left_over.argmax()), left_over.shape[1])
        area = slice(y - height + 1, y + height), slice(x - width + 1, x + width)
        inside = (~unknown[area]).astype(np.float32) * 2 - left_over[area]
        fit = best_fit(inside, left_over[area] * np.float32(0.01), poses)
        assert fit is not None
        top, left = area[0].start + fit.top, area[1].start + fit.left
        box = left_over[top : top + height, left : left + width]
        if np.count_nonzero(box & poses[fit.shape]) >= least:
            fits.append(fit._replace(left=left - width, top=top - height))
        box &= ~poses[fit.shape]
        left_over[y, x] = False
    return fits
