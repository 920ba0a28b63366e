"""Drawing a moment of a run over its picture, in the live page's colours."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from hal.contracts.vision import Image
from rc_async.events import Estimated, TrackingStarted
from rc_async.geometry.mapping import floor_for
from rc_async.geometry.plane import Point
from rc_async.loop.field import make_arena
from rc_async.recording.run_state import RunState

Colour = tuple[int, int, int]
"""Blue, green, red."""

SEEN, ESTIMATE, TARGET, ZONE = (32, 176, 255), (255, 208, 56), (140, 224, 69), (95, 90, 255)
_FLOOR, _INK, _EDGE, _TEXT = (40, 29, 22), (25, 18, 13), (185, 166, 152), (247, 240, 234)
_FRACTION_BITS = 4
_FURTHEST_PX = 30_000
"""OpenCV draws in 32-bit fixed point."""
_DIMMING = 0.65
"""So that the marks stand out on a pale floor."""
_SIGMAS = 2
_STALE_AFTER_S = 1.0
_CIRCLE = np.array([(math.cos(angle), math.sin(angle)) for angle in np.linspace(0, math.tau, 48)])
_ARROW = np.array([(14, 0), (-9, 9), (-4, 0), (-9, -9)])


class _Field(NamedTuple):
    start: TrackingStarted
    boundary: list[Point]
    zones: list[list[Point]]


class Overlay:
    """It keeps what changes only with the set-up."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        self._unit = max(size) / 640
        """Lines and letters look the same in a picture of any size."""
        self._field: _Field | None = None

    def draw(self, picture: Image | None, state: RunState, trail: Sequence[Point], now: float) -> Image:
        assert state.start
        if picture is None:
            image = np.tile(np.array([_FLOOR] * self._size[0], np.uint8), (self._size[1], 1, 1))
        else:
            resized = cv2.resize(picture, self._size, interpolation=cv2.INTER_AREA)
            image = np.asarray(cv2.convertScaleAbs(resized, alpha=_DIMMING), np.uint8)
        pen = _Pen(image, np.divide(self._size, state.start.frame_size), self._unit)
        field = self._field_of(state.start)
        pen.line(field.boundary, _EDGE, 1, closed=True)
        for zone in field.zones:
            pen.shade(zone, ZONE)
        if trip := state.trip:
            pen.line(trip.path, TARGET, 1)
            pen.line(pen.around(trip.target, 14 * _CIRCLE), TARGET, 2)
            if state.arrival:
                pen.shade(pen.around(trip.target, 14 * _CIRCLE), TARGET)
        pen.line(trail, SEEN, 2)
        if (seen := state.seen) and now - seen.at < _STALE_AFTER_S:
            pen.line(pen.around((seen.sighting.x, seen.sighting.y), 11 * _CIRCLE), SEEN, 2)
            if state.estimate:
                _draw_estimate(pen, state.estimate)
        return image

    def caption(self, image: Image, state: RunState, time_s: float) -> None:
        pen, unit = _Pen(image, np.ones(2), self._unit), self._unit
        width, height = self._size
        for strip in image[: round(22 * unit)], image[-round(22 * unit) :]:
            strip //= 3
        pen.text(f"{time_s:.1f} s", (8 * unit, 16 * unit), _TEXT)
        pen.text(state.doing, (84 * unit, 16 * unit), _TEXT)
        delay_s = state.estimate and state.estimate.delay_s
        legend = ("Seen" if delay_s is None else f"Seen, {delay_s:.1f} s late", "Estimated, now", "Goal")
        for column, (words, colour) in enumerate(zip(legend, (SEEN, ESTIMATE, TARGET), strict=True)):
            pen.text(words, (8 * unit + column * width / 3, height - 7 * unit), colour)

    def _field_of(self, start: TrackingStarted) -> _Field:
        if not self._field or self._field.start is not start:
            floor, tag = floor_for(start.config, start.frame_size), start.first_sighting
            tag_px, tag_at = (tag.size_px, (tag.x, tag.y)) if tag else (None, None)
            arena = make_arena(start.config.field, floor, start.frame_size, tag_px, tag_at)
            zones = [floor.outline_on_ground(zone) for zone in arena.zones]
            self._field = _Field(start, floor.outline_on_ground(arena.boundary), zones)
        return self._field


class _Pen:
    """Places are in the camera's pixels. Widths and the sizes of marks are in those of a picture 640 wide."""

    def __init__(self, image: Image, scale: NDArray[np.float64], unit: float) -> None:
        self._image, self._scale, self._unit = image, scale, unit

    def around(self, centre: Point, mark: NDArray[np.float64]) -> NDArray[np.float64]:
        return centre + mark * self._unit / self._scale

    def line(self, points: ArrayLike, colour: Colour, width: int, *, closed: bool = False) -> None:
        thickness = max(round(width * self._unit), 1)
        cv2.polylines(
            self._image, self._fixed(points), closed, colour, thickness, cv2.LINE_AA, _FRACTION_BITS
        )

    def fill(self, points: ArrayLike, colour: Colour) -> None:
        cv2.fillPoly(self._image, self._fixed(points), colour, cv2.LINE_AA, _FRACTION_BITS)

    def shade(self, points: ArrayLike, colour: Colour) -> None:
        beneath = self._image.copy()
        self.fill(points, colour)
        cv2.addWeighted(self._image, 0.3, beneath, 0.7, 0, self._image)
        self.line(points, colour, 1, closed=True)

    def text(self, words: str, at: Point, colour: Colour) -> None:
        corner, size = (round(at[0]), round(at[1])), 0.5 * self._unit
        thickness = max(round(self._unit), 1)
        cv2.putText(
            self._image, words, corner, cv2.FONT_HERSHEY_SIMPLEX, size, colour, thickness, cv2.LINE_AA
        )

    def _fixed(self, points: ArrayLike) -> list[NDArray[np.int32]]:
        scaled = (np.asarray(points, float).reshape(-1, 2) + 0.5) * self._scale - 0.5
        fixed = np.rint(np.nan_to_num(scaled).clip(-_FURTHEST_PX, _FURTHEST_PX) * 2**_FRACTION_BITS)
        return [fixed.astype(np.int32)] if len(fixed) else []


def _draw_estimate(pen: _Pen, estimate: Estimated) -> None:
    place, (xx, xy, yy) = (estimate.x, estimate.y), estimate.spread
    variances, axes = np.linalg.eigh([[xx, xy], [xy, yy]])
    pen.shade(place + _CIRCLE * _SIGMAS * np.sqrt(variances.clip(0)) @ axes.T, ESTIMATE)
    if estimate.heading_rad is None:
        mark = pen.around(place, 5 * _CIRCLE)
    else:
        cos, sin = math.cos(estimate.heading_rad), math.sin(estimate.heading_rad)
        mark = pen.around(place, _ARROW @ np.array([[cos, sin], [-sin, cos]]))
    pen.line(mark, _INK, 2, closed=True)
    pen.fill(mark, ESTIMATE)
