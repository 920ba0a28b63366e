"""The predictive agent: a state machine around a controller and the safety filter."""

import enum
import math
from dataclasses import replace

from hal.contracts.vehicle import LONGEST_DRIVE_MS, Abilities, Drive, Halt, Stage
from rc_async.agents.arrival import Verdict, judge_arrival, judge_heading
from rc_async.agents.contract import CALIBRATING, CHECKING, LOOKING, UNSTEADY, WAITING, Arrival, Decision
from rc_async.agents.planning import Plan, PlanningState, Steering
from rc_async.agents.probing import plan_probe
from rc_async.agents.safety import allowed_s
from rc_async.agents.watchdog import Hindrance, ProgressWatchdog
from rc_async.errors import TripFailed
from rc_async.estimation.health import TrackHealth
from rc_async.estimation.predictive import PredictiveEstimator
from rc_async.estimation.track import Track
from rc_async.references.contract import Reference, Velocity

_REVIEW_S, _STEP_REVIEW_S = 0.1, 0.2
_SHORTEST_S, _USEFUL_S, _SOON_S = 0.012, 0.05, 0.002
_SLOW_LINK_S = 0.1
"""A link that may be later than this is measured while a step vehicle waits."""
_CIRCLING_S = 4.0
"""A vehicle whose steps cannot be cut corrects a miss by coming round again."""
_AT_THE_LIMIT = "Held back by the safety filter"


class Mode(enum.Enum):
    FIND = enum.auto()
    """There is no track: wait for the vehicle to be seen at rest, and probe."""
    IDENTIFY = enum.auto()
    """Drive in small turns, safely for every rival track, until one is left."""
    DRIVE = enum.auto()
    VERIFY = enum.auto()
    """Every move has been seen: judge whether it has arrived."""
    RECOVER = enum.auto()
    """The track is doubtful: stand until the picture has caught up."""


