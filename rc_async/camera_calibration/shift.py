"""Carrying what was drawn on the picture along with a camera that has shifted."""

import math

import numpy as np

from rc_async.config.polygon import Polygon
from rc_async.config.run import Config
from rc_async.geometry.arena import Floats
from rc_async.geometry.homography import project
from rc_async.geometry.lens import Lens
from rc_async.geometry.mapping import distorted, undistorted
from rc_async.geometry.rescaling import rescaled_floor

_PROBES = np.array([(x, y) for x in (0.2, 0.5, 0.8) for y in (0.2, 0.5, 0.8)])


class Shift:
    """From one picture's pixels to another's. Both homographies start from the undistorted reference."""

    def __init__(self, before: Floats, after: Floats, frame_size: tuple[int, int], lens: Lens | None) -> None:
        self._homography = np.asarray(after @ np.linalg.inv(before), float)
        self._frame_size, self._lens = frame_size, lens

    @property
    def distance_px(self) -> float:
        probes = tuple((x, y) for x, y in (_PROBES * self._frame_size).tolist())
        return max(map(math.dist, probes, self.moved(probes)))

    def applied_to(self, config: Config) -> Config:
        """The floor's points and the outlines in pixels stay on the same places of the ground."""
        assert config.floor
        floor, field = rescaled_floor(config.floor, self._frame_size), config.field
        points = {"points_px": self.moved(floor.points_px), "reference_image": None}
        outlines = {
            "boundary": field.boundary and self.moved(field.boundary),
            "keep_out": tuple(map(self.moved, field.keep_out)),
        }
        return config.model_copy(
            update={"floor": floor.model_copy(update=points), "field": field.model_copy(update=outlines)}
        )

    def moved(self, pixels: Polygon) -> Polygon:
        return self._through(self._homography, pixels)

    def moved_back(self, pixels: Polygon) -> Polygon:
        return self._through(np.asarray(np.linalg.inv(self._homography), float), pixels)

    def _through(self, homography: Floats, pixels: Polygon) -> Polygon:
        shown = distorted(project(homography, undistorted(pixels, self._lens)), self._lens)
        return tuple((x, y) for x, y in shown.round(3).tolist())
