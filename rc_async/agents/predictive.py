"""The predictive agent: a state machine around a controller and the safety filter."""

import enum
import math
from dataclasses import replace

from hal.contracts.vehicle import LONGEST_DRIVE_MS, Abilities, Drive, Halt, Stage
from rc_async.agents.arrival import Verdict, judge_arrival
from rc_async.agents.contract import (
    CALIBRATING,
    CHECKING,
    LOOKING,
    UNSTEADY,
    WAITING,
    Arrival,
    Decision,
    Goal,
)
from rc_async.agents.planning import Plan, PlanningState, Steering
from rc_async.agents.probing import plan_probe
from rc_async.agents.safety import allowed_s
from rc_async.agents.stepping import StepSteering
from rc_async.agents.watchdog import Hindrance, ProgressWatchdog
from rc_async.errors import TripFailed
from rc_async.estimation.health import TrackHealth
from rc_async.estimation.predictive import PredictiveEstimator
from rc_async.estimation.track import Track

_REVIEW_S = 0.1
_STEP_REVIEW_S = 0.15
_SHORTEST_S = 0.012
_USEFUL_S = 0.05
_SOON_S = 0.002
_SLOW_LINK_S = 0.1
"""A link that may be later than this is measured while the vehicle waits."""


class Mode(enum.Enum):
    FIND = enum.auto()
    """There is no track: wait for the vehicle to be seen at rest, and probe."""
    IDENTIFY = enum.auto()
    """Drive, though it is not yet known which way the vehicle turns."""
    DRIVE = enum.auto()
    VERIFY = enum.auto()
    """Every move has been seen: judge whether it has arrived."""
    RECOVER = enum.auto()
    """The track is doubtful: stand until the picture has caught up."""


