"""Where the camera has seen the vehicle go."""

import math
from collections import deque

from hal.contracts.vision import Sighting
from rc_async.geometry.plane import Point


class Trail:
    def __init__(self, most_points: int, spacing_px: float) -> None:
        self.points: deque[Point] = deque(maxlen=most_points)
        self._spacing_px = spacing_px

    def add(self, sighting: Sighting) -> None:
        point = (round(float(sighting.x), 1), round(float(sighting.y), 1))
        if not self.points or math.dist(point, self.points[-1]) > self._spacing_px:
            self.points.append(point)
