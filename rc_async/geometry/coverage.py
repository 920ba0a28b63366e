"""The part of the floor that a calibrated camera can watch."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from rc_async.geometry.floor import CalibratedFloor, subdivided
from rc_async.geometry.plane import Point

_THINNEST_TAG_PX, _FLATTEST_TAG = 9.0, 0.4
"""Beyond either, the shipped detector begins to lose it."""
_ALWAYS_NEAR, _NEVER_NEAR = 1.6, 8.0
"""How many times further a pixel spans than it does mid-picture."""
_PIECES = 24
_STRAIGHT_ENOUGH = 0.75


class Coverage:
    def __init__(self, floor: CalibratedFloor, tag_side: float) -> None:
        """`tag_side` is in floor units."""
        self._floor, self._tag_side = floor, tag_side
        self._middle_stretch = floor.stretch(floor.middle)[1]

    def whole_tag(self, frame_size: tuple[int, int], least_inset_px: float) -> list[Point]:
        """Where all of the tag is in the picture, and large enough to find."""
        right, bottom = frame_size[0] - 1, frame_size[1] - 1

        def place(border: Point) -> Point:
            x, y = border = self._drawn_in(border, self._shows_the_tag)
            for _ in range(4):
                a, b, c, d = self._floor.pixels_per_unit(self._floor.from_image((x, y)))
                across, down = (
                    min(max(self._tag_side / math.sqrt(2) * scale, least_inset_px), min(frame_size) / 4)
                    for scale in (math.hypot(a, b), math.hypot(c, d))
                )
                x, y = min(max(border[0], across), right - across), min(max(border[1], down), bottom - down)
            return self._floor.from_image((x, y))

        return _traced([(0, 0), (right, 0), (right, bottom), (0, bottom)], place)

    def boundary(self, polygon_px: Sequence[Point]) -> list[Point]:
        """A field drawn on the picture, less what is near the horizon or over it."""
        return _traced(
            polygon_px, lambda point: self._floor.from_ground(self._drawn_in(point, self._is_near))
        )

    def zone(self, polygon_px: Sequence[Point]) -> list[Point]:
        return _traced(polygon_px, self._floor.from_ground)

    def _is_near(self, point: Point) -> bool:
        return self._floor.stretch(point)[1] <= _NEVER_NEAR * self._middle_stretch

    def _shows_the_tag(self, point: Point) -> bool:
        least, most = self._floor.stretch(point)
        is_legible = self._tag_side >= _THINNEST_TAG_PX * most and least >= _FLATTEST_TAG * most
        return most <= self._middle_stretch * (_NEVER_NEAR if is_legible else _ALWAYS_NEAR)

    def _drawn_in(self, point: Point, is_good: Callable[[Point], bool]) -> Point:
        """The last good point on the way from the middle to this one."""
        near, far, covers = self._floor.middle, point, self._floor.covers
        if covers(far) and is_good(far):
            return far
        for _ in range(11):
            halfway = ((near[0] + far[0]) / 2, (near[1] + far[1]) / 2)
            near, far = (halfway, far) if covers(halfway) and is_good(halfway) else (near, halfway)
        return near


def _traced(polygon_px: Sequence[Point], place: Callable[[Point], Point]) -> list[Point]:
    """Straight edges curve on the floor. Few corners are kept, since each one slows the safety filter."""
    import cv2

    points = [place(point) for point in subdivided(polygon_px, _PIECES)]
    corners = cv2.approxPolyDP(np.array(points, np.float32), _STRAIGHT_ENOUGH, closed=True).reshape(-1, 2)
    return [(x, y) for x, y in corners.tolist()] if len(corners) >= 3 else points[::_PIECES]
