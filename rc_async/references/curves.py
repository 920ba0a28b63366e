"""From a list of points to smooth curves that meet at sharp corners. Points are complex numbers."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rc_async.geometry.arena import Floats

Places = NDArray[np.complex128]

_CORNER_RAD = math.radians(55)
"""A hexagon keeps its corners, and an octagon becomes a circle."""
_ROUNDING_TAGS = 0.02
"""Detail finer than this is taken for the rounding of the points."""
_LONGEST_CHORD_TAGS = 0.6
"""Points on a straight are kept this often, or the spline would take it for part of a bend."""
_SPACING_TAGS = 0.05
_SMOOTHING_SAMPLES = 9


class Curve(NamedTuple):
    """Sampled at even steps along its length."""

    places: Places
    headings: Floats
    curvatures: Floats
    spacing: float

    @property
    def length(self) -> float:
        return self.spacing * (len(self.places) - 1)

    def index_at(self, distance: float) -> int:
        return min(max(round(distance / self.spacing), 0), len(self.places) - 1)


def smooth_curves(points: Places, tag_side: float) -> list[Curve]:
    """Empty if all the points are at one place."""
    knots = _simplified(points, _ROUNDING_TAGS * tag_side, _LONGEST_CHORD_TAGS * tag_side)
    knots = knots[np.append(True, np.abs(np.diff(knots)) > 1e-6)]
    if len(knots) < 2:
        return []
    chords = np.diff(knots)
    corners = np.nonzero(np.abs(np.angle(chords[1:] / chords[:-1])) > _CORNER_RAD)[0] + 1
    ends = [0, *corners.tolist(), len(knots) - 1]
    return [_through(knots[first : last + 1], _SPACING_TAGS * tag_side) for first, last in pairwise(ends)]


def _simplified(points: Places, tolerance: float, longest: float) -> Places:
    """Douglas and Peucker's method, with distances to the segment so that a way there and back survives."""
    is_kept = np.zeros(len(points), bool)
    is_kept[[0, -1]] = True
    spans = [(0, len(points) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        offsets, chord = points[first + 1 : last] - points[first], points[last] - points[first]
        along = np.minimum(np.maximum((offsets / chord).real, 0), 1) if chord else 0.0
        distances = np.abs(offsets - along * chord)
        furthest = int(distances.argmax()) if distances.max() > tolerance else len(distances) // 2
        if distances.max() > tolerance or abs(chord) > longest:
            is_kept[middle := first + 1 + furthest] = True
            spans += [(first, middle), (middle, last)]
    return points[is_kept]


def _through(knots: Places, spacing: float) -> Curve:
    """A cubic Hermite spline. A long chord sets the tangents at its ends, so a straight stays straight."""
    chords = np.diff(knots)
    lengths, directions = np.abs(chords), chords / np.abs(chords)
    tangents = np.concatenate(
        [chords[:1], chords[1:] * lengths[1:] + chords[:-1] * lengths[:-1], chords[-1:]]
    )
    tangents /= np.abs(tangents)
    # Each end bends as its neighbour does, like a circular arc.
    tangents[[0, -1]] = directions[[0, -1]] ** 2 / tangents[[1, -2]] if len(chords) > 1 else directions[0]
    counts = np.ceil(lengths / spacing).astype(int)
    piece = np.repeat(np.arange(len(chords)), counts)
    share = (np.arange(counts.sum()) - (counts.cumsum() - counts)[piece]) / counts[piece]
    bulges = (tangents[piece] - directions[piece]) * (1 - share) - (
        tangents[piece + 1] - directions[piece]
    ) * share
    dense = np.append(
        knots[piece] + share * chords[piece] + lengths[piece] * share * (1 - share) * bulges, knots[-1]
    )
    distances = np.append(0, np.abs(np.diff(dense)).cumsum())
    even = np.linspace(0, distances[-1], max(round(distances[-1] / spacing), 1) + 1)
    places = np.interp(even, distances, dense)
    headings = np.unwrap(np.angle(np.gradient(places)))
    curvatures = np.pad(np.gradient(headings) / even[1], _SMOOTHING_SAMPLES // 2, "edge")
    window = np.full(_SMOOTHING_SAMPLES, 1 / _SMOOTHING_SAMPLES)
    return Curve(places, headings, np.convolve(curvatures, window, "valid"), float(even[1]))
