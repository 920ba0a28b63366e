"""Following the vehicle once it is found, and noticing when that no longer works."""

import math
from collections import deque

from hal.contracts.vehicle import Drive, Stage
from rc_async.estimation import state
from rc_async.estimation.contract import Fix
from rc_async.estimation.decoy import Decoy
from rc_async.estimation.fusion import Verdict, Weighing, fuse, loosen_pace
from rc_async.estimation.motion import Belief
from rc_async.estimation.plausibility import Plausibility, was_turned_by_hand
from rc_async.estimation.priors import doubt_direction, guess_spins, merge
from rc_async.estimation.rest import LEAST_NOISE_PX
from rc_async.estimation.stall import StallWatch
from rc_async.estimation.timeline import AT_REST
from rc_async.estimation.trust import Trust
from rc_async.geometry.plane import wrap

_DECISIVE_COST = 14.0
_ELSEWHERE_PX = 50.0
_LOST_AFTER_S = 0.45
_REPLACED_AFTER_S = 2.5
_COASTING_S = 0.2


class Track:
    def __init__(self, belief: Belief, noise_px: float, *, knows_spin: bool, is_trusted: bool = True) -> None:
        self.beliefs = [belief]
        """The likeliest first. There are several only while the turn is being learnt."""
        self.knows_spin = knows_spin
        """Well enough to steer by."""
        self._has_turned = False
        self.noise_px = noise_px
        self.fused_at = -math.inf
        self.at_rest: deque[Fix] = deque(maxlen=64)
        """The fixes captured since the vehicle last stopped."""
        self.is_lost = False
        self.was_misfit = False
        """It was lost for moving unlike the model, rather than for turning up elsewhere."""
        self._stall_watch = StallWatch()
        self._unfused: deque[Fix] = deque()
        self._rest_since = -math.inf
        self._costs = [0.0]
        self._misses: deque[tuple[float, Weighing]] = deque(maxlen=8)
        self.plausibility = Plausibility()
        self.trust = Trust(is_given=is_trusted)
        self._decoy = Decoy()
        self._last_fused = belief.waypoint()

    def observe(self, fix: Fix) -> None:
        self._unfused.append(fix)
        while self._unfused and not self.is_lost and not self._awaits_answer(self._unfused[0]):
            self._fuse(self._unfused.popleft())

    def _awaits_answer(self, fix: Fix) -> bool:
        """Fusing through a drive that the link has lost would teach the filter that the vehicle is slow."""
        run, captured = self.beliefs[0].run.next, fix.stamp - self.beliefs[0].mean[state.DELAY]
        while run and run.start <= captured:
            if run.stage is Stage.SENT and isinstance(run.command, Drive):
                return True
            run = run.next
        return False

    def _fuse(self, fix: Fix) -> None:
        if self._decoy.explains(fix, self.noise_px):
            return
        best = self.beliefs[0]
        if self._must_guess(fix.stamp - best.mean[state.DELAY] + 0.1):
            self.beliefs, self._has_turned = self._guesses(), True
            self._costs = [_DECISIVE_COST / 2 * belief.is_long_shot for belief in self.beliefs]
        if fix.heading_rad is not None and best.deviation(state.TAG_ANGLE) > 1:
            for belief in self.beliefs:
                belief.mean[state.TAG_ANGLE] = wrap(fix.heading_rad - belief.mean[state.HEADING])
        weighings = [fuse(belief, fix, self.noise_px) for belief in self.beliefs]
        weighing = weighings[0] if len(weighings) == 1 else self._compare(weighings)
        if weighing.miss_px < _ELSEWHERE_PX:
            was_lagging = self._stall_watch.is_lagging
            self._stall_watch.observe(self.beliefs[0], fix, self.noise_px)
            self.is_lost |= self._stall_watch.is_stalled
            if self._stall_watch.is_lagging and not was_lagging:
                self.trust.shake(fix.at)
                # A filter that is still learning would take the stall for the vehicle's nature.
                self.is_lost |= not (self.knows_spin and self.trust.was_ever_proved)
        if weighing.verdict is Verdict.FUSED:
            self._note_fused(fix)
            if self.knows_spin:
                self.trust.note_fused(self.beliefs[0], fix, self.noise_px, has_stopped=len(self.at_rest) == 2)
            is_guess = len(self.beliefs) > 1 or not self._has_turned
            if not self.plausibility.allows_fit(self.beliefs[0], weighing.surprise, is_guess=is_guess):
                self.is_lost = self.was_misfit = True
        else:
            self._note_missed(fix, weighing)

    def beliefs_at(self, time: float, *, with_trail: bool = False) -> list[Belief]:
        """Copies, run forward through the commands sent. The first one's trail is all that is unconfirmed."""
        beliefs = self._guesses() if self._must_guess(time) else [belief.copy() for belief in self.beliefs]
        best, seen = beliefs[0], self._last_fused
        if with_trail:
            others = self.trust.other_headings(seen.heading_rad)
            best.trail = [*(seen._replace(heading_rad=heading) for heading in others), seen, best.waypoint()]
        for belief in beliefs:
            belief.advance(time)
        return beliefs

    def _guesses(self) -> list[Belief]:
        return (doubt_direction if self.knows_spin else guess_spins)(self.beliefs[0])

    def _must_guess(self, time: float) -> bool:
        if self._has_turned:
            return False
        run = self.beliefs[0].run.next
        while run and run.start <= time:
            if run.phases[0].gait[1]:
                return True
            run = run.next
        return False

    def _compare(self, weighings: list[Weighing]) -> Weighing:
        fused = [weighing for weighing in weighings if weighing.verdict is Verdict.FUSED]
        if not fused:
            return weighings[0]
        costs = [cost + weighing.cost for cost, weighing in zip(self._costs, weighings, strict=True)]
        order = sorted(range(len(costs)), key=costs.__getitem__)
        order = [index for index in order if costs[index] < costs[order[0]] + _DECISIVE_COST]
        self.beliefs, self._costs = (
            [self.beliefs[index] for index in order],
            [costs[index] for index in order],
        )
        if len({belief.mean[state.SPIN] > 0 for belief in self.beliefs}) == 1:
            merged = merge(self.beliefs, [math.exp((self._costs[0] - cost) / 2) for cost in self._costs])
            is_seen = self.at_rest or merged.deviation(state.HEADING) < math.radians(3.5)
            if len(order) == 1 or (
                is_seen and merged.deviation(state.SPIN) < 0.4 * abs(merged.mean[state.SPIN])
            ):
                self.beliefs, self.knows_spin = [merged], True
        return fused[0]

    def _note_fused(self, fix: Fix) -> None:
        best = self.beliefs[0]
        self.fused_at, self._last_fused = fix.at, best.waypoint()
        self._decoy.note_fused(fix)
        self._misses.clear()
        if best.gait_since != self._rest_since:
            self._rest_since = best.gait_since
            self.at_rest.clear()
        if best.gait != AT_REST or best.time < best.gait_since + _COASTING_S * best.roughness:
            return
        if self.at_rest:
            hop = fix.distance_to(self.at_rest[-1])
            self.noise_px = max(math.sqrt(0.95 * self.noise_px**2 + 0.05 * hop**2 / 4), LEAST_NOISE_PX)
        self.at_rest.append(fix)
        self.is_lost |= was_turned_by_hand(best, self.at_rest)

    def _note_missed(self, fix: Fix, weighing: Weighing) -> None:
        self._misses.append((fix.at, weighing))
        self._decoy.note_rejected(fix, self.noise_px)
        near = [miss for _, miss in self._misses if miss.miss_px < _ELSEWHERE_PX]
        if len(near) >= 2:
            self.trust.shake(fix.at)
        if len(near) >= 2 and all(miss.verdict is Verdict.OFF_PACE for miss in near[-2:]):
            for belief in self.beliefs:
                loosen_pace(belief, near[-1].miss_px)
            self.at_rest.clear()
            self.is_lost |= not self.plausibility.allows_slip(fix.at)
        # Fixes far away are more likely of something else, so the vehicle gets longer to show again.
        patience_s = _LOST_AFTER_S if len(near) >= 4 else _REPLACED_AFTER_S
        if len(self._misses) >= 4 and fix.at - self.fused_at > patience_s:
            self.is_lost, self.was_misfit = True, len(near) >= 4
