"""Extrapolate the sightings:  rc-async --estimator examples/plugins/constant_velocity.py:ConstantVelocity"""

from collections import deque

from rc_async import CommandReport, LinkReport, Sighting


class ConstantVelocity:
    def __init__(self) -> None:
        self.recent: deque[tuple[float, complex]] = deque(maxlen=5)
        self.delay_s = 0.0

    def observe(self, time_s: float, sighting: Sighting, delay_s: float) -> None:
        self.recent.append((time_s, complex(sighting.x, sighting.y)))
        self.delay_s = delay_s

    def note(self, report: CommandReport | LinkReport) -> None:
        """A better estimator would use the commands, which tell of a turn before the camera does."""

    def estimate(self, time_s: float) -> tuple[float, float, None] | None:
        if not self.recent:
            return None
        (first_s, first), (last_s, last) = self.recent[0], self.recent[-1]
        velocity = (last - first) / max(last_s - first_s, 0.1)
        place = last + velocity * (time_s - last_s + self.delay_s)
        return place.real, place.imag, None
