"""An agent with its estimator and its arena: all that is made anew when the set-up changes."""

from hal.contracts.vehicle import FORWARD_S, TURN_S
from hal.contracts.vision import Sighting
from hal.errors import InputError
from rc_async.agents.continuous import ContinuousSteering
from rc_async.agents.contract import Agent, Decision
from rc_async.agents.planning import Steering
from rc_async.agents.predictive import PredictiveAgent
from rc_async.agents.stepping import StepSteering
from rc_async.agents.thesis import THESIS_STEP_PX, THESIS_TURN_DEG, ThesisAgent
from rc_async.agents.whole_steps import WholeStepSteering
from rc_async.config.calibration import Calibration
from rc_async.config.run import FieldConfig
from rc_async.errors import NoProgress, TripFailed
from rc_async.estimation.contract import LONGEST_DELAY_S
from rc_async.estimation.predictive import PredictiveEstimator
from rc_async.events import Arrived, TrackingStarted
from rc_async.geometry.plane import Point
from rc_async.loop.field import check_target, make_arena
from rc_async.loop.orders import GoTo, Order, OrderTranslator
from rc_async.loop.tracker import Tracker
from rc_async.motion.differential import DifferentialModel
from rc_async.plugins.contract import OwnController
from rc_async.plugins.estimator import GuardedEstimator, SteeringByEstimator
from rc_async.plugins.loading import load_controller, load_estimator
from rc_async.plugins.steering import OwnSteering
from rc_async.policy.contract import Policy
from rc_async.references.contract import Reference


class Pilot:
    """It takes and gives points in image pixels."""

    def __init__(self, start: TrackingStarted, policy: Policy) -> None:
        assert start.first_sighting
        self.start, self.first_sighting = start, start.first_sighting
        spec = start.config.estimator if start.config.is_predictive else None
        self._own_estimator = GuardedEstimator(load_estimator(spec), spec) if spec else None
        self.tracker, self._policy = Tracker(start, self._own_estimator), policy
        self._reference: Reference | None = None
        estimator, known = self.tracker.estimator, self.tracker.known
        self.agent: Agent
        if isinstance(estimator, PredictiveEstimator):
            spec = start.config.own_agent
            self.steer_with(load_controller(spec) if spec else None, spec or "")
        else:
            step_px, turn_deg = THESIS_STEP_PX * max(start.frame_size) / 640, THESIS_TURN_DEG
            if known and not known.power_percent:
                step_px, turn_deg = known.step_px, -known.turn_deg if known.turns_reversed else known.turn_deg
            self.agent = ThesisAgent(estimator, policy, step_px, turn_deg, waits=start.config.agent == "wait")
        self.tolerance_px = start.config.tolerance_px or self.agent.tolerance_px
        self.set_field(start.config.field)

    def steer_with(self, own: OwnController | None, name: str = "") -> None:
        """Make the predictive agent, around a user's controller or ours. What was learnt is kept."""
        estimator, floor, abilities = self.tracker.estimator, self.tracker.floor, self.start.abilities
        assert isinstance(estimator, PredictiveEstimator)
        steering: Steering
        if isinstance(estimator.model, DifferentialModel):
            steering = ContinuousSteering(estimator.model)
        else:
            steering = StepSteering(self._policy) if abilities.can_cut else WholeStepSteering(self._policy)
        if own is not None:
            steering = OwnSteering(own, name, steering, floor, self._newest)
        if self._own_estimator:
            steering = SteeringByEstimator(steering, self._own_estimator, floor)
        self.agent = PredictiveAgent(estimator, steering, abilities)

    def _newest(self) -> tuple[Sighting, float]:
        return self.tracker.newest or self.first_sighting, self.tracker.estimator.delay_s or 0.0

    @property
    def interventions(self) -> int:
        return self.agent.interventions if isinstance(self.agent, PredictiveAgent) else 0

    @property
    def all_seen_at(self) -> float:
        """From then on, the sightings show the vehicle at rest."""
        longest_s = LONGEST_DELAY_S + self.start.config.add_delay_ms / 1000
        return self.tracker.commands.still_since + (self.tracker.estimator.delay_s or longest_s) + 0.4

    def calibration(self) -> Calibration | None:
        """What the predictive agent has learnt so far, once it knows how the vehicle turns."""
        estimator = self.tracker.estimator
        if not (isinstance(estimator, PredictiveEstimator) and (known := estimator.calibration())):
            return None
        delay_ms = max(known.delay_ms - self.start.config.add_delay_ms, 0.0)
        return known.model_copy(update={"delay_ms": delay_ms, "frame_size": self.start.frame_size})

    def set_field(self, field: FieldConfig) -> None:
        tag = self.first_sighting
        self.arena = make_arena(field, self.tracker.floor, self.start.frame_size, tag.size_px, (tag.x, tag.y))
        self._translator = OrderTranslator(
            self.tracker.floor,
            self.arena,
            self.start.frame_size,
            self.tolerance_px,
            self.start.config.speed_px_s,
        )
        if self._reference:
            self._reference.set_arena(self.arena)

    def check_target(self, target: Point) -> None:
        check_target(target, self.arena, self.tracker.floor, self.start.frame_size)

    def check_order(self, order: Order) -> None:
        is_plain = isinstance(order, GoTo) and order.heading_rad is None
        if not is_plain and isinstance(self.agent, ThesisAgent):
            raise InputError(
                "The thesis's agents can only drive to a place. Use the predictive agent for this."
            )
        if not is_plain and not self.start.abilities.can_cut:
            raise InputError("Firmware that cannot be stopped mid-move can only drive to a place.")
        self._translator.reference_for(order)

    def end_trip(self) -> None:
        self._reference = None

    def decide(self, now: float, order: Order) -> tuple[Decision, Arrived | None]:
        self._reference = reference = self._reference or self._translator.reference_for(order)
        self._translator.update(reference, order)
        decision = self._decide(now, reference)
        if not ((arrival := decision.arrival) and reference.goal and order.target):
            return decision, None
        shown_px = self.tolerance_px * (arrival.tolerance / reference.goal.tolerance)
        return decision, Arrived(now, order.target, self.tracker.floor.to_image(arrival.place), shown_px)

    def _decide(self, now: float, reference: Reference) -> Decision:
        if self._own_estimator:
            self._own_estimator.check()
        try:
            return self.agent.decide(now, reference)
        except NoProgress as failure:
            config = self.start.config
            if plugins := " and ".join(filter(None, (config.own_agent, config.estimator))):
                raise TripFailed(f"{failure} It was steered by {plugins}, so look there first.") from None
            raise

    def planned_path(self, now: float) -> list[Point]:
        estimate = self.tracker.estimator.estimate(now)
        way = self._reference.way(complex(*estimate[:2])) if self._reference and estimate else []
        return [self.tracker.floor.to_image(point) for point in way]

    def top_velocity(self) -> tuple[float, float] | None:
        """A brisk speed in px/s and rate of turn in degrees a second, once they have been learnt."""
        known = self.calibration()
        return (known.step_px / FORWARD_S, known.turn_deg / TURN_S) if known else None
