"""How closely and how fast a path was driven, as the camera saw it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rc_async.events import Seen
from rc_async.geometry.arena import Floats
from rc_async.geometry.plane import Point
from rc_async.references.curves import smooth_curves

_END_RADIUS_TAGS = 0.75
"""Even a step vehicle passes this near to the first point."""
_MOST_SCORED = 1000


class PathFigures(NamedTuple):
    rms_px: float
    worst_px: float
    mean_speed_px_s: float


def smooth_line(path: Sequence[Point], tag_px: float) -> Floats:
    """What the vehicle is to drive along, in the picture."""
    curves = smooth_curves(np.array(path) @ np.array([1, 1j]), tag_px)
    return (
        np.concatenate([curve.places for curve in curves] or [np.array([complex(*path[0])])])
        .view(float)
        .reshape(-1, 2)
    )


def path_figures(line: Floats, sightings: Sequence[Seen], tag_px: float) -> PathFigures | None:
    """From leaving the first point to nearing the last, so without the way there and the parking."""
    import cv2

    places = np.array([(seen.sighting.x, seen.sighting.y) for seen in sightings]).reshape(-1, 2)
    radius = _END_RADIUS_TAGS * tag_px
    from_start, from_end = (np.linalg.norm(places - line[end], axis=1) for end in (0, -1))
    departures = np.flatnonzero((from_start[:-1] < radius) & (from_start[1:] >= radius)) + 1
    approaches = np.flatnonzero(from_end >= radius)
    if not (len(departures) and len(approaches) and (first := departures[0]) < (last := approaches[-1])):
        return None
    left_at, neared_at = (sightings[index].at - sightings[index].sighting.age_s for index in (first, last))
    length = np.linalg.norm(np.diff(line, axis=0), axis=1).sum() - from_start[first] - from_end[last]
    if length <= 0 or neared_at <= left_at:
        return None
    there_and_back = np.concatenate([line, line[::-1]]).astype(np.float32)  # OpenCV closes a contour.
    scored = places[first : last + 1 : (last - first) // _MOST_SCORED + 1].tolist()
    errors = np.abs([cv2.pointPolygonTest(there_and_back, place, True) for place in scored])
    return PathFigures(
        float(np.sqrt(np.mean(errors**2))), float(errors.max()), length / (neared_at - left_at)
    )
