"""A user's controller, as the predictive agent's steering. Only the safety filter comes after it."""

import math
import reprlib
from collections.abc import Callable, Sequence
from numbers import Real

import numpy as np

from hal.contracts.vision import Sighting
from rc_async.agents.manoeuvres import Manoeuvres
from rc_async.agents.planning import Plan, PlanningState, Steering
from rc_async.agents.step_figures import FORWARD, StepFigures
from rc_async.geometry.estimate import Estimate
from rc_async.geometry.floor import Floor
from rc_async.geometry.plane import Point, wrap
from rc_async.motion.differential import DifferentialModel
from rc_async.motion.model import POSE
from rc_async.motion.sampling import mean
from rc_async.plugins.contract import Observation, OwnController, Pose
from rc_async.plugins.loading import USER_ERRORS, PluginFailed, describe
from rc_async.references.contract import Reference, Setpoint, Velocity
from rc_async.references.path import Path
from rc_async.references.pursuit import Pursuit

_CORNER_TAGS = 0.75
"""A controller may cut a corner, so this near to one counts as round it."""
_FASTEST_TURN_DEG_S = 3600.0
_FOR_TIMED = "For a timed vehicle, give two finite numbers (speed_px_s, turn_deg_s), or None."
_FOR_STEPS = 'For a step vehicle, give "F", "L" or "R", or one with its seconds such as ("F", 0.5), or None.'


class OwnSteering:
    def __init__(
        self,
        own: OwnController,
        name: str,
        built_in: Steering,
        floor: Floor,
        newest: Callable[[], tuple[Sighting, float]],
    ) -> None:
        """`built_in` serves for driving by hand. `newest` gives the newest sighting and the delay."""
        self._own, self._name, self._built_in = own, name, built_in
        self._floor, self._newest = floor, newest
        self.heading_tolerance_rad = built_in.heading_tolerance_rad
        self._joined: tuple[Reference, Sequence[Point]] | None = None

    def steer(self, state: PlanningState, reference: Reference) -> Plan | None:
        if isinstance(reference, Velocity):
            return self._built_in.steer(state, reference)
        state.most_heading_sigma = math.inf  # A turn that was asked for is not broken off.
        observation = self._observation(state, reference)
        try:
            answer = self._own.steer(observation)
        except USER_ERRORS as error:
            raise PluginFailed(f"The agent {self._name} failed. {describe(error, self._name)}") from error
        return None if answer is None else self._plan(answer, state, reference, observation.pose[:2])

    def make_room(self, state: PlanningState, shortened: Plan | None) -> list[Plan]:
        return []

    def _plan(self, answer: object, state: PlanningState, reference: Reference, at: Point) -> Plan | None:
        parts = answer.tolist() if isinstance(answer, np.ndarray) else answer
        model = state.model
        match (parts, math.inf) if isinstance(parts, str) else parts:
            case [Real() as speed, Real() as turn] if isinstance(model, DifferentialModel):
                if math.isfinite(speed) and math.isfinite(turn):
                    if not (speed or turn):
                        return None
                    turn_rate = math.radians(min(max(float(turn), -_FASTEST_TURN_DEG_S), _FASTEST_TURN_DEG_S))
                    moves = Manoeuvres(model, state, reference.top_speed)
                    return moves.at_velocity(self._floor.shortest_length(at, float(speed)), turn_rate)
            case ["F" | "L" | "R" as letter, Real() as seconds] if not isinstance(model, DifferentialModel):
                if float(seconds) > 0:
                    step = FORWARD if letter == "F" else StepFigures(state).turning_step(letter == "R")
                    return Plan(step, float(seconds))
        advice = _FOR_TIMED if isinstance(model, DifferentialModel) else _FOR_STEPS
        raise PluginFailed(f"The agent {self._name} failed. It gave {reprlib.repr(answer)}. {advice}")

    def _observation(self, state: PlanningState, reference: Reference) -> Observation:
        (sighting, delay_s), ensemble, goal = self._newest(), state.track.ensemble, reference.goal
        pose = self._in_image(state.place.real, state.place.imag, state.heading)
        scale, ahead = self._floor.shortest_length(pose[:2], 1.0), self._ahead(state, reference)
        if isinstance(reference, Path) and not goal and not (self._joined and self._joined[0] is reference):
            self._joined = reference, tuple(ahead)
        final_heading = None
        if goal and goal.heading_rad is not None:
            final_heading = self._in_image(goal.place.real, goal.place.imag, goal.heading_rad).heading_rad
        return Observation(
            time_s=state.time,
            pose=pose,
            late_pose=self._in_image(*mean(ensemble.state_at(ensemble.seen_until)[POSE]).tolist()),
            sighting=sighting,
            delay_s=delay_s,
            speed_px_s=state.speed / scale,
            ahead=ahead,
            path=self._joined[1] if self._joined and self._joined[0] is reference else (),
            tolerance_px=goal.tolerance / scale if goal else 0.0,
            final_heading_rad=final_heading,
            takes_steps=not isinstance(state.model, DifferentialModel),
        )

    def _ahead(self, state: PlanningState, reference: Reference) -> list[Point]:
        match reference:
            case Path(goal=None):
                near = _CORNER_TAGS * state.model.tag_side
                while not reference.is_last_curve and reference.curve.length - reference.progress < near:
                    reference.turn_corner()
                way = reference.way(state.place)
            case Pursuit(setpoint=Setpoint(place)):
                way = [(place.real, place.imag)]
            case _:
                assert reference.goal
                here, route = (state.place.real, state.place.imag), reference.goal.route
                way = [point for point in route.path(here) if point != here] or [route.target]
        return [self._floor.to_image(point) for point in way]

    def _in_image(self, x: float, y: float, heading_rad: float) -> Pose:
        shown = self._floor.estimate_to_image(Estimate(x, y, heading_rad))
        return Pose(shown.x, shown.y, wrap(shown.heading_rad or 0.0))
