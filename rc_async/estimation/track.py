"""One vehicle's track. Each sighting is fused, re-timed, taken for a disturbance, or ignored."""

import cmath
import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from rc_async.estimation.adaptation import DelayDrift, ProcessNoiseTuner
from rc_async.estimation.clutter import ClutterFilter
from rc_async.estimation.commands import CommandHistory
from rc_async.estimation.confirmation import Confirmation
from rc_async.estimation.contract import Fix
from rc_async.estimation.ensemble import Ensemble, Innovation
from rc_async.estimation.health import DivergenceMonitor
from rc_async.estimation.noise import NoiseModel, Rest
from rc_async.estimation.retiming import find_delay_change
from rc_async.estimation.stall import StallDetector
from rc_async.geometry.arena import Floats
from rc_async.motion.model import DELAY, HEADING, POSE, STATE_ROWS, TURN_RATE
from rc_async.motion.sampling import mean, variance

_GATE_NIS = 20.0
"""Noise alone passes it in about one sighting of 10,000."""
_CUSUM_SLACK, _CUSUM_LIMIT = 2.5, 14.0
_CHECKPOINT_EVERY_S, _WANDER_EVERY_S = 0.4, 0.25
_NEAR_TAGS, _CLUTTER_SIGMAS = 1.0, 5.0
_STILL_TAGS_S, _TELLING_TAGS = 0.04, 0.12
_COASTING_S, _SHARP_DELAY_S = 0.3, 0.08
_LONGEST_REST = 150
_FORGETTING = 0.08
"""Seconds of delay a second."""


