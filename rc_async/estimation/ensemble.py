"""An ensemble Kalman smoother: many possible vehicles, each with its own parameters, delay and recent path.

The paths run from before the newest capture time up to the present, on a grid of ticks. A sighting is
compared with each member's path at that member's capture time, and corrects the whole path and the
parameters. So a late sighting is fused where it belongs, and the present needs no prediction of its own.
"""

import copy
import math
from typing import NamedTuple, Self

import numpy as np

from hal.contracts.vehicle import Halt
from rc_async.estimation.commands import CommandHistory
from rc_async.estimation.contract import Fix
from rc_async.estimation.noise import Rest
from rc_async.geometry.arena import Floats
from rc_async.geometry.plane import wrap
from rc_async.motion.model import DELAY, HEADING, POSE, RATES, STATE_ROWS, TAG_ANGLE, MotionModel
from rc_async.motion.sampling import MEMBERS, Noise, mean, normals

TICK_S = 0.05
_LOOK_BACK_TICKS = 36
"""Kept from before the capture time, for a delay that grows."""
_POSE_INDICES = np.arange(3 * MEMBERS).reshape(3, MEMBERS)
_ROWS_AT_ONCE = 350
"""A larger matrix product makes BLAS start threads, which spin."""
_RELINEARISE_RAD = 0.2
_STILL = 1e-3
_UNPOWERED = np.zeros((3, MEMBERS))
_LONGEST_FORECAST_STEP_S = 0.12


class Innovation(NamedTuple):
    """A sighting against the ensemble's forecast of it."""

    fix: Fix
    error: Floats
    """Of the position, and of the heading if the sighting has one."""
    nis: float
    captured_at: float
    residuals: Floats
    """Each member's error of position."""
    anomalies: Floats
    whitened_error: Floats
    precision: Floats
    first_tick: int

    @property
    def log_determinant(self) -> float:
        return -math.log(np.linalg.det(self.precision))