class PredictiveAgent:
    def __init__(self, estimator: PredictiveEstimator, steering: Steering, abilities: Abilities) -> None:
        self.tolerance_px = 3.0 if abilities.timed else 20.0
        self.mode = Mode.FIND
        self.interventions = 0
        """How many of the controller's commands the safety filter has shortened or refused."""
        self._estimator, self._commands, self._steering = estimator, estimator.commands, steering
        self._can_cut = abilities.can_cut
        self._reference: Reference | None = None
        self._watchdog = ProgressWatchdog(0.0)
        self._missed_headings: set[float] = set()
        self._plan: Plan | None = None
        """The move under way, with the duration that the safety filter allowed."""
        self._doing, self._review_at = WAITING, -math.inf

    def decide(self, now: float, reference: Reference) -> Decision:
        if reference is not self._reference:
            self._reference, self._watchdog, self._review_at = reference, ProgressWatchdog(now), -math.inf
            self._missed_headings.clear()
        if self._commands.link.dependable_for_s(now) < math.inf:
            self._watchdog.hindrance = Hindrance.LINK
        self._watchdog.check(now, (self._estimator.delay_s or 0.0) + _CIRCLING_S * (not self._can_cut))
        previous, self.mode = self.mode, self._next_mode(now)
        decision = self._decide(now, reference, previous)
        self._doing = decision.doing
        return decision

    def _next_mode(self, now: float) -> Mode:
        if not (track := self._estimator.track):
            return Mode.FIND
        if track.monitor.health(now) is not TrackHealth.GOOD:
            return Mode.RECOVER
        if track.is_settled:
            return Mode.VERIFY
        return Mode.DRIVE if len(self._estimator.tracks) == 1 else Mode.IDENTIFY

    def _decide(self, now: float, reference: Reference, previous: Mode) -> Decision:
        commands, track = self._commands, self._estimator.track
        if commands.last.awaited and not commands.is_moving:
            return Decision(self._doing)
        if self.mode is Mode.RECOVER or (self.mode is Mode.FIND and previous is not Mode.FIND):
            self._watchdog.hindrance = Hindrance.PICTURE
            return Decision(LOOKING, Halt() if commands.is_moving and self._can_cut else None)
        if commands.is_moving and (decision := self._let_run(now, reference)):
            return decision
        if not track:
            return self._find(now, reference)
        if self._is_coasting_from_probe(track):
            return Decision(self._doing)
        if self.mode is Mode.VERIFY and (decision := self._verify(now, track, reference)):
            return decision
        if now < self._review_at and self.mode is previous and not commands.is_moving:
            return Decision(self._doing, review_at=self._review_at)
        return self._drive(self._state(now, reference), reference)

    def _is_coasting_from_probe(self, track: Track) -> bool:
        """How far wheels coast is not known until the probe has been seen to its end."""
        probe = self._estimator.initialiser.probe
        is_last = probe is not None and probe is self._commands.last_move
        return is_last and self._estimator.model.can_reverse and not track.is_settled

    def _state(self, now: float, reference: Reference) -> PlanningState:
        return PlanningState(now, self._estimator.tracks, self._commands, reference.arena)

    def _find(self, now: float, reference: Reference) -> Decision:
        estimator, resting = self._estimator, self._estimator.initialiser.resting
        self._watchdog.hindrance = Hindrance.PICTURE if estimator.losses else Hindrance.VEHICLE
        goal = reference.goal
        if len(resting) == 1 and goal and reference.ends_at_goal and goal.heading_rad is None:
            verdict = judge_arrival(
                estimator.noise.rest(resting[0]), len(resting[0]), goal, estimator.model.tag_side
            )
            if verdict is not Verdict.MISSED:
                return _checked(verdict)
        doing = LOOKING if estimator.losses else CALIBRATING
        if plan := plan_probe(estimator, resting, reference.arena, now, can_cut=self._can_cut):
            return self._start(now, plan._replace(doing=doing))
        return Decision(doing, Halt() if self._commands.is_moving else None)

    def _verify(self, now: float, track: Track, reference: Reference) -> Decision | None:
        """None if it must drive on."""
        if not ((goal := reference.goal) and reference.ends_at_goal):
            return None
        verdict = judge_arrival(track.rest(), len(track.at_rest), goal, self._estimator.model.tag_side)
        if verdict is Verdict.MISSED:
            return None
        if goal.heading_rad is not None:
            facing = judge_heading(
                self._state(now, reference),
                goal.heading_rad,
                self._steering.heading_tolerance_rad,
                len(self._missed_headings),
            )
            if facing is Verdict.MISSED:
                self._missed_headings.add(self._commands.still_since)
                return None
            verdict = facing or verdict
        return _checked(verdict)

    def _let_run(self, now: float, reference: Reference) -> Decision | None:
        """None once the move under way is to be cut or replaced."""
        plan, last, track = self._plan, self._commands.last, self._estimator.track
        if not plan or last.command != plan.move:
            return Decision(self._doing)
        if isinstance(plan.move, Drive):
            # To replace it before its answer would leave it in doubt whether it ran.
            is_due = track and last.stage is Stage.STARTED and now >= self._review_at - _SOON_S
            return None if is_due else Decision(plan.doing, review_at=self._review_at)
        elapsed_s = now - last.sent_at
        is_open = (
            track and self._can_cut and plan.aim is not None and elapsed_s < plan.move.duration_s - _SOON_S
        )
        if is_open and plan.aim is not None and now >= self._review_at:
            state, self._review_at = self._state(now, reference), now + _STEP_REVIEW_S
            remaining_s = allowed_s(state, plan.move, state.time_to_reach_s(plan.aim), elapsed_s)
            plan = self._plan = plan._replace(duration_s=elapsed_s + remaining_s)
        cut_at = last.sent_at + plan.duration_s if plan.duration_s < plan.move.duration_s else math.inf
        if now >= cut_at - _SOON_S:
            return None
        return Decision(plan.doing, review_at=min(cut_at, self._review_at) if is_open else cut_at)

    def _drive(self, state: PlanningState, reference: Reference) -> Decision:
        is_settled, is_by_hand = state.track.is_settled, isinstance(reference, Velocity)
        reference.update(state.time, state.place)
        goal = reference.goal
        if goal and goal.aim(state.place) is None:
            if is_settled and not is_by_hand and reference.to_go(state.place) is not None:
                raise TripFailed("No way to the target keeps clear of the edges and the keep-out zones.")
            return self._wait(state, WAITING)
        self._watchdog.note_distance(reference.to_go(state.place), state.model.tag_side / 4)
        self._watchdog.hindrance = Hindrance.VEHICLE
        if is_by_hand:
            state.is_by_hand = True
            state.most_heading_sigma = (
                math.inf
            )  # A spin that was asked for is not broken off to show the heading.
        if not (wanted := self._steering.steer(state, reference)):
            is_near = goal and abs(state.place - goal.place) < goal.tolerance + 2 * state.sigmas[0]
            return self._wait(state, (CHECKING if is_near else WAITING) if state.is_still else self._doing)
        safe = self._filtered(state, wanted)
        if not (safe and safe.duration_s >= min(wanted.duration_s, _USEFUL_S)):
            is_link = not state.model.can_reverse and not _can_cut_in_time(state)
            self._watchdog.hindrance = Hindrance.LINK if is_link else Hindrance.ROOM
            if is_settled and self._can_cut and not (is_by_hand or is_link):
                escapes = (self._filtered(state, plan) for plan in self._steering.make_room(state, safe))
                safe = next(filter(None, escapes), safe)
        if safe:
            return self._start(state.now, safe)
        if self._watchdog.hindrance is Hindrance.LINK:
            return self._wait(state, UNSTEADY)
        return self._wait(state, _AT_THE_LIMIT if is_by_hand else WAITING)

    def _filtered(self, state: PlanningState, plan: Plan) -> Plan | None:
        wanted_s, link = plan.duration_s, state.link
        if isinstance(plan.move, Drive) and not plan.is_whole:
            # It must last until the next command comes, and no longer, in case that never does.
            wanted_s = min(wanted_s, max(_REVIEW_S, 2 * link.one_way_s) + link.lateness_s + _REVIEW_S / 2)
        duration_s = allowed_s(state, plan.move, wanted_s)
        self.interventions += duration_s < min(wanted_s, plan.move.duration_s)
        if not self._can_cut:
            return plan if duration_s >= plan.move.duration_s else None
        # Rather than start a small part of a move, it waits to know more.
        least_s = _SHORTEST_S if state.track.is_settled else max(_SHORTEST_S, min(wanted_s, 1.0) / 5)
        if duration_s < min(least_s, wanted_s):
            return None
        return plan._replace(duration_s=duration_s, is_whole=duration_s >= plan.duration_s)

    def _start(self, now: float, plan: Plan) -> Decision:
        if isinstance(plan.move, Drive):
            duration_ms = min(max(round(1000 * plan.duration_s), 1), LONGEST_DRIVE_MS)
            plan = plan._replace(move=replace(plan.move, duration_ms=duration_ms))
            self._review_at = now + max(plan.duration_s * plan.is_whole, _REVIEW_S)
        else:
            self._review_at = now + _STEP_REVIEW_S
        self._plan = plan
        return Decision(plan.doing, plan.move)

    def _wait(self, state: PlanningState, doing: str) -> Decision:
        """A halt stops the move under way. At rest it times the link, where a step's cut must be prompt."""
        self._review_at, last = (
            state.now + (_REVIEW_S if state.model.can_reverse else _STEP_REVIEW_S),
            self._commands.last,
        )
        is_moving = self._commands.is_moving and last.end > state.time + _SHORTEST_S
        is_critical = state.link.lateness_s > _SLOW_LINK_S or state.room(0.0) < float(state.coefficients[2])
        is_measuring = not state.model.can_reverse and is_critical
        return Decision(
            doing, Halt() if self._can_cut and (is_moving or is_measuring) else None, self._review_at
        )


def _can_cut_in_time(state: PlanningState) -> bool:
    return (
        state.link.lateness_s < _SLOW_LINK_S and state.link.dependable_for_s(state.now) > 2 * _STEP_REVIEW_S
    )


def _checked(verdict: Arrival | Verdict) -> Decision:
    return Decision("Arrived", arrival=verdict) if isinstance(verdict, Arrival) else Decision(CHECKING)
