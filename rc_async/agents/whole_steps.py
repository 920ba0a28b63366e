"""Steering a vehicle whose steps cannot be cut short: only along a way that is safe to its end."""

import math

import numpy as np

from hal.contracts.vehicle import FORWARD_S, Step
from rc_async.agents.planning import Plan, PlanningState
from rc_async.agents.safety import allowed_s
from rc_async.agents.step_figures import StepFigures
from rc_async.errors import TripFailed
from rc_async.motion.model import POSE
from rc_async.policy.contract import Policy
from rc_async.references.contract import Goal, Parking, Reference

_NO_WAY = (
    "No safe way to the target is made of whole steps, and this firmware cannot be stopped mid-move."
    " The kalman agent, which has no safety filter, would try."
)
_MOST_STEPS = 60
_BEAM = 250
_STEP_SHARES = np.array([0.35, 0.7, 1.0, 1.35, 1.7])
"""Points checked along each step, which may be much longer than usual."""
_SIDE_MARGINS = np.array([0.2, 0.35, 0.5, 0.5, 0.5])
_WIDTHS = {1.5: 0, 0.7: 2, 0.1: 8}
"""Margins for error, and how many more steps a way with so little of them counts for."""
_LOOKING_STEPS = 3.5


class WholeStepSteering:
    heading_tolerance_rad = math.pi

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def steer(self, state: PlanningState, reference: Reference) -> Plan | None:
        goal, figures, is_settled = reference.goal, StepFigures(state), state.track.is_settled
        assert goal and isinstance(reference, Parking)
        state.most_heading_sigma = math.inf  # Whole turns are all that it has.
        if (state.rivals or abs(state.place - goal.place) < _LOOKING_STEPS * figures.step) and not is_settled:
            return None
        ranked = figures.ranked(self._policy, goal.aim(state.place) or goal.place)
        safe = [step for step in ranked if allowed_s(state, step, math.inf) == math.inf]
        choice, least_cost = None, _MOST_STEPS
        for width, penalty in _WIDTHS.items() if ranked[0] in safe or is_settled else ():
            if way := _shortest_way(state, goal, ranked, safe, width, least_cost - penalty):
                choice, least_cost = way[0], way[1] + penalty
        if not choice and is_settled:
            raise TripFailed(_NO_WAY)
        return Plan(choice) if choice else None

    def make_room(self, state: PlanningState, shortened: Plan | None) -> list[Plan]:
        return []


def _shortest_way(
    state: PlanningState, goal: Goal, steps: list[Step], safe: list[Step], width: float, most_steps: int
) -> tuple[Step, int] | None:
    """Its first step and its length, by a beam search. Among equals, the policy's order decides."""
    arena, (target_x, target_y) = state.arena, goal.route.target
    figures = StepFigures(state)
    length, pull = figures.speed * FORWARD_S, figures.pull * FORWARD_S
    turns = np.array([figures.turn_of(step) for step in steps])
    x, y, heading = (np.array([value]) for value in state.mean[POSE])
    first, visited = np.array([0]), np.array([], int)
    for depth in range(most_steps):
        heading = (heading[:, None] + turns + pull / 2).ravel()
        x, y, first = x.repeat(3), y.repeat(3), first.repeat(3) if depth else np.arange(3)
        dx, dy = length * np.cos(heading), length * np.sin(heading)
        if depth:
            along_x, along_y = (
                x[:, None] + dx[:, None] * _STEP_SHARES,
                y[:, None] + dy[:, None] * _STEP_SHARES,
            )
            clearance = arena.clearance(along_x.ravel(), along_y.ravel()).reshape(along_x.shape)
            is_clear = (clearance > _SIDE_MARGINS * width * length).all(axis=1)
        else:
            is_clear = np.array([step in safe for step in steps])
        x, y, heading, first = (values[is_clear] for values in (x + dx, y + dy, heading + pull / 2, first))
        misses = np.hypot(x - target_x, y - target_y)
        # The steps are too uneven to plan a long way to the pixel, and a near miss costs only that way.
        slack = length * min(0.1 * max(depth - 2, 0), 0.4)
        if (arrives := misses < max(0.9 * goal.tolerance, 0.6 * goal.tolerance + slack)).any():
            return steps[first[misses.argmin() if depth < 3 else arrives.argmax()]], depth
        cell = 0.3 * length
        keys = ((x // cell) * 4096 + y // cell).astype(int) * 32 + (heading % math.tau // 0.25).astype(int)
        fresh = np.sort(np.unique(keys, return_index=True)[1])
        fresh = fresh[~np.isin(keys[fresh], visited)]
        kept = np.sort(fresh[np.argsort(misses[fresh])[:_BEAM]])
        if not len(kept):
            return None
        x, y, heading, first, visited = (
            x[kept],
            y[kept],
            heading[kept],
            first[kept],
            np.append(visited, keys[kept]),
        )
    return None
