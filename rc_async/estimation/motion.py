"""The motion model: an extended Kalman filter's prediction through the commands sent.

One model serves both kinds of vehicle, because a step is a spin and a drive at a fixed power.
"""

import copy
import math
from typing import NamedTuple, Self

import numpy as np

from hal.contracts.vehicle import TURN_S, Drive
from rc_async.estimation.contract import Estimate
from rc_async.estimation.move_spread import MoveSpread
from rc_async.estimation.state import (
    DELAY,
    HEADING,
    OVERRUN,
    POWER_SLOPE,
    PULL,
    SPEED,
    SPEED_ERROR,
    SPIN,
    SPIN_BIAS,
    SPIN_DRIFT,
    SPIN_ERROR,
    START_ERROR,
    STATES,
    TAG_AHEAD,
    TAG_ANGLE,
    TAG_RIGHT,
    X,
    Y,
)
from rc_async.estimation.timeline import AT_REST, Run

_DRIVE_ERROR_MEMORY_S = 0.5
_SPIN_UP_S = 0.07
_IDENTITY = np.eye(STATES)


class Waypoint(NamedTuple):
    x: float
    y: float
    heading_rad: float
    travelled_px: float


class Belief:
    """The vehicle's state at one moment, and where on the timeline that is."""

    def __init__(
        self, mean: np.ndarray, covariance: np.ndarray, run: Run, time: float, power: float | None
    ) -> None:
        """It starts at rest, after `run`. `power` is a timed vehicle's usual one."""
        self.mean = mean
        self.covariance = covariance
        self.time = time
        self.run = run
        self.power = power
        self.roughness = 1.0
        """Widens every allowance, for a vehicle that has proved unlike the model."""
        self.is_long_shot = False
        self.travelled_px = 0.0
        self.trail: list[Waypoint] = []
        """Once it has a first point, each movement adds another."""
        self.gait = AT_REST
        self.gait_since = -math.inf
        self.previous_gait = AT_REST
        self._phase = len(run.phases) - 1
        self._phase_since = time
        self._excess = (0.0, 0.0)
        self._spread = MoveSpread.usual(timed=power is not None)
        self._error_deviations = (0.0, 0.0)
        self._slopes = np.zeros((2, STATES))
        self._wander = np.zeros(STATES)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.mean, twin.covariance = self.mean.copy(), self.covariance.copy()
        twin.trail = self.trail.copy()
        return twin

    def entering(self, run: Run) -> Self:
        """A copy that follows this run, which begins now or is a changed copy of the one under way."""
        twin = self.copy()
        if self.run.next is None and (self.run.start, self.run.command) == (run.start, run.command):
            twin.run = run
        else:
            twin.begin(run)
        return twin

    def waypoint(self) -> Waypoint:
        x, y, heading = self.mean[:SPEED].tolist()
        return Waypoint(x, y, heading, self.travelled_px)

    @property
    def phase_end(self) -> float:
        own_end = self.run.start + self.run.phases[self._phase].until_s
        return min(own_end, self.run.next.start) if self.run.next else own_end

    @property
    def next_gait(self) -> tuple[float, float]:
        run = self.run
        if run.next and run.next.start <= self.phase_end:
            return run.next.phases[0].gait
        return run.phases[min(self._phase + 1, len(run.phases) - 1)].gait

    def advance(self, until: float) -> None:
        while (end := self.phase_end) <= until:
            self._move(end - self.time)
            if self.run.next and self.run.next.start <= end:
                self.begin(self.run.next)
            else:
                self._enter(self._phase + 1, is_new_run=False)
        self._move(until - self.time)

    def begin(self, run: Run) -> None:
        if self._phase == 1 and self.run.phases[0].gait[1] and not self.power:
            # A cut meant for just after a step's turn may have come during it.
            jitter_s = math.hypot(run.start_spread_s, self.run.start_spread_s)
            doubt = max(1 - (self.time - self._phase_since) / (2.5 * jitter_s), 0.0)
            self.covariance[HEADING, HEADING] += (self.mean[SPIN] * min(jitter_s, TURN_S) * doubt) ** 2
        self.run = run
        self._enter(0, is_new_run=True)

    def rates(self) -> tuple[float, float]:
        """The speed and the turn rate."""
        speed, spin, pull, bias, drift, slope, *_, speed_error, spin_error, _ = self.mean[SPEED:].tolist()
        ahead, around = self.gait[0] + slope * self._excess[0], self.gait[1] + slope * self._excess[1]
        return (
            speed * ahead + drift * self.gait[1] + speed_error,
            spin * around + pull * ahead + bias * abs(self.gait[1]) + spin_error,
        )

    def tag_offset(self, heading: float) -> tuple[float, float]:
        """From the middle of the axle to the tag."""
        ahead, right = self.mean[TAG_AHEAD:TAG_ANGLE].tolist()
        cos, sin = math.cos(heading), math.sin(heading)
        return ahead * cos - right * sin, ahead * sin + right * cos

    def tag_velocity(self, speed: float, spin: float) -> tuple[float, float]:
        heading = float(self.mean[HEADING])
        offset_x, offset_y = self.tag_offset(heading)
        return speed * math.cos(heading) - spin * offset_y, speed * math.sin(heading) + spin * offset_x

    def estimate(self) -> Estimate:
        (xx, xy), (_, yy) = self.covariance[:HEADING, :HEADING].tolist()
        x, y, heading = self.mean[:SPEED].tolist()
        return Estimate(x, y, heading, (xx, xy, yy))

    def deviation(self, state: int) -> float:
        return math.sqrt(abs(self.covariance[state, state]))

    def reset(self, state: int, mean: float, deviation: float) -> None:
        self.covariance[state] = self.covariance[:, state] = 0
        self.mean[state], self.covariance[state, state] = mean, deviation**2

    def pulse_s(self, effective_s: float) -> float:
        """How long a move from rest must last to go as far as it would in `effective_s` at full speed."""
        overrun_s = max(float(self.mean[OVERRUN]), -0.9 * _SPIN_UP_S)
        duration_s = max(effective_s - overrun_s, 0.0)
        for _ in range(4):
            left = math.exp(-duration_s / _SPIN_UP_S)
            duration_s -= (duration_s + overrun_s * (1 - left) - effective_s) / (
                1 + overrun_s * left / _SPIN_UP_S
            )
        return duration_s

    def _move(self, duration_s: float) -> None:
        if duration_s <= 0:
            return
        self.time += duration_s
        if self.gait == AT_REST:
            return
        (speed, spin), before = self.rates(), float(self.mean[HEADING])
        half_turn = spin * duration_s / 2
        midway, after = before + half_turn, before + 2 * half_turn
        reach_s = duration_s * (math.sin(half_turn) / half_turn if abs(half_turn) > 1e-6 else 1.0)
        reach_x, reach_y = reach_s * math.cos(midway), reach_s * math.sin(midway)
        (old_x, old_y), (new_x, new_y) = self.tag_offset(before), self.tag_offset(after)
        dx, dy = speed * reach_x + new_x - old_x, speed * reach_y + new_y - old_y
        self.mean[:SPEED] += (dx, dy, 2 * half_turn)
        self.travelled_px += abs(speed * duration_s * self.gait[0])
        if self.trail:
            self.trail.append(self.waypoint())
        bend = half_turn / 3  # A tighter arc has a shorter chord.
        by_rates = (
            (reach_x, -(speed * (reach_y + bend * reach_x) / 2 + new_y) * duration_s),
            (reach_y, (speed * (reach_x - bend * reach_y) / 2 + new_x) * duration_s),
            (0.0, duration_s),
        )
        change = _IDENTITY.copy()
        change[:SPEED] += np.array(by_rates).dot(self._slopes)
        change[X, HEADING], change[Y, HEADING] = -dy, dx
        change[X, TAG_AHEAD] = change[Y, TAG_RIGHT] = math.cos(after) - math.cos(before)
        change[Y, TAG_AHEAD] = math.sin(after) - math.sin(before)
        change[X, TAG_RIGHT] = -change[Y, TAG_AHEAD]
        self.covariance = change.dot(self.covariance).dot(change.T)
        self.covariance.flat[:: STATES + 1] += self._wander * duration_s

    def _enter(self, phase_index: int, *, is_new_run: bool) -> None:
        old_gait, old_rates = self.gait, self.rates()
        phase = self.run.phases[phase_index]
        self._phase, self.gait = phase_index, phase.gait
        if old_gait == self.gait == AT_REST:
            return
        if is_new_run:
            self.reset(START_ERROR, 0.0, self.run.start_spread_s)
        self._excess = (0.0, 0.0)
        if self.power and isinstance(self.run.command, Drive):
            left, right = (wheel - math.copysign(self.power, wheel) if wheel else 0 for wheel in phase[:2])
            self._excess = ((left + right) / 2, (left - right) / 2)
        self._draw_errors(old_gait)
        self._jump(old_rates)
        if self.gait != old_gait:
            self.previous_gait, self.gait_since = old_gait, self.time
        self._phase_since = self.time
        if self.gait != AT_REST:
            self._linearise()

    def _draw_errors(self, old_gait: tuple[float, float]) -> None:
        """Each move errs in its own way, though one drive in much the same way as the one it replaces."""
        if old_gait != AT_REST:
            found = [
                self.mean[error] ** 2 + self.covariance[error, error] for error in (SPEED_ERROR, SPIN_ERROR)
            ]
            self._spread = self._spread.after(old_gait, found, self._error_deviations)
        speed, spin = abs(float(self.mean[SPEED])), math.hypot(self.mean[SPIN], self.deviation(SPIN))
        self._error_deviations = speed_sd, spin_sd = self._spread.deviations(
            self.gait, speed, spin, self.roughness, is_doubtful=self.run.is_doubtful
        )
        goes_on = self.power and self.gait == old_gait and not self.run.is_doubtful
        kept = math.exp((self._phase_since - self.time) / _DRIVE_ERROR_MEMORY_S) if goes_on else 0.0
        errors = slice(SPEED_ERROR, START_ERROR)
        self.mean[errors] *= kept
        self.covariance[errors] *= kept
        self.covariance[:, errors] *= kept
        self.covariance[SPEED_ERROR, SPEED_ERROR] += (1 - kept * kept) * speed_sd**2
        self.covariance[SPIN_ERROR, SPIN_ERROR] += (1 - kept * kept) * spin_sd**2

    def _jump(self, old_rates: tuple[float, float]) -> None:
        """A change of gait that comes late leaves the vehicle longer in the old one, and so does coasting."""
        new_rates = self.rates()
        speed, spin = old_rates[0] - new_rates[0], old_rates[1] - new_rates[1]
        change = _IDENTITY.copy()
        change[:SPEED, START_ERROR] = (*self.tag_velocity(speed, spin), spin)
        if self.gait == AT_REST:
            got_going = 1 - math.exp((self.gait_since - self.time) / _SPIN_UP_S)
            change[:SPEED, OVERRUN] = change[:SPEED, START_ERROR] * got_going
        self.mean = change.dot(self.mean)
        self.covariance = change.dot(self.covariance).dot(change.T)
        if self.gait == AT_REST:
            # No two stops are quite alike.
            jitter_s = 0.008 if self.power else 0.004
            self.covariance[X, X] += (speed * jitter_s) ** 2 + 0.05
            self.covariance[Y, Y] += (speed * jitter_s) ** 2 + 0.05
            self.covariance[HEADING, HEADING] += (spin * jitter_s) ** 2 + 1e-5

    def _linearise(self) -> None:
        speed, spin, pull, _, _, slope = self.mean[SPEED:OVERRUN].tolist()
        excess_ahead, excess_around = self._excess
        ahead, around = self.gait[0] + slope * excess_ahead, self.gait[1] + slope * excess_around
        self._slopes = slopes = np.zeros((2, STATES))
        slopes[0, SPEED], slopes[0, SPIN_DRIFT], slopes[0, SPEED_ERROR] = ahead, self.gait[1], 1
        slopes[1, SPIN], slopes[1, PULL], slopes[1, SPIN_BIAS] = around, ahead, abs(self.gait[1])
        slopes[0, POWER_SLOPE], slopes[1, SPIN_ERROR] = speed * excess_ahead, 1
        slopes[1, POWER_SLOPE] = spin * excess_around + pull * excess_ahead
        # Per root second of motion: wheels slip, the battery sags and the delay creeps.
        self._wander = wander = np.zeros(STATES)
        wander[X] = wander[Y] = (speed * (0.4 if self.run.is_doubtful else 0.02 * self.roughness)) ** 2
        wander[HEADING] = math.radians((2.0 if self.power else 1.0) * self.roughness) ** 2
        wander[SPEED], wander[SPIN] = (0.008 * speed) ** 2, (0.008 * spin) ** 2
        wander[PULL] = math.radians(1.0 if self.power else 0.1) ** 2
        wander[DELAY] = 0.003**2
