"""The seam between simulated firmware and a simulated body."""

from typing import Protocol

from hal.contracts.vehicle import StepKind


class Motors(Protocol):
    """Each call replaces the previous one. Firmware ends every move with `halt`."""

    def step(self, kind: StepKind, now: float) -> None: ...

    def drive(self, left_percent: int, right_percent: int, now: float) -> None: ...

    def halt(self, now: float) -> None: ...


class Steering(Protocol):
    """What a car has as well as its motors."""

    def steer(self, throttle_percent: int, steer_percent: int, now: float) -> None:
        """Steering is from -100 (left) to 100 % of the front wheels' lock."""
