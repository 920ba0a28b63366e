"""Places and lengths as the page shows them: in metres once the floor is set, else in pixels."""

import math
from collections.abc import Sequence

import numpy as np

from rc_async.geometry.plane import Point
from rc_async.live.zones import depth_in, rounded
from rc_async.loop.pilot import Pilot

_MOST_GRID_LINES = 9
_SAMPLES, _POINTS_DRAWN = 64, 5


def has_metres(pilot: Pilot | None) -> bool:
    return bool(pilot and pilot.start.config.floor)


def place_text(pilot: Pilot | None, point: Point) -> str:
    if pilot and has_metres(pilot):
        return "{:z.2f} m, {:z.2f} m".format(*_in_metres(pilot, point))
    return "{:z.0f} px, {:z.0f} px".format(*point)


def distance_text(pilot: Pilot | None, *points: Point) -> str:
    """Along the line through them."""
    if pilot and has_metres(pilot):
        return f"{_length([_in_metres(pilot, point) for point in points]):.2f} m"
    return f"{_length(points):.0f} px"


def describe_grid(pilot: Pilot) -> dict[str, object] | None:
    """Lines at round numbers of metres across the field, and the axes, in pixels."""
    if not has_metres(pilot):
        return None
    floor = pilot.tracker.floor
    field = [floor.to_metres(corner) for corner in pilot.arena.boundary]
    low, high = np.min(field, axis=0), np.max(field, axis=0)
    step = _round_step(float((high - low).max()) / _MOST_GRID_LINES)

    def shown(places: list[Point]) -> list[Point]:
        return rounded([floor.to_ground(floor.from_metres(place)) for place in places])

    lines = []
    for axis in 0, 1:
        along = np.linspace(low[1 - axis], high[1 - axis], _SAMPLES).tolist()
        for count in range(math.ceil(low[axis] / step), math.floor(high[axis] / step) + 1):
            places = [(other, count * step) if axis else (count * step, other) for other in along]
            # Outside the field a tilted camera's horizon may be near.
            if inside := [place for place in places if depth_in(field, place) >= -step / 100]:
                points = shown(np.linspace(inside[0], inside[-1], _POINTS_DRAWN).tolist())
                lines.append({"label": f"{count * step:g}", "points": points})
    return {"step_m": step, "lines": lines, "axes": shown([(step, 0), (0, 0), (0, step)])}


def _length(line: Sequence[Point]) -> float:
    return sum(map(math.dist, line, line[1:]))


def _in_metres(pilot: Pilot, point: Point) -> Point:
    floor = pilot.tracker.floor
    return floor.to_metres(floor.from_image(point))


def _round_step(least: float) -> float:
    decade = 10.0 ** math.floor(math.log10(least))
    return next(factor * decade for factor in (1, 2, 5, 10) if factor * decade >= least)
