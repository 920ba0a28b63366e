"""The one place where pixels of the image become floor coordinates, and back.

Floor coordinates are the pixels of a camera straight overhead. They have the image's handedness, and one unit
is about one pixel at its centre. A pixel is that of the tag's centre, unless it is said to be on the ground.
"""

import math
from collections.abc import Sequence

import numpy as np

from hal.errors import InputError
from rc_async.geometry.arena import Floats
from rc_async.geometry.estimate import Estimate
from rc_async.geometry.lens import Lens
from rc_async.geometry.plane import Point

NO_METRES = "Places in metres need the floor to be calibrated for this camera. Run: rc-async calibrate-floor"

_LEAST_WEIGHT = 0.05
_STEP = 0.01


class Floor:
    """Under a camera that is taken to be straight overhead."""

    is_calibrated = False

    def from_image(self, point: Point) -> Point:
        return point

    def to_image(self, point: Point) -> Point:
        return point

    def from_ground(self, point: Point) -> Point:
        """For a pixel that shows the ground itself, such as the corner of a zone."""
        return point

    def to_ground(self, point: Point) -> Point:
        return point

    def from_metres(self, point_m: Point) -> Point:
        raise InputError(NO_METRES)

    def to_metres(self, point: Point) -> Point:
        raise InputError(NO_METRES)

    def heading_from_image(self, point: Point, heading_rad: float) -> float:
        return heading_rad

    def estimate_to_image(self, estimate: Estimate) -> Estimate:
        return estimate

    def stretch(self, point: Point) -> tuple[float, float]:
        """The least and the most that a pixel at this point of the image spans on the floor."""
        return 1.0, 1.0

    def shortest_length(self, point: Point, length_px: float) -> float:
        return length_px * self.stretch(point)[0]

    def outline_on_ground(self, polygon: Sequence[Point]) -> list[Point]:
        """A polygon of the floor, in enough pixels to draw it."""
        return list(polygon)


class _Perspective:
    """A homography that stays finite and unfolded past the horizon. Its weight is 1 mid-picture."""

    def __init__(self, matrix: Floats) -> None:
        self._entries: list[float] = matrix.ravel().tolist()

    def __call__(self, point: Point) -> Point:
        (x, y), (a, b, c, d, e, f, g, h, i) = point, self._entries
        weight = max(g * x + h * y + i, _LEAST_WEIGHT)
        return (a * x + b * y + c) / weight, (d * x + e * y + f) / weight


class CalibratedFloor(Floor):
    is_calibrated = True

    def __init__(
        self, lens: Lens | None, tag_plane: Floats, ground: Floats, metres: Floats | None, middle: Point
    ) -> None:
        """The matrices lead to the floor: two from undistorted pixels, and one from metres."""
        self.middle = middle
        """The pixel at which one unit is one pixel."""
        self._lens = lens
        self._from_tag, self._to_tag = _there_and_back(tag_plane)
        self._from_ground, self._to_ground = _there_and_back(ground)
        self._metres = None if metres is None else _there_and_back(metres)

    def from_image(self, point: Point) -> Point:
        return self._from_tag(self._lens.undistort(point) if self._lens else point)

    def to_image(self, point: Point) -> Point:
        return self._lens.distort(self._to_tag(point)) if self._lens else self._to_tag(point)

    def from_ground(self, point: Point) -> Point:
        return self._from_ground(self._lens.undistort(point) if self._lens else point)

    def to_ground(self, point: Point) -> Point:
        return self._lens.distort(self._to_ground(point)) if self._lens else self._to_ground(point)

    def covers(self, pixel: Point) -> bool:
        """Whether the lens's model holds there."""
        return not self._lens or self._lens.covers(pixel)

    def from_metres(self, point_m: Point) -> Point:
        return self._metres[0](point_m) if self._metres else super().from_metres(point_m)

    def to_metres(self, point: Point) -> Point:
        return self._metres[1](point) if self._metres else super().to_metres(point)

    def heading_from_image(self, point: Point, heading_rad: float) -> float:
        x, y = self.from_image(point)
        ahead = self.from_image((point[0] + math.cos(heading_rad), point[1] + math.sin(heading_rad)))
        return math.atan2(ahead[1] - y, ahead[0] - x)

    def estimate_to_image(self, estimate: Estimate) -> Estimate:
        place, heading, (xx, xy, yy) = (estimate.x, estimate.y), estimate.heading_rad, estimate.spread
        a, b, c, d = self.pixels_per_unit(place)
        if heading is not None:
            cos, sin = math.cos(heading), math.sin(heading)
            heading = math.atan2(c * cos + d * sin, a * cos + b * sin)
        spread = (
            a * a * xx + 2 * a * b * xy + b * b * yy,
            a * c * xx + (a * d + b * c) * xy + b * d * yy,
            c * c * xx + 2 * c * d * xy + d * d * yy,
        )
        return Estimate(*self.to_image(place), heading, spread)

    def pixels_per_unit(self, place: Point) -> tuple[float, float, float, float]:
        """The Jacobian of `to_image`, row by row."""
        x, y = self.to_image(place)
        right, below = (
            self.to_image((place[0] + _STEP, place[1])),
            self.to_image((place[0], place[1] + _STEP)),
        )
        return (right[0] - x) / _STEP, (below[0] - x) / _STEP, (right[1] - y) / _STEP, (below[1] - y) / _STEP

    def stretch(self, point: Point) -> tuple[float, float]:
        a, b, c, d = self.pixels_per_unit(self.from_image(point))
        turning, shearing = math.hypot(a + d, b - c) / 2, math.hypot(a - d, b + c) / 2
        return 1 / (turning + shearing), 1 / max(abs(turning - shearing), 1e-9)

    def outline_on_ground(self, polygon: Sequence[Point]) -> list[Point]:
        return [self.to_ground(point) for point in subdivided(polygon, 8)]


def subdivided(polygon: Sequence[Point], pieces: int) -> list[Point]:
    return [
        (x + (next_x - x) * piece / pieces, y + (next_y - y) * piece / pieces)
        for (x, y), (next_x, next_y) in zip(polygon, [*polygon[1:], polygon[0]], strict=True)
        for piece in range(pieces)
    ]


def _there_and_back(matrix: Floats) -> tuple[_Perspective, _Perspective]:
    return _Perspective(matrix), _Perspective(np.asarray(np.linalg.inv(matrix), float))
