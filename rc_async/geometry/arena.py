"""Where the tag's centre may be: inside the field, and a body's radius from every keep-out zone."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rc_async.geometry.plane import Point

Floats = NDArray[np.float64]


class Arena:
    def __init__(
        self,
        boundary: Sequence[Point],
        zones: Sequence[Sequence[Point]] = (),
        body_radius: float = 0.0,
        tag_side: float = 38.0,
        view: Sequence[Point] | None = None,
    ) -> None:
        """`view` is what the camera can watch, if the boundary may reach beyond that."""
        self.boundary = tuple(boundary)
        self.zones = tuple(map(tuple, zones))
        self.body_radius, self.tag_side = body_radius, tag_side
        self._fences = (self.boundary, tuple(view)) if view else (self.boundary,)
        polygons = [np.array(polygon, float) for polygon in (*self._fences, *zones)]
        starts = np.concatenate(polygons)
        spans = np.concatenate([np.roll(polygon, -1, axis=0) for polygon in polygons]) - starts
        owners = np.repeat(np.arange(len(polygons)), [len(polygon) for polygon in polygons])
        self._x, self._y = starts.T
        self._dx, self._dy = spans.T
        self._per_length_squared = 1 / np.maximum((spans**2).sum(axis=1), 1e-12)
        self._run_per_rise = self._dx / np.where(self._dy == 0, 1, self._dy)
        self._padding = np.where(owners < len(self._fences), 0.0, body_radius)
        self._ownership = (owners[:, None] == np.arange(len(polygons))).astype(float)
        self._allowed_parity = (np.arange(len(polygons)) < len(self._fences)).astype(float)

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        left, top = np.max([np.min(fence, axis=0) for fence in self._fences], axis=0).tolist()
        right, bottom = np.min([np.max(fence, axis=0) for fence in self._fences], axis=0).tolist()
        return left, top, right, bottom

    def without_zones(self) -> "Arena":
        return Arena(self.boundary, (), self.body_radius, self.tag_side, *self._fences[1:])

    def clearance_at(self, point: Point) -> float:
        return float(self.clearance(np.array([point[0]]), np.array([point[1]]))[0])

    def clearance(self, x: Floats, y: Floats) -> Floats:
        """The distance from each point to the nearest forbidden place; negative in one."""
        return self._survey(x, y)[0]

    def slack(self, x: Floats, y: Floats, spread: Floats, sigmas: float) -> tuple[Floats, Floats]:
        """The clearance, and what is left of it after an error of so many sigmas towards any edge.

        `spread` has the rows xx, xy and yy of the points' covariances.
        """
        clearance, gaps, away_x, away_y = self._survey(x, y)
        xx, xy, yy = spread[:, :, None]
        variance = away_x * (xx * away_x + 2 * xy * away_y) + yy * away_y * away_y
        deviation = np.sqrt(np.abs(variance) / (away_x * away_x + away_y * away_y + 1e-12))
        outside = clearance - sigmas * deviation[np.arange(len(x)), gaps.argmin(axis=1)]
        return clearance, np.where(clearance >= 0, (gaps - sigmas * deviation).min(axis=1), outside)

    def _survey(self, x: Floats, y: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        from_x, from_y = x[:, None] - self._x, y[:, None] - self._y
        along = (from_x * self._dx + from_y * self._dy) * self._per_length_squared
        along = np.minimum(np.maximum(along, 0), 1)
        away_x, away_y = from_x - along * self._dx, from_y - along * self._dy
        gaps = np.sqrt(away_x * away_x + away_y * away_y) - self._padding
        # A ray to the right crosses a polygon's edges an odd number of times from inside it.
        crossings = ((from_y < 0) != (from_y < self._dy)) & (from_x < from_y * self._run_per_rise)
        allowed = ((crossings @ self._ownership) % 2 == self._allowed_parity).all(axis=1)
        nearest = gaps.min(axis=1)
        return np.where(allowed, nearest, -np.abs(nearest)), gaps, away_x, away_y
