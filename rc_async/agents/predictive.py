"""The predictive agent: it finds the vehicle, learns its turn, steers it, and sees that it has arrived."""

import math
from collections.abc import Callable

from hal.contracts.vehicle import Abilities, Drive, Halt, Move, Stage
from rc_async.agents.arrival import has_arrived
from rc_async.agents.contract import CALIBRATING, LOOKING, TURNING, UNSTEADY, WAITING, Decision
from rc_async.agents.cruising import Cruiser
from rc_async.agents.link_watch import LinkWatch
from rc_async.agents.outlook import Outlook, Plan
from rc_async.agents.patience import Patience
from rc_async.agents.probing import Prober
from rc_async.agents.stepping import Stepper
from rc_async.agents.whole_steps import WholeStepper
from rc_async.errors import TripFailed
from rc_async.estimation.contract import BLIND_AFTER_S
from rc_async.estimation.predictive import PredictiveEstimator
from rc_async.estimation.track import Track
from rc_async.geometry.route import Route
from rc_async.policy.contract import Policy

_REVIEW_S = 0.15
_SOON_S = 0.002
_FORESIGHT_S = 0.03
_NEAR_AN_EDGE_S = 0.7
"""Of driving."""


class PredictiveAgent:
    def __init__(
        self, estimator: PredictiveEstimator, policy: Policy, abilities: Abilities, scale: float
    ) -> None:
        self.tolerance_px = 3.0 if abilities.timed else 20.0
        self._estimator = estimator
        self._timeline = estimator.timeline
        self._can_cut = abilities.can_cut
        self._prober = Prober(estimator, abilities, scale)
        self._steering: Cruiser | Stepper | WholeStepper = (
            Cruiser() if abilities.timed else Stepper(policy) if abilities.can_cut else WholeStepper(policy)
        )
        self._plan: Plan | None = None
        self._planned_for: Track | None = None
        self._foreseen: tuple[Outlook, Plan | None] | None = None
        self._review_at = -math.inf
        self._waiting_for = WAITING
        self._link_watch = LinkWatch(self._timeline)
        self._route: Route | None = None
        self._patience = Patience(estimator)

    def decide(self, now: float, route: Route, tolerance: float) -> Decision:
        self._link_watch.note_wait()
        decision = self._decide(now, route, tolerance)
        self._link_watch.note_decision(now, decision)
        return decision

    def _decide(self, now: float, route: Route, tolerance: float) -> Decision:
        if route is not self._route:
            self._route, self._review_at = route, -math.inf
            self._patience.start_trip(now)
        self._patience.check(now)
        track, last = self._estimator.track, self._timeline.last
        if last.awaited and not last.is_move:
            return Decision(self._waiting_for)
        is_blind = bool(track and now - track.fused_at > BLIND_AFTER_S)
        if last.awaited:
            if is_blind or (self._planned_for and track is not self._planned_for):
                return Decision(LOOKING, Halt() if self._can_cut else None)
            # To cut a drive before its answer would leave it in doubt whether it ran.
            is_unanswered = isinstance(last.command, Drive) and last.stage is Stage.SENT
            if track and track.trust.shaken_at > last.sent_at and self._can_cut and not is_unanswered:
                return Decision(WAITING, Halt())
            if decision := self._follow_plan(now, route, tolerance):
                return decision
        if not track and not last.awaited and self._can_cut and self._timeline.link.needs_measuring:
            return Decision(CALIBRATING, Halt())
        if not track:
            plan = self._prober.plan(route.arena)
            return self._start_safely(now, plan, lambda _: self._prober.safe_for_s(route.arena), CALIBRATING)
        if is_blind:
            return Decision(LOOKING)
        if decision := self._take_foreseen(now, route, track):
            return decision
        if now < self._review_at and not last.awaited:
            return Decision(self._waiting_for, review_at=self._review_at)
        outlook = self._outlook(now, track, route, tolerance)
        decision = self._steer(outlook, track)
        is_idle = not (decision.command or decision.has_arrived) and isinstance(self._steering, Stepper)
        if is_idle and route.arena.clearance_at(outlook.position) < _NEAR_AN_EDGE_S * outlook.speed:
            return self._test_link(now, decision.doing)  # The next cut may have no time to spare.
        return decision

    def _test_link(self, now: float, doing: str) -> Decision:
        decision = self._link_watch.test(now, doing)
        self._review_at, self._waiting_for = decision.review_at, doing
        return decision

    def _outlook(self, now: float, track: Track, route: Route, tolerance: float) -> Outlook:
        return Outlook(now, self._timeline, track, route, tolerance, can_cut=self._can_cut)

    def _follow_plan(self, now: float, route: Route, tolerance: float) -> Decision | None:
        """None once the move under way is to be cut or replaced."""
        plan, last, track = self._plan, self._timeline.last, self._estimator.track
        assert plan
        if isinstance(plan.move, Drive):
            if last.stage is not Stage.STARTED:
                return Decision(plan.doing)
        elif plan.is_open and track and now >= self._review_at:
            outlook = self._outlook(now, track, route, tolerance)
            if isinstance(self._steering, Stepper) and outlook.belief.gait[0]:
                plan = self._plan = plan._replace(replace_after_s=self._steering.cut_after_s(outlook))
            self._review_at = now + _REVIEW_S
        if plan.replace_after_s >= plan.move.duration_s:
            return Decision(plan.doing, review_at=self._foresee(now, route, tolerance))
        replace_at = last.sent_at + plan.replace_after_s
        return Decision(plan.doing, review_at=replace_at) if now < replace_at - _SOON_S else None

    def _foresee(self, now: float, route: Route, tolerance: float) -> float:
        """Choose the next step just before this one ends, so that it can follow the ack at once.

        Gives the time to do so, if that is still to come.
        """
        track, last = self._estimator.track, self._timeline.last
        if self._foreseen or not (isinstance(self._steering, Stepper) and track and track.knows_spin):
            return math.inf
        if now < last.end - _FORESIGHT_S:
            return last.end - _FORESIGHT_S
        outlook = self._outlook(last.end + self._timeline.link.one_way_s, track, route, tolerance)
        self._foreseen = (outlook, self._steering.foresee(outlook) if outlook.has_way else None)
        return math.inf

    def _take_foreseen(self, now: float, route: Route, track: Track) -> Decision | None:
        (outlook, plan), self._foreseen = self._foreseen or (None, None), None
        last = self._timeline.last
        went_well = last.is_move and last.stage is Stage.ENDED and track is self._planned_for
        if not (outlook and plan and went_well and outlook.route is route and now < outlook.now + _REVIEW_S):
            return None
        self._patience.note_move(route, outlook.position)
        return self._start(plan, WAITING)

    def _steer(self, outlook: Outlook, track: Track) -> Decision:
        last_move = self._timeline.last_move
        self._review_at = outlook.now + _REVIEW_S
        surprised_at = max(self._timeline.mishap_at, track.trust.shaken_at)
        if last_move and surprised_at > last_move.sent_at and not outlook.is_settled:
            return self._start(None, WAITING)
        distance = math.dist(outlook.position, outlook.route.target)
        if outlook.is_settled:
            verdict = has_arrived(track, outlook.route.target, outlook.tolerance)
            if verdict is not False:
                self._review_at = -math.inf
                return Decision("Arrived" if verdict else "Checking the arrival", has_arrived=bool(verdict))
        if not outlook.has_way:
            if outlook.is_settled:
                raise TripFailed("No way to the target keeps clear of the edges and the keep-out zones.")
            return self._start(None, WAITING)
        if not track.knows_spin:
            plan = self._steering.learn_turn(outlook, has_turned=len(outlook.beliefs) > 1)
            plan = plan and plan._replace(doing=CALIBRATING)
            return self._start_safely(outlook.now, plan, outlook.safe_for_s, CALIBRATING)
        if distance < outlook.tolerance + outlook.spread_px and self._may_have_arrived(outlook):
            return self._start(None, "Checking the arrival")
        decision = self._start_safely(
            outlook.now, self._steering.choose(outlook), outlook.safe_for_s, WAITING
        )
        if isinstance(decision.command, Move):
            self._patience.note_move(outlook.route, outlook.position)
        return decision

    def _start_safely(
        self, now: float, plan: Plan | None, safe_for_s: Callable[[Move], float], doing_otherwise: str
    ) -> Decision:
        """On an unsteady link, a step that has to be cut is shortened, or waits."""
        if plan and isinstance(self._steering, Stepper) and not self._timeline.link.steadiness.is_steady:
            plan = self._link_watch.stoppable(now, plan, safe_for_s(plan.move))
            if not plan:
                return self._test_link(now, UNSTEADY)
        return self._start(plan, doing_otherwise)

    def _may_have_arrived(self, outlook: Outlook) -> bool:
        if outlook.is_settled or isinstance(self._steering, Cruiser):
            return False
        ahead, aside = outlook.aim_from_tag()
        if self._plan and self._plan.doing == TURNING:
            # Each turn creeps forward a little, so turning to a point this near can go on for ever.
            return ahead < abs(aside) and math.hypot(ahead, aside) < 0.8 * outlook.tolerance
        was_cut = self._timeline.last.awaited or not self._timeline.last.is_move
        return was_cut or ahead < max(3.0, abs(aside))

    def _start(self, plan: Plan | None, doing_otherwise: str) -> Decision:
        if plan:
            self._plan, self._planned_for, self._foreseen = plan, self._estimator.track, None
            self._review_at = -math.inf
            return Decision(plan.doing, plan.move)
        last, self._waiting_for = self._timeline.last, doing_otherwise
        if last.awaited and isinstance(last.command, Drive):
            assert self._plan
            self._plan = self._plan._replace(replace_after_s=self._plan.replace_after_s + _REVIEW_S)
            return Decision(self._plan.doing)
        return Decision(
            doing_otherwise,
            Halt() if last.awaited else None,
            self._review_at if self._estimator.track else math.inf,
        )