class Ensemble:
    def __init__(
        self, model: MotionModel, commands: CommandHistory, parameters: Floats, state: Floats, time: float
    ) -> None:
        self.model = model
        self.noise = Noise(len(parameters) + STATE_ROWS)
        self.noise_scale = 1.0
        """Multiplies the model's process noise."""
        self.seen_until = time
        """The capture time of the newest sighting fused."""
        self.knows_tag_angle = False
        self._commands, self._corrections = commands, 0.0
        # The last two rows are the previous sighting's residuals, which carry the correlated noise.
        self._constants = np.vstack([parameters, np.zeros((2, MEMBERS))])
        self._coefficients: Floats | None = None
        self._origin, self._length = time, 2
        self._paths = np.array([state, state])

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._constants, twin._paths = self._constants.copy(), self._paths[: self._length].copy()
        twin.noise = Noise(self.noise.index)
        return twin

    @property
    def parameters(self) -> Floats:
        return self._constants[:-2]

    def set_parameters(self, rows: int | slice, values: Floats) -> None:
        self.parameters[rows], self._coefficients = values, None

    @property
    def coefficients(self) -> Floats:
        if self._coefficients is None:
            self._coefficients = self.model.coefficients(self.parameters)
        return self._coefficients

    def extend(self, until: float) -> None:
        """Only by whole ticks, since a command that is not yet sent may change the next."""
        while (time := self._time(self._length - 1)) + TICK_S <= until:
            if self._length == len(self._paths):
                self._make_room()
            self._paths[self._length] = self._next(self._paths[self._length - 1], time, TICK_S, self.noise)
            self._length += 1

    def rewind(self, to: float) -> None:
        """Forget the paths after this time, but not what has been seen. `extend` works them out again."""
        seen_ticks = math.ceil((self.seen_until - self._origin) / TICK_S)
        self._length = min(max(math.floor((to - self._origin) / TICK_S), seen_ticks, 1) + 1, self._length)

    def displace(self, shifts: Floats) -> None:
        """Add these to the members' states at the newest capture time."""
        self.rewind(self.seen_until)
        self._paths[max(self._length - 3, 0) : self._length] += shifts

    def state_at(self, time: float) -> Floats:
        """Interpolated, or for less than a tick extrapolated."""
        ticks = max((time - self._origin) / TICK_S, 0.0)
        if ticks >= self._length:
            return self.forecast(time)
        whole = min(int(ticks), self._length - 2)
        before = self._paths[whole]
        return np.asarray(before + (ticks - whole) * (self._paths[whole + 1] - before))

    def forecast(self, time: float) -> Floats:
        """From the end of the paths, through the commands."""
        state, reached = self._paths[self._length - 1], self._time(self._length - 1)
        noise = Noise(self.noise.index)
        while reached < time - 1e-6:
            duration_s = min(time - reached, _LONGEST_FORECAST_STEP_S)
            state, reached = self._next(state, reached, duration_s, noise), reached + duration_s
        return np.asarray(state)

    def poses(self, since: float, until: float, most: int = 1000) -> tuple[Floats, Floats]:
        """The times of evenly spaced ticks that cover this span, and the members' poses at each."""
        first = min(max(math.floor((since - self._origin) / TICK_S), 0), self._length - 1)
        end = min(max(math.ceil((until - self._origin) / TICK_S), first) + 1, self._length)
        stride = math.ceil((end - first) / most)
        return self._time(0) + TICK_S * np.arange(first, end, stride), self._paths[first:end:stride, POSE]

    def innovation(self, fix: Fix, noise: Rest) -> Innovation:
        ticks = (fix.stamp - self._origin - self._constants[DELAY]) / TICK_S
        ticks = np.minimum(np.maximum(ticks, 0), self._length)
        whole = np.minimum(ticks, self._length - 2).astype(int)
        rows = 2 if fix.heading_rad is None or not self.knows_tag_angle else 3
        flat, indices = self._paths.reshape(-1), whole * (STATE_ROWS * MEMBERS) + _POSE_INDICES[:rows]
        before = flat[indices]
        changes = flat[indices + STATE_ROWS * MEMBERS] - before
        seen = np.array((fix.x, fix.y, fix.heading_rad)[:rows])
        errors = seen[:, None] - before - (ticks - whole) * changes
        residuals, variance = errors[:2].copy(), noise.sigma**2 * (1 - noise.correlation**2)
        if rows == 3:
            errors[HEADING] -= self._constants[TAG_ANGLE]
            errors[HEADING] += wrap(errors[HEADING, 0]) - errors[HEADING, 0]
        error = mean(errors)
        if noise.correlation:
            # Differencing makes autoregressive noise white (Bryson and Henrikson).
            errors[:2] -= noise.correlation * self._constants[-2:]
        whitened, blur = mean(errors), mean(changes) * (fix.jitter_s / TICK_S)
        anomalies = whitened[:, None] - errors
        covariance = anomalies.dot(anomalies.T) / MEMBERS + blur[:, None] * blur
        covariance.flat[:: rows + 1] += (variance, variance, noise.heading_sigma**2)[:rows]
        precision = np.linalg.inv(covariance)
        nis, captured_at = float(whitened.dot(precision).dot(whitened)), self._time(float(mean(ticks)))
        return Innovation(
            fix, error, nis, captured_at, residuals, anomalies, whitened, precision, whole.min()
        )

    def fuse(self, innovation: Innovation) -> None:
        """The deterministic update of Sakov and Oke (2008), which needs no random numbers."""
        anomalies, fix = innovation.anomalies, innovation.fix
        weights = innovation.precision.dot(innovation.whitened_error[:, None] - anomalies / 2) / MEMBERS
        self._constants[-2:] = innovation.residuals
        headings = self._paths[self._length - 1, HEADING].copy()
        paths = self._paths[max(innovation.first_tick - 1, 0) : self._length].reshape(-1, MEMBERS)
        for rows in (
            self._constants,
            *(paths[first : first + _ROWS_AT_ONCE] for first in range(0, len(paths), _ROWS_AT_ONCE)),
        ):
            rows += rows.dot(anomalies.T).dot(weights)
        self._coefficients, self.seen_until = None, innovation.captured_at
        if fix.heading_rad is not None and not self.knows_tag_angle:
            seen_headings = self.state_at(self.seen_until)[HEADING]
            self._constants[TAG_ANGLE] = fix.heading_rad - seen_headings + 0.05 * self.noise(1)[0]
            self.knows_tag_angle = True
        # The update is linear and the motion is not, so large corrections call for new paths.
        headings -= self._paths[self._length - 1, HEADING]
        self._corrections += float(headings.dot(headings)) / MEMBERS
        if self._corrections > _RELINEARISE_RAD**2:
            self._corrections = 0.0
            self.rewind(self.seen_until)
            self.extend(fix.at)

    def _time(self, ticks: float) -> float:
        return self._origin + ticks * TICK_S

    def _make_room(self) -> None:
        dropped = min(
            max(int((self.seen_until - self._origin) / TICK_S) - _LOOK_BACK_TICKS, 0), self._length - 2
        )
        self._origin, self._length = self._time(dropped), self._length - dropped
        paths = np.empty((self._length + _LOOK_BACK_TICKS, STATE_ROWS, MEMBERS))
        paths[: self._length] = self._paths[dropped : dropped + self._length]
        self._paths = paths

    def _next(self, state: Floats, time: float, duration_s: float, noise: Noise) -> Floats:
        inputs, is_new_move = self._inputs(time, time + duration_s)
        if inputs is _UNPOWERED and np.abs(state[RATES]).max() < _STILL:
            return state
        return self.model.propagate(
            state, self.coefficients, inputs, duration_s, noise, self.noise_scale, is_new_move=is_new_move
        )

    def _inputs(self, since: float, until: float) -> tuple[Floats, bool]:
        """Each member has its own idea of when each command began, and of whether an unanswered one did."""
        inputs, is_new_move = _UNPOWERED, False
        ends: Floats | float = until
        for record in reversed(self._commands.records):
            if record.sent_at >= until:
                continue
            doubt_s = 3 * record.start_sigma_s
            is_earlier = record.start + doubt_s < since and not record.may_be_lost
            if is_earlier and record.start + doubt_s + record.duration_s < since:
                break
            draws = normals(2 * record.number, 2)
            starts = np.maximum(record.start + record.start_sigma_s * draws[0], record.sent_at)
            if record.may_be_lost:
                starts[draws[1] > 0] = math.inf
            if record.duration_s and not isinstance(record.command, Halt):
                is_new_move |= since <= record.start < until
                begin = np.maximum(starts, since)
                for phase in self.model.phases(record.command):
                    if record.start + phase.until_s + doubt_s > since:
                        end = np.minimum(starts + phase.until_s, ends)
                        share = np.maximum(end - begin, 0) / (until - since)
                        inputs = inputs + np.array([[phase.first], [phase.second], [1.0]]) * share
                        begin = np.maximum(begin, end)
            if is_earlier:
                break
            ends = np.minimum(ends, starts)
        return inputs, is_new_move
