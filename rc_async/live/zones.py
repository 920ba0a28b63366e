"""The shapes of keep-out zones and their margins."""

from collections.abc import Sequence

import numpy as np

from rc_async.config.run import FieldConfig
from rc_async.geometry.floor import Floor, subdivided
from rc_async.geometry.plane import Point
from rc_async.loop.pilot import Pilot

_RASTER_CELLS = 800
_FRACTION_BITS = 4


def depth_in(polygon: Sequence[Point], point: Point) -> float:
    """The distance to the nearest edge. It is negative outside."""
    import cv2

    return cv2.pointPolygonTest(np.array(polygon, np.float32), (float(point[0]), float(point[1])), True)


def depth_in_zones(pilot: Pilot, point_px: Point) -> float:
    """In floor units. The margin reaches to minus the body's radius."""
    place = pilot.tracker.floor.from_image(point_px)
    return max((depth_in(zone, place) for zone in pilot.arena.zones), default=-np.inf)


def would_cover(pilot: Pilot, polygon_px: Sequence[Point], points_px: Sequence[Point]) -> bool:
    """Whether a new zone, with its margin, would cover any of those points."""
    floor = pilot.tracker.floor
    zone = [floor.from_ground(corner) for corner in subdivided(polygon_px, 8)]
    return any(depth_in(zone, floor.from_image(point)) > -pilot.arena.body_radius for point in points_px)


def describe_zones(field: FieldConfig, floor: Floor | None) -> list[dict[str, object]]:
    """Each zone's corners as the config has them, by which an order names it, and its outline in pixels."""
    zones: list[dict[str, object]] = [{"corners": zone, "outline": zone} for zone in field.keep_out]
    if floor:
        for zone in field.keep_out_m:
            outline = floor.outline_on_ground([floor.from_metres(corner) for corner in zone])
            zones.append({"corners": zone, "outline": rounded(outline)})
    return zones


def margin_outlines(pilot: Pilot) -> list[list[Point]]:
    """The edges of the area that the zones forbid to the tag's centre, in pixels."""
    import cv2

    arena = pilot.arena
    if not arena.zones:
        return []
    boundary = np.array(arena.boundary)
    corner, size = boundary.min(axis=0), np.ptp(boundary, axis=0)
    scale = _RASTER_CELLS / size.max()
    mask = np.zeros(np.ceil(size[::-1] * scale).astype(int) + 1, np.uint8)
    thickness = min(max(round(2 * arena.body_radius * scale), 1), 4 * _RASTER_CELLS)
    for zone in arena.zones:
        cells = np.rint((np.array(zone) - corner) * scale * 2**_FRACTION_BITS).astype(np.int32)
        cv2.fillPoly(mask, [cells], (1,), shift=_FRACTION_BITS)
        cv2.polylines(mask, [cells], True, (1,), thickness, shift=_FRACTION_BITS)
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    outlines = [cv2.approxPolyDP(contour, 1.0, True).reshape(-1, 2) / scale + corner for contour in contours]
    floor = pilot.tracker.floor
    pieces = 3 if floor.is_calibrated else 1  # A lens bends straight edges.
    return [
        rounded([floor.to_image(point) for point in subdivided(outline.tolist(), pieces)])
        for outline in outlines
    ]


def rounded(points: Sequence[Point]) -> list[Point]:
    """Enough to draw with, and short as JSON."""
    return [(round(float(x), 1), round(float(y), 1)) for x, y in points]
