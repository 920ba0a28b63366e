"""What goes into an estimator, and what comes out. Positions are on the floor."""

import math
from typing import NamedTuple, Protocol

from rc_async.estimation.timeline import Timeline

LONGEST_DELAY_S = 3.4
"""A little over the longest delay that is measured. Any known part of the delay comes on top."""
BLIND_AFTER_S = 1.0
"""With no sighting for this long, no move starts."""


class Placed(Protocol):
    @property
    def x(self) -> float: ...

    @property
    def y(self) -> float: ...


class Fix(NamedTuple):
    """A sighting on the floor."""

    at: float
    """When it arrived."""
    age_s: float
    x: float
    y: float
    heading_rad: float | None = None

    @property
    def stamp(self) -> float:
        """When it was captured, but for the part of the delay that no source can know."""
        return self.at - self.age_s

    def distance_to(self, other: Placed) -> float:
        return math.hypot(self.x - other.x, self.y - other.y)


class Estimate(NamedTuple):
    x: float
    y: float
    heading_rad: float | None = None
    spread: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """The xx, xy and yy of the position's covariance."""


class Estimator(Protocol):
    @property
    def timeline(self) -> Timeline:
        """Give it every report of the vehicle, in order."""

    @property
    def delay_s(self) -> float | None:
        """From scene to arrival, the delay line included, once it is known."""

    def observe(self, fix: Fix) -> None: ...

    def estimate(self, now: float) -> Estimate | None:
        """Changes nothing."""
