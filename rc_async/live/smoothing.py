"""From a line drawn by hand to a path: the tremor is smoothed away, and deliberate corners stay sharp."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rc_async.geometry.plane import Point
from rc_async.live.refusals import Reason, Refused

Line = NDArray[np.float64]

# A hand's errors have a size on the screen, so these are in the screen's pixels.
_JITTER_PX, _TREMOR_PX = 2, 5
_CORNER_ARM_PX = 18
_SPACING_PX = 4
_SHORTEST_PX, _LONGEST_PX = 16, 30_000

_LEAST_CORNER_RAD = math.radians(45)
_LEAST_SHARPNESS = 0.75
"""The turn within one arm's length over the turn within two: 1 at a corner, and 0.5 on an arc."""


def smooth_path(drawn: Sequence[Point], screen_pixel: float) -> list[Point]:
    """`screen_pixel` is the size of one, in the line's units. The two ends stay where they are."""
    length = sum(math.dist(*pair) for pair in pairwise(drawn)) / screen_pixel
    if not _SHORTEST_PX <= length <= _LONGEST_PX:
        raise Refused(Reason.SHORT_LINE if length < _SHORTEST_PX else Reason.LONG_LINE)
    line = _blurred(_resampled(np.array(drawn, np.float64) / screen_pixel, 1), _JITTER_PX)
    ends = [0, *_corners(line), len(line) - 1]
    sides = (_blurred(line[start : end + 1], _TREMOR_PX) for start, end in pairwise(ends))
    pieces = [_resampled(side, _SPACING_PX)[1:] for side in sides]
    return [(x, y) for x, y in (np.vstack([line[:1], *pieces]) * screen_pixel).tolist()]


def _resampled(line: Line, spacing: float) -> Line:
    along = np.concatenate([[0], np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()])
    wanted = np.linspace(0, along[-1], math.ceil(along[-1] / spacing) + 1)
    return np.column_stack([np.interp(wanted, along, values) for values in line.T])


def _blurred(line: Line, sigma: int) -> Line:
    """Mirroring it through each end keeps that end, and its direction, in place."""
    reach = 3 * sigma
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    padded = np.pad(line, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    return np.column_stack([np.convolve(values, weights / weights.sum(), "valid") for values in padded.T])


def _corners(line: Line) -> list[int]:
    """The most pointed first, and no two within an arm's length. A hook at either end is no corner."""
    arm = _CORNER_ARM_PX
    near, far = (abs(np.angle(out * back.conj())) for back, out in (_chords(line, n * arm) for n in (1, 2)))
    is_corner = (np.minimum(near, far) > _LEAST_CORNER_RAD) & (near > _LEAST_SHARPNESS * far)
    is_corner[:arm] = is_corner[-arm:] = False
    pointedness = abs(np.subtract(*_chords(line, arm)))
    corners = []
    for index in sorted(np.flatnonzero(is_corner).tolist(), key=lambda index: -pointedness[index]):
        if is_corner[index]:
            corners.append(index)
            is_corner[index - arm : index + arm] = False
    return sorted(corners)


def _chords(line: Line, arm: int) -> tuple[NDArray[np.complex128], NDArray[np.complex128]]:
    """At each point, the chord that arrives and the chord that leaves, as complex numbers."""
    points = np.pad(line[:, 0] + 1j * line[:, 1], arm, "edge")
    chords = points[arm:] - points[:-arm]
    return chords[:-arm], chords[arm:]