class Track:
    def __init__(
        self,
        ensemble: Ensemble,
        commands: CommandHistory,
        drift: Floats,
        noise: NoiseModel,
        rest: Sequence[Fix],
    ) -> None:
        """`drift` is each parameter's standard deviation after a second of driving."""
        self.ensemble = ensemble
        self.noise: Rest = noise.rest(rest)
        noise.learn(rest)
        self.log_likelihood = 0.0
        self.turns_as_told = bool(ensemble.parameters[TURN_RATE, 0] > 0)
        self.monitor = DivergenceMonitor(rest[-1].at)
        self.confirmation = Confirmation()
        self.newest, self._stamp = rest[-1], rest[-1].stamp
        self._commands, self._drift, self.noise_model = commands, drift[:, None], noise
        self._rest: list[Fix] = []
        self._rest_after = commands.last_move
        self._checkpoints: deque[tuple[Ensemble, list[Fix]]] = deque(maxlen=3)
        self._earlier_delays_s: deque[float] = deque(maxlen=3)
        self._misfits: list[Innovation] = []
        self._clutter, self._stall = ClutterFilter(), StallDetector(commands, ensemble.model.tag_side)
        self._cusum = self._unwandered_s = self._longest_delay_s = 0.0
        self._tuner, self._delay_drift = ProcessNoiseTuner(), DelayDrift()

    @property
    def at_rest(self) -> list[Fix]:
        """The sightings captured since the vehicle last stopped."""
        return self._rest if self._rest_after is self._commands.last_move else []

    @property
    def is_settled(self) -> bool:
        """Every move has been seen, so waiting would teach nothing."""
        return len(self.at_rest) >= 2

    @property
    def surely_seen_until(self) -> float:
        """By the longest of the recent delays."""
        return min(self.newest.stamp - self._longest_delay_s, self.ensemble.seen_until)

    def rest(self) -> Rest:
        return self.noise_model.rest(self._rest)

    def observe(self, fix: Fix) -> None:
        ensemble = self.ensemble
        ensemble.extend(fix.at)
        self._delay_drift.apply(ensemble, max(fix.stamp - self._stamp, 0.0), fix.skip_s)
        self._stamp = fix.stamp
        is_moving = fix.at < self._commands.still_since + _COASTING_S
        speeds = (
            ensemble.model.velocity(ensemble.state_at(fix.at), ensemble.coefficients)[0]
            if is_moving
            else None
        )
        self._stall.note_forecast(fix.at, 0.0 if speeds is None else float(mean(speeds)))
        if self._clutter.rejects(fix, max(_CLUTTER_SIGMAS * self.noise.sigma, ensemble.model.tag_side / 10)):
            self.log_likelihood -= _GATE_NIS / 2
            return
        innovation = ensemble.innovation(fix, self.noise)
        self.log_likelihood -= (min(innovation.nis, _GATE_NIS) + innovation.log_determinant) / 2
        if not self._checkpoints or fix.stamp > self._checkpoints[-1][1][0].stamp + _CHECKPOINT_EVERY_S:
            self._checkpoints.append((ensemble.copy(), []))
        self._checkpoints[-1][1].append(fix)
        if innovation.nis > _GATE_NIS:
            self._explain(innovation)
            return
        self._clutter.note_vehicle()
        self._accept(innovation)
        self._cusum = max(self._cusum + innovation.nis - len(innovation.error) - _CUSUM_SLACK, 0.0)
        is_stalled = self._stall.is_stalled(fix, self.surely_seen_until, self.noise.sigma)
        if self._stall.has_ignored_commands(fix):
            self.monitor.note_disturbance(math.inf)
        elif is_stalled or self._cusum > _CUSUM_LIMIT:
            self._cusum = 0.0
            if not self._retime_from_checkpoint() and is_stalled:
                self.monitor.note_disturbance(math.inf)

    def _is_near(self, innovation: Innovation) -> bool:
        return math.hypot(*innovation.error[:2]) < _NEAR_TAGS * self.ensemble.model.tag_side

    def _explain(self, misfit: Innovation) -> None:
        """One misfit may be a ghost. Two that agree are a change of delay, or else a disturbance."""
        self.monitor.note_misfit(misfit.fix.at)
        if not self._is_near(misfit):
            self._clutter.suspect(misfit.fix)
        self._misfits = [*self._misfits[-3:], misfit]
        tag_side = self.ensemble.model.tag_side
        if not any(math.dist(misfit.error[:2], other.error[:2]) < tag_side for other in self._misfits[:-1]):
            return
        if (
            self._retime(self.ensemble, [other.fix for other in self._misfits])
            or self._retime_from_checkpoint()
        ):
            return
        distance, turn = math.hypot(*misfit.error[:2]), abs(misfit.error[2]) if len(misfit.error) > 2 else 0.0
        if not self._is_near(misfit):
            return
        self.monitor.note_disturbance(distance / tag_side + turn / 2)
        ensemble, shifts = self.ensemble, np.zeros((STATE_ROWS, 1))
        shifts[POSE, 0] = distance, distance, turn + min(distance / tag_side, 0.4)
        ensemble.seen_until = misfit.captured_at
        ensemble.displace(shifts * ensemble.noise(STATE_ROWS))
        self._wander(10.0 * distance / tag_side + 2.0)
        ensemble.extend(misfit.fix.at)
        self._accept(ensemble.innovation(misfit.fix, self.noise))

    def _retime_from_checkpoint(self) -> bool:
        """A gradual misfit has been fused in part, so the test starts from before it."""
        recent = list(self._checkpoints)[-2:]
        forecast, fixes = recent[0][0].copy(), [fix for _, since in recent for fix in since]
        forecast.rewind(forecast.seen_until)
        forecast.extend(min(fixes[-1].at, forecast.seen_until + 2.0))
        return len(fixes) > 1 and self._retime(forecast, fixes)

    def _retime(self, forecast: Ensemble, fixes: Sequence[Fix]) -> bool:
        if not (change := find_delay_change(forecast, fixes, self.noise, self._earlier_delays_s)):
            return False
        if variance(delays := forecast.parameters[DELAY]) < _SHARP_DELAY_S**2:
            self._earlier_delays_s.append(float(mean(delays)))
        self.ensemble, self._misfits, self._cusum = forecast, [], 0.0
        self.newest = fixes[0]
        self._checkpoints.clear()
        self._clutter.acquit()
        self._stall.forgive()
        del self._rest[:]
        forecast.extend(fixes[-1].at)
        for index, fix in enumerate(fixes):
            if index == change.first_fix:
                order, blur = forecast.noise(2)
                forecast.set_parameters(DELAY, change.delays_s[order.argsort().argsort()] + 0.03 * blur)
            if (innovation := forecast.innovation(fix, self.noise)).nis <= _GATE_NIS:
                self._accept(innovation)
        return True

    def _accept(self, innovation: Innovation) -> None:
        ensemble, fix, tag_side = self.ensemble, innovation.fix, self.ensemble.model.tag_side
        elapsed_s = max(innovation.captured_at - ensemble.seen_until, 0.0)
        ensemble.fuse(innovation)
        self._misfits = []
        seen = ensemble.state_at(ensemble.seen_until)
        speeds, turn_rates = ensemble.model.velocity(seen, ensemble.coefficients)
        speed, turn_rate = float(mean(np.abs(speeds))), float(mean(np.abs(turn_rates)))
        if is_seen_moving := speed / tag_side + turn_rate > _STILL_TAGS_S:
            self._adapt(fix.at, elapsed_s)
        self.monitor.note_travel(speed * elapsed_s / tag_side)
        if excess := self._tuner.update(ensemble, fix.at, is_moving=self._commands.is_moving):
            self.monitor.note_disturbance(excess / tag_side / 2)
        self._confirm(fix, float(mean(seen[HEADING])), float(mean(speeds)) * (elapsed_s > 0), turn_rate)

        delay_s = fix.stamp - innovation.captured_at
        delay_sigma_s = math.sqrt(variance(ensemble.parameters[DELAY]))
        fading_s = _FORGETTING * max(fix.at - self.newest.at, 0.0)
        self._longest_delay_s = max(self._longest_delay_s - fading_s, delay_s + delay_sigma_s)
        self.newest = fix
        if not is_seen_moving and innovation.captured_at - 2 * delay_sigma_s > self._commands.still_since:
            self._note_rest(fix)
        elif self._rest:
            self._end_rest()
        self.monitor.note_fit(fix.at, innovation.captured_at, delay_s, is_settled=self.is_settled)

    def _adapt(self, now: float, driving_s: float) -> None:
        self._unwandered_s += driving_s
        if self._unwandered_s > _WANDER_EVERY_S:
            self._wander(self._unwandered_s)
            self._unwandered_s = 0.0
            if (mean(self.ensemble.parameters[TURN_RATE]) > 0) != self.turns_as_told:
                self.monitor.note_disturbance(math.inf)  # It has learnt from a vehicle that was held.
        self._delay_drift.update(self.ensemble, now)

    def _confirm(self, fix: Fix, heading_rad: float, speed: float, turn_rate: float) -> None:
        if fix.heading_rad is not None:
            self.confirmation.note_measured()
            return
        tag_side, travel = self.ensemble.model.tag_side, 0j
        # In a turn on the spot, the tag's swing would pass for travel.
        if abs(speed) / tag_side > max(turn_rate / 2, 4 * _STILL_TAGS_S):
            travel = (fix.place - self.newest.place) * cmath.rect(math.copysign(1, speed), -heading_rad)
        self.confirmation.note(heading_rad, travel, max(_TELLING_TAGS * tag_side, 4 * self.noise.sigma))
        if self.confirmation.is_contradicted:
            self.monitor.note_disturbance(math.inf)

    def _wander(self, driving_s: float) -> None:
        """Batteries sag and floors differ. This also keeps the ensemble from collapsing."""
        ensemble = self.ensemble
        steps = math.sqrt(driving_s) * self._drift * ensemble.noise(len(self._drift))
        ensemble.set_parameters(slice(None), ensemble.parameters + steps)

    def _note_rest(self, fix: Fix) -> None:
        if self._rest_after is not self._commands.last_move:
            self._end_rest()
            self._rest_after = self._commands.last_move
        self._rest.append(fix)
        if len(self._rest) % 4 == 0:
            self.noise = self.rest()
        if len(self._rest) == _LONGEST_REST:
            self.noise_model.learn(self._rest[: _LONGEST_REST // 2])
            del self._rest[: _LONGEST_REST // 2]

    def _end_rest(self) -> None:
        self.noise_model.learn(self._rest)
        self._rest = []