class PredictiveAgent:
    def __init__(self, estimator: PredictiveEstimator, steering: Steering, abilities: Abilities) -> None:
        self.tolerance_px = 3.0 if abilities.timed else 20.0
        self.mode = Mode.FIND
        self._estimator, self._commands, self._steering = estimator, estimator.commands, steering
        self._can_cut = abilities.can_cut
        self._goal: Goal | None = None
        self._watchdog = ProgressWatchdog(0.0)
        self._hindrance = Hindrance.VEHICLE
        self._plan: Plan | None = None
        """The move under way, with the duration that the safety filter allowed."""
        self._doing, self._review_at = WAITING, -math.inf

    def decide(self, now: float, goal: Goal) -> Decision:
        if goal is not self._goal:
            self._goal, self._watchdog, self._review_at = goal, ProgressWatchdog(now), -math.inf
        self._watchdog.check(now, self._estimator.delay_s or 0.0, self._hindrance)
        previous, self.mode = self.mode, self._next_mode(now)
        decision = self._decide(now, goal, previous)
        self._doing = decision.doing
        return decision

    def _next_mode(self, now: float) -> Mode:
        if not (track := self._estimator.track):
            return Mode.FIND
        if track.monitor.health(now) is not TrackHealth.GOOD:
            return Mode.RECOVER
        if track.is_settled:
            return Mode.VERIFY
        return Mode.DRIVE if self._estimator.knows_turn_direction else Mode.IDENTIFY

    def _decide(self, now: float, goal: Goal, previous: Mode) -> Decision:
        commands, track = self._commands, self._estimator.track
        if commands.last.awaited and not commands.is_moving:
            return Decision(self._doing)
        if self.mode is Mode.RECOVER or (self.mode is Mode.FIND and previous is not Mode.FIND):
            self._hindrance = Hindrance.PICTURE
            return Decision(LOOKING, Halt() if commands.is_moving and self._can_cut else None)
        if commands.is_moving and (decision := self._let_run(now, goal, track)):
            return decision
        if not track:
            return self._find(now, goal)
        if self.mode is Mode.VERIFY:
            verdict = judge_arrival(track.rest(), len(track.at_rest), goal, self._estimator.model.tag_side)
            if verdict is not Verdict.MISSED:
                return _checked(verdict)
        if now < self._review_at and self.mode is previous and not commands.is_moving:
            return Decision(self._doing, review_at=self._review_at)
        return self._steer(self._state(now, goal), goal)

    def _state(self, now: float, goal: Goal) -> PlanningState:
        return PlanningState(now, self._estimator.tracks, self._commands, goal.route.arena)

    def _find(self, now: float, goal: Goal) -> Decision:
        estimator, is_moving = self._estimator, self._commands.is_moving
        self._hindrance = Hindrance.PICTURE if estimator.losses else Hindrance.VEHICLE
        if len(resting := estimator.initialiser.resting) == 1:
            rest = estimator.noise.rest(resting[0])
            verdict = judge_arrival(rest, len(resting[0]), goal, estimator.model.tag_side)
            if verdict is not Verdict.MISSED:
                return _checked(verdict)
        doing = LOOKING if estimator.losses else CALIBRATING
        if plan := plan_probe(estimator, goal.route.arena, now, can_cut=self._can_cut):
            return self._start(now, plan._replace(doing=doing))
        return Decision(doing, Halt() if is_moving else None)

    def _let_run(self, now: float, goal: Goal, track: Track | None) -> Decision | None:
        """None once the move under way is to be cut or replaced."""
        plan, last = self._plan, self._commands.last
        assert plan
        if isinstance(plan.move, Drive):
            # To replace it before its answer would leave it in doubt whether it ran.
            is_due = track and last.stage is Stage.STARTED and now >= self._review_at - _SOON_S
            return None if is_due else Decision(plan.doing, review_at=self._review_at)
        if track and self._can_cut and now >= self._review_at:
            plan = self._plan = self._reviewed(plan, self._state(now, goal), goal)
        cut_at = last.sent_at + plan.duration_s if plan.duration_s < plan.move.duration_s else math.inf
        if now >= cut_at - _SOON_S:
            return None
        return Decision(plan.doing, review_at=min(cut_at, self._review_at) if track else cut_at)

    def _reviewed(self, plan: Plan, state: PlanningState, goal: Goal) -> Plan:
        elapsed_s = state.now - self._commands.last.sent_at
        self._review_at = state.now + _STEP_REVIEW_S
        if not plan.is_open or elapsed_s >= plan.move.duration_s - _SOON_S:
            self._review_at = math.inf
            return plan
        assert isinstance(self._steering, StepSteering)
        wanted_s = self._steering.remaining_s(state, goal, plan.move, elapsed_s)
        return plan._replace(duration_s=elapsed_s + allowed_s(state, plan.move, wanted_s, elapsed_s))

    def _steer(self, state: PlanningState, goal: Goal) -> Decision:
        steering, is_settled = self._steering, state.track.is_settled
        place = state.place.real, state.place.imag
        if goal.route.aim(place) is None:
            if is_settled:
                raise TripFailed("No way to the target keeps clear of the edges and the keep-out zones.")
            return self._wait(state, WAITING)
        self._watchdog.note_distance(goal.route.to_go(place), state.model.tag_side / 4)
        self._hindrance = Hindrance.VEHICLE
        if not (wanted := steering.steer(state, goal)):
            is_near = abs(state.place - complex(*goal.route.target)) < goal.tolerance + 2 * state.sigmas[0]
            return self._wait(state, CHECKING if is_near else WAITING)
        safe = self._filtered(state, wanted)
        if (
            is_settled
            and self._can_cut
            and not (safe and safe.duration_s >= min(wanted.duration_s, _USEFUL_S))
        ):
            self._hindrance = Hindrance.ROOM
            safe = next(
                filter(None, (self._filtered(state, plan) for plan in steering.make_room(state, safe))), safe
            )
        if safe:
            return self._start(state.now, safe)
        link = state.link
        if not isinstance(wanted.move, Drive) and link.dependable_for_s(state.now) < 1 + link.lateness_s:
            self._hindrance = Hindrance.LINK
        return self._wait(state, UNSTEADY if self._hindrance is Hindrance.LINK else WAITING)

    def _filtered(self, state: PlanningState, plan: Plan) -> Plan | None:
        if isinstance(plan.move, Drive):
            hold_s = self._period_s + state.link.lateness_s + _REVIEW_S / 2
            wanted_s = min(plan.duration_s, hold_s)
            plan = plan._replace(
                move=replace(plan.move, duration_ms=LONGEST_DRIVE_MS), is_open=wanted_s == hold_s
            )
        else:
            wanted_s = plan.duration_s
        duration_s = allowed_s(state, plan.move, wanted_s)
        if not self._can_cut:
            return plan if duration_s >= plan.move.duration_s else None
        # Rather than start a small part of a step, it waits to know more.
        least_s = _SHORTEST_S if state.track.is_settled else max(_SHORTEST_S, min(wanted_s, 1.0) / 5)
        return plan._replace(duration_s=duration_s) if duration_s >= min(least_s, wanted_s) else None

    @property
    def _period_s(self) -> float:
        return max(_REVIEW_S, 2 * self._commands.link.one_way_s)

    def _start(self, now: float, plan: Plan) -> Decision:
        if isinstance(plan.move, Drive):
            duration_ms = min(max(round(1000 * plan.duration_s), 1), LONGEST_DRIVE_MS)
            plan = plan._replace(move=replace(plan.move, duration_ms=duration_ms))
            self._review_at = now + (_REVIEW_S if plan.is_open else max(plan.duration_s, _REVIEW_S))
        else:
            self._review_at = now + 2 * _STEP_REVIEW_S
        self._plan = plan
        return Decision(plan.doing, plan.move)

    def _wait(self, state: PlanningState, doing: str) -> Decision:
        """A halt stops the move under way. At rest it measures a link that has been slow."""
        self._review_at = state.now + _REVIEW_S
        is_measuring = not state.model.can_reverse and state.link.lateness_s > _SLOW_LINK_S
        must_halt = self._can_cut and (self._commands.is_moving or is_measuring)
        return Decision(doing, Halt() if must_halt else None, self._review_at)


def _checked(verdict: Arrival | Verdict) -> Decision:
    return Decision("Arrived", arrival=verdict) if isinstance(verdict, Arrival) else Decision(CHECKING)
