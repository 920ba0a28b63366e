"""What goes into an estimator, and what comes out. Positions are on the floor."""

from typing import NamedTuple, Protocol

from hal.contracts.vehicle import Report
from rc_async.geometry.estimate import Estimate

LONGEST_DELAY_S = 5.0
"""The longest delay that is measured. Any known part of the delay comes on top."""
BLIND_AFTER_S = 1.0
"""With no sighting for this long, no move starts."""


class Fix(NamedTuple):
    """A sighting on the floor."""

    at: float
    """When it arrived."""
    age_s: float
    x: float
    y: float
    heading_rad: float | None = None
    jitter_s: float = 0.0
    """The standard deviation of `age_s`."""
    skip_s: float = 0.0
    """By how much the cadence suggests that the delay may just have changed."""

    @property
    def stamp(self) -> float:
        """When it was captured, but for the part of the delay that only the vehicle's motion shows."""
        return self.at - self.age_s

    @property
    def place(self) -> complex:
        return complex(self.x, self.y)


class Estimator(Protocol):
    """A function of one ordered stream of fixes and reports."""

    @property
    def delay_s(self) -> float | None:
        """From scene to arrival, the delay line included, once it is known."""

    def observe(self, fix: Fix) -> None: ...

    def note(self, report: Report) -> None:
        """The report is already in the command history."""

    def estimate(self, now: float) -> Estimate | None:
        """Changes nothing."""
