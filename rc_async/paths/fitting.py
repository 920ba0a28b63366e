"""Placing a drawing in the field."""

import numpy as np
from numpy.typing import NDArray

from hal.errors import InputError
from rc_async.geometry.arena import Arena, Floats

_MARGIN_TAGS = 1.0
"""Room for the vehicle to stray from the line, and to brake."""
_CELLS = 129
_BISECTIONS = 20


def fitted(points: Floats, arena: Arena) -> Floats:
    """In the largest upright rectangle of its shape that keeps the margin from every edge and zone."""
    left, top, right, bottom = arena.bounds
    corner, span = np.array([left, top]), np.array([right - left, bottom - top])
    cell = span / (_CELLS - 1)
    xs, ys = np.linspace(corner, corner + span, _CELLS).T
    margin = min(_MARGIN_TAGS * arena.tag_side, span.min() / 6)
    blocked = np.array([arena.clearance(xs, np.full(_CELLS, y)) < margin for y in ys])
    sums = np.pad(blocked.cumsum(axis=0).cumsum(axis=1), (1, 0))
    size = np.ptp(points, axis=0)
    fits, too_large, centre = 0.0, 1 / np.max(size / span), None
    for _ in range(_BISECTIONS):
        scale = (fits + too_large) / 2
        if len(centres := _free_centres(sums, *np.ceil(scale * size / cell).astype(int) + 1)):
            # Of places that are equally good, the one nearest to the middle of them all.
            fits, centre = scale, centres[np.linalg.norm(centres - centres.mean(axis=0), axis=1).argmin()]
        else:
            too_large = scale
    if centre is None or fits * size.max() < arena.tag_side:
        raise InputError("The field has no room for the drawing between its edges and keep-out zones.")
    return np.asarray(corner + centre * cell + fits * (points - points.min(axis=0) - size / 2))


def _free_centres(sums: NDArray[np.int64], across: int, down: int) -> Floats:
    """Of the windows of so many cells with none blocked. `sums` is a summed-area table."""
    counts = sums[down:, across:] - sums[:-down, across:] - sums[down:, :-across] + sums[:-down, :-across]
    return np.asarray(np.argwhere(counts == 0)[:, ::-1] + np.array([across - 1, down - 1]) / 2)
