"""A user's estimator, and a controller that steers by it."""

import math
import reprlib
from collections.abc import Iterator
from contextlib import contextmanager

from hal.contracts.vehicle import Report
from rc_async.agents.planning import Plan, PlanningState, Steering
from rc_async.events import Seen
from rc_async.geometry.estimate import Estimate
from rc_async.geometry.floor import Floor
from rc_async.geometry.plane import wrap
from rc_async.plugins.contract import OwnEstimator
from rc_async.plugins.loading import USER_ERRORS, PluginFailed, describe
from rc_async.references.contract import Reference

_FURTHEST_PX = 1e6


class GuardedEstimator:
    """It is called where an error would end the run with no clear cause, so the first is kept for `check`."""

    def __init__(self, own: OwnEstimator, name: str) -> None:
        self._own, self._name, self._failure = own, name, ""

    def check(self) -> None:
        if self._failure:
            raise PluginFailed(f"The estimator {self._name} failed. {self._failure}")

    def observe(self, seen: Seen, delay_s: float) -> None:
        with self._guarded():
            self._own.observe(seen.at, seen.sighting, delay_s)

    def note(self, report: Report) -> None:
        with self._guarded():
            self._own.note(report)

    def estimate(self, time: float) -> Estimate | None:
        """In the image."""
        answer = None
        with self._guarded():
            answer = self._own.estimate(time)
        if answer is None or self._failure:
            return None
        try:
            x, y, heading = answer
            if math.hypot(x, y) < _FURTHEST_PX and (heading is None or math.isfinite(heading)):
                return Estimate(float(x), float(y), None if heading is None else wrap(float(heading)))
        except (TypeError, ValueError, OverflowError):
            pass
        self._failure = f"It gave {reprlib.repr(answer)}. Give finite (x, y, heading_rad), or None."
        return None

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except USER_ERRORS as error:
            self._failure = self._failure or describe(error, self._name)


class SteeringByEstimator:
    """The controller is shown the user's pose. The safety filter and the arrival check are not."""

    def __init__(self, steering: Steering, estimator: GuardedEstimator, floor: Floor) -> None:
        self._steering, self._estimator, self._floor = steering, estimator, floor
        self.heading_tolerance_rad = steering.heading_tolerance_rad

    def steer(self, state: PlanningState, reference: Reference) -> Plan | None:
        estimate = self._estimator.estimate(state.time)
        self._estimator.check()
        if not estimate:
            return None
        point, heading = (estimate.x, estimate.y), state.heading
        if estimate.heading_rad is not None:
            heading = self._floor.heading_from_image(point, estimate.heading_rad)
        moved = state.moved_to(complex(*self._floor.from_image(point)), heading)
        plan = self._steering.steer(moved, reference)
        state.most_heading_sigma = moved.most_heading_sigma
        # The agent would time the cut at an aim by its own estimate.
        return plan and plan._replace(aim=None)

    def make_room(self, state: PlanningState, shortened: Plan | None) -> list[Plan]:
        return self._steering.make_room(state, shortened)
