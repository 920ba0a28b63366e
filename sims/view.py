"""Where the simulated camera stands."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sims.pose import Pose

FIELD_WIDTH_M = 1.7
"""The thesis's camera hangs 2 m above a field of this width."""
_DISTANCE_PER_WIDTH = 2 / FIELD_WIDTH_M


@dataclass(frozen=True)
class View:
    """The camera looks at the middle of the field, from overhead or swung towards its bottom edge."""

    size: tuple[int, int] = (640, 480)
    tilt_deg: float = 0.0
    mirrored: bool = False
    scale: float = 1.0
    """Pixels of the picture for each unit of the floor."""

    @classmethod
    def of_width(cls, width: int, tilt_deg: float = 0.0, mirrored: bool = False) -> Self:
        """The thesis's field, in a picture of another size."""
        return cls((width, round(width * 3 / 4)), tilt_deg, mirrored, width / 640)

    @cached_property
    def floor_to_image(self) -> NDArray[np.float64]:
        width, height = self.size
        focal, tilt = _DISTANCE_PER_WIDTH * width, math.radians(self.tilt_deg)
        # It steps back until the near edge fits the picture again.
        distance = focal + height / 2 * math.sin(tilt)
        centred = np.array([[1, 0, -(width - 1) / 2], [0, 1, -(height - 1) / 2], [0, 0, 1]])
        projected = np.array(
            [
                [-focal if self.mirrored else focal, 0, 0],
                [0, focal * math.cos(tilt), 0],
                [0, -math.sin(tilt), distance],
            ]
        )
        scale, shift = self.scale, (self.scale - 1) / 2
        scaled = np.array([[scale, 0, shift], [0, scale, shift], [0, 0, 1]])
        return np.asarray(np.linalg.inv(centred) @ projected @ centred @ scaled / distance)

    def show(self, pose: Pose) -> Pose:
        if not (self.tilt_deg or self.mirrored):
            shift = (self.scale - 1) / 2
            return Pose(pose.x * self.scale + shift, pose.y * self.scale + shift, pose.heading_rad)
        ahead = (pose.x + math.cos(pose.heading_rad), pose.y + math.sin(pose.heading_rad), 1)
        points = np.array([(pose.x, pose.y, 1), ahead]) @ self.floor_to_image.T
        (x, y), (ahead_x, ahead_y) = (points[:, :2] / points[:, 2:]).tolist()
        return Pose(x, y, math.atan2(ahead_y - y, ahead_x - x))


OVERHEAD = View()
