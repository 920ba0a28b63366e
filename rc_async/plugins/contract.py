"""What a user's controller and estimator are asked, and what they answer. Places are pixels of the image."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from hal.contracts.vehicle import Report
from hal.contracts.vision import Sighting
from rc_async.geometry.plane import Point


class Pose(NamedTuple):
    x: float
    y: float
    heading_rad: float
    """Of the body, clockwise from +x."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Observation:
    time_s: float
    """When the command that is asked for will take effect."""
    pose: Pose
    """Predicted for that time."""
    late_pose: Pose
    """When the newest sighting was captured: filtered, but not predicted."""
    sighting: Sighting
    """The newest, as the camera gave it."""
    delay_s: float
    speed_px_s: float
    ahead: Sequence[Point]
    """What is left to drive, round any keep-out zones. The last point is where to go for now."""
    path: Sequence[Point]
    """The whole path, from when the vehicle has reached its start. Empty on other trips."""
    tolerance_px: float
    final_heading_rad: float | None
    takes_steps: bool


class OwnController(Protocol):
    def steer(self, observation: Observation, /) -> tuple[float, float] | str | tuple[str, float] | None:
        """For a timed vehicle, px/s and degrees a second clockwise. None to stop.

        For a step vehicle, "F", "L" or "R", alone or with the seconds after which to cut it short.
        """


class OwnEstimator(Protocol):
    def observe(self, time_s: float, sighting: Sighting, delay_s: float, /) -> None:
        """`delay_s` is the built-in estimator's measure of the sighting's age, or 0 until it has one."""

    def note(self, report: Report, /) -> None:
        """A command was sent or answered, or the link went up or down."""

    def estimate(self, time_s: float, /) -> tuple[float, float, float | None] | None:
        """x, y and the heading in radians. With no heading, the built-in estimator's is used."""
