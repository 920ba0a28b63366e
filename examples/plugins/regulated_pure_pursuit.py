"""Regulated Pure Pursuit, for a timed vehicle (Macenski, Singh, Martín and Ginés, Autonomous Robots, 2023).

rc-async --sim-vehicle tt --path examples/eight.svg --agent examples/plugins/regulated_pure_pursuit.py:Pursuit

It has the lookahead that grows with speed, the slowing in bends and near the goal, and the turn on the spot.
The safety filter takes the place of the paper's slowing near obstacles and its collision check.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

from rc_async import Observation

APPROACH_PX, SLOWEST_PX_S = 40.0, 20.0
SPIN_ABOVE_RAD = math.pi / 4


@dataclass
class Pursuit:
    speed_px_s: float = 120.0
    lookahead_s: float = 0.35
    shortest_lookahead_px: float = 25.0
    spin_deg_s: float = 100.0
    regulated_radius_px: float = 90.0
    """On a tighter arc than this, the speed falls in proportion to the radius."""
    is_late: bool = False
    """Steer by the pose in the newest picture, and not the predicted one."""

    def __post_init__(self) -> None:
        self.path: Sequence[tuple[float, float]] = ()
        self.left: list[complex] = []

    def steer(self, seen: Observation) -> tuple[float, float] | None:
        x, y, heading = seen.late_pose if self.is_late else seen.pose
        here = complex(x, y)
        lookahead = max(self.lookahead_s * abs(seen.speed_px_s), self.shortest_lookahead_px)
        if not seen.path or seen.path is not self.path:
            self.path, self.left = seen.path, [complex(*point) for point in seen.path or seen.ahead]
        # Only the next stretch is searched for the nearest point, since a path may cross itself.
        stretch = self.left[: self.first_beyond(self.left[0], lookahead + 60) + 1]
        del self.left[: min(range(len(stretch)), key=lambda index: abs(stretch[index] - here))]
        index = self.first_beyond(here, lookahead)
        carrot = (self.left[index] - here) * cmath.rect(1, -heading)
        if index == len(self.left) - 1 and abs(carrot) <= max(seen.tolerance_px / 2, 1.0):
            return None
        if abs(cmath.phase(carrot)) > SPIN_ABOVE_RAD:
            return 0.0, math.copysign(self.spin_deg_s, carrot.imag)
        curvature = 2 * carrot.imag / abs(carrot) ** 2
        speed = self.speed_px_s / max(self.regulated_radius_px * abs(curvature), 1.0)
        if self.first_beyond(here, APPROACH_PX) == len(self.left) - 1:
            speed = min(speed, self.speed_px_s * abs(self.left[-1] - here) / APPROACH_PX)
        speed = max(speed, SLOWEST_PX_S)
        return speed, math.degrees(speed * curvature)

    def first_beyond(self, place: complex, distance: float) -> int:
        far = (index for index, point in enumerate(self.left) if abs(point - place) >= distance)
        return next(far, len(self.left) - 1)
