"""Between the picture and the one that a pinhole would give, in which straight lines are straight."""

import math
from abc import ABC, abstractmethod

from hal.errors import InputError
from rc_async.config.floor import LensConfig
from rc_async.geometry.plane import Point

_LEAST_SLOPE = 0.1
_RADIUS_STEP = 1.01
_WIDEST_RADIUS = 6.0
_WIDEST_ANGLE_RAD = math.radians(85)
"""A pinhole's picture has no place for a ray at 90°."""
_CONVERGED = 1e-6


class Lens(ABC):
    """A distortion polynomial turns back on itself far enough out, so it is continued by a straight line."""

    def __init__(self, config: LensConfig) -> None:
        self._focal_x, self._focal_y = config.focal_px
        self._centre_x, self._centre_y = config.centre_px
        width, height = config.frame_size
        corner = max(math.hypot(*self._ray((x, y))) for x in (0, width) for y in (0, height))
        self._valid_radius = self._set_up(config.distortion, corner)
        self.valid_share = min(self._valid_radius / corner, 1.0)
        """How far the model holds, on the way from the picture's centre to its furthest corner."""
        if self.valid_share < 1 / 3:
            raise InputError("The lens's distortion folds most of the picture over. Calibrate it again.")

    def covers(self, pixel: Point) -> bool:
        return self.valid_share == 1 or math.hypot(*self._ray(pixel)) <= self._valid_radius

    def distort(self, point: Point) -> Point:
        return self._pixel(*self._bend(*self._ray(point)))

    def undistort(self, point: Point) -> Point:
        return self._pixel(*self._unbend(*self._ray(point)))

    @abstractmethod
    def _set_up(self, distortion: tuple[float, ...], corner: float) -> float:
        """Gives the distorted radius up to which the model holds. Radii are in focal lengths."""

    @abstractmethod
    def _bend(self, x: float, y: float) -> Point: ...

    @abstractmethod
    def _unbend(self, x: float, y: float) -> Point: ...

    def _ray(self, point: Point) -> Point:
        return (point[0] - self._centre_x) / self._focal_x, (point[1] - self._centre_y) / self._focal_y

    def _pixel(self, x: float, y: float) -> Point:
        return x * self._focal_x + self._centre_x, y * self._focal_y + self._centre_y


def make_lens(config: LensConfig) -> Lens:
    return (_Fisheye if config.model == "fisheye" else _Pinhole)(config)


class _Pinhole(Lens):
    """OpenCV's model, with the rational terms k4 to k6."""

    def _set_up(self, distortion: tuple[float, ...], corner: float) -> float:
        k1, k2, self._p1, self._p2, k3, k4, k5, k6 = (*distortion, 0.0, 0.0, 0.0)[:8]
        self._numerator, self._denominator = (k1, k2, k3), (k4, k5, k6)
        radius = corner / 10
        while radius * self._gain(radius * radius) < corner:
            further = radius * _RADIUS_STEP
            if further > _WIDEST_RADIUS or self._slope(further * further) < _LEAST_SLOPE:
                break
            radius = further
        self._limit_squared = radius * radius
        return radius * self._gain(radius * radius)

    def _unbend(self, x: float, y: float) -> Point:
        """Newton's method, with the slope of the radial part alone."""
        seen_x, seen_y = x, y
        for _ in range(40):
            bent_x, bent_y = self._bend(x, y)
            off_x, off_y, squared = seen_x - bent_x, seen_y - bent_y, x * x + y * y
            if abs(off_x) + abs(off_y) < _CONVERGED:
                break
            gain = self._gain(min(squared, self._limit_squared))
            outward = 0.0
            if 0 < squared < self._limit_squared:
                outward = (off_x * x + off_y * y) / squared * (1 / self._slope(squared) - 1 / gain)
            x, y = x + off_x / gain + outward * x, y + off_y / gain + outward * y
        return x, y

    def _bend(self, x: float, y: float) -> Point:
        squared, beyond = x * x + y * y, 1.0
        if squared > self._limit_squared:
            beyond = math.sqrt(squared / self._limit_squared)
            x, y, squared = x / beyond, y / beyond, self._limit_squared
        gain = self._gain(squared)
        return (
            beyond * (x * gain + 2 * self._p1 * x * y + self._p2 * (squared + 2 * x * x)),
            beyond * (y * gain + 2 * self._p2 * x * y + self._p1 * (squared + 2 * y * y)),
        )

    def _gain(self, squared: float) -> float:
        (k1, k2, k3), (k4, k5, k6) = self._numerator, self._denominator
        return (1 + squared * (k1 + squared * (k2 + squared * k3))) / (
            1 + squared * (k4 + squared * (k5 + squared * k6))
        )

    def _slope(self, squared: float) -> float:
        (k1, k2, k3), (k4, k5, k6) = self._numerator, self._denominator
        rise = 1 + squared * (3 * k1 + squared * (5 * k2 + squared * 7 * k3))
        fall = self._gain(squared) * squared * (2 * k4 + squared * (4 * k5 + squared * 6 * k6))
        return (rise - fall) / (1 + squared * (k4 + squared * (k5 + squared * k6)))


class _Fisheye(Lens):
    """Kannala and Brandt's model, as in `cv2.fisheye`: the radius is a polynomial in the ray's angle."""

    def _set_up(self, distortion: tuple[float, ...], corner: float) -> float:
        self._coefficients = distortion
        angle = min(corner, 1.0) / 10
        while self._radius(angle) < corner:
            further = angle * _RADIUS_STEP
            if further > _WIDEST_ANGLE_RAD or self._slope(further) < _LEAST_SLOPE:
                break
            angle = further
        self._widest_angle, self._widest_tangent = angle, math.tan(angle)
        self._outer_slope = self._slope(angle) * math.cos(angle) ** 2
        return self._radius(angle)

    def _bend(self, x: float, y: float) -> Point:
        tangent = math.hypot(x, y)
        if tangent > self._widest_tangent:
            radius = self._valid_radius + (tangent - self._widest_tangent) * self._outer_slope
        else:
            radius = self._radius(math.atan(tangent))
        return (x * radius / tangent, y * radius / tangent) if tangent else (x, y)

    def _unbend(self, x: float, y: float) -> Point:
        radius = math.hypot(x, y)
        if radius > self._valid_radius:
            tangent = self._widest_tangent + (radius - self._valid_radius) / self._outer_slope
        else:
            angle = min(radius, self._widest_angle)
            for _ in range(40):
                step = (radius - self._radius(angle)) / self._slope(angle)
                angle = min(max(angle + step, 0.0), self._widest_angle)
                if abs(step) < _CONVERGED:
                    break
            tangent = math.tan(angle)
        return (x * tangent / radius, y * tangent / radius) if radius else (x, y)

    def _radius(self, angle: float) -> float:
        (k1, k2, k3, k4), squared = self._coefficients, angle * angle
        return angle * (1 + squared * (k1 + squared * (k2 + squared * (k3 + squared * k4))))

    def _slope(self, angle: float) -> float:
        (k1, k2, k3, k4), squared = self._coefficients, angle * angle
        return 1 + squared * (3 * k1 + squared * (5 * k2 + squared * (7 * k3 + squared * 9 * k4)))
