"""What the network's three outputs come to mean: the rewards, and the loss that fits them."""

from typing import NamedTuple, Protocol

import numpy as np
import torch

from rc_async.policy.contract import ACTIONS
from rc_async.policy.encoding import NO_TARGET, TARGET_INPUTS
from rc_async.training.dqn.recipe import Task
from sims.envs.fleet import Actions, Fleet, Floats, Moves


class Payoff(NamedTuple):
    """A row for each action tried, and a column for each vehicle."""

    reward: Floats
    goes_on: Floats
    """The chance that the next state's value counts."""


class Objective(Protocol):
    def actions_to_learn(self, taken: Actions) -> Actions: ...

    def payoff(self, task: Task, fleet: Fleet, moves: Moves, before: Floats, after: Floats) -> Payoff:
        """May change the inputs `before` and `after`."""

    def value(self, output: torch.Tensor) -> torch.Tensor:
        """The discounted reward that an output stands for."""

    def loss_gradient(self, output: torch.Tensor, wanted_value: torch.Tensor) -> torch.Tensor: ...


class ThesisRewards:
    """100 for a target, -1 towards it and -2 otherwise, fitted by mean squared error."""

    def actions_to_learn(self, taken: Actions) -> Actions:
        return taken[None]

    def payoff(self, task: Task, fleet: Fleet, moves: Moves, before: Floats, after: Floats) -> Payoff:
        return Payoff(moves.thesis_reward, (moves.clearance_px >= 0).astype(np.float32))

    def value(self, output: torch.Tensor) -> torch.Tensor:
        return output

    def loss_gradient(self, output: torch.Tensor, wanted_value: torch.Tensor) -> torch.Tensor:
        return 2 * (output - wanted_value)


class WastedSteps:
    """A move costs the part of its length that brings the target no nearer, and an exit costs much more.

    That is the time to the target less the straight-line time, so it stays small at any range. After an
    arrival only exits cost. An output is -ln(1 + cost to come): fine near zero, yet with room for disaster.
    """

    TURN_STEPS = 0.1
    """L and R take 0.1 s more than F's second."""
    MAX_COST = 225.0
    TWEEDIE_POWER = 1.75
    """Its deviance fits the mean, as squared error does, but weighs each error against the value's size."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def actions_to_learn(self, taken: Actions) -> Actions:
        """All three, with the same luck, so that chance cancels out of the differences between them."""
        return np.broadcast_to(np.arange(len(ACTIONS))[:, None], (len(ACTIONS), len(taken)))

    def payoff(self, task: Task, fleet: Fleet, moves: Moves, before: Floats, after: Floats) -> Payoff:
        step_px = fleet.state.step_px
        wasted = (moves.length_px - moves.progress_px) / step_px
        wasted[1:] += self.TURN_STEPS
        if task.course.field is None:
            return Payoff(-wasted, (~moves.arrived).astype(np.float32))
        # The value of having no target is needed just after arrivals, so that is mostly where it is learned.
        aimless = self._rng.random(fleet.size) < np.where(fleet.steps_on_leg < 3, 0.4, 0.03)
        before[aimless, TARGET_INPUTS] = after[aimless | moves.arrived, TARGET_INPUTS] = NO_TARGET
        wasted[:, aimless] = 0
        clearance = moves.clearance_px / step_px
        exit_chance = np.clip(1 - clearance / task.margin_steps, 0, 1) ** 2
        # Deeper is worse, so that a vehicle which is already out turns back.
        exit_cost = task.exit_cost_steps * (1 + np.clip(-clearance, 0, 1) / 2)
        return Payoff(-(1 - exit_chance) * wasted - exit_chance * exit_cost, 1 - exit_chance)

    def value(self, output: torch.Tensor) -> torch.Tensor:
        return (1 - output.neg().exp()).clamp_(-self.MAX_COST, 0)

    def loss_gradient(self, output: torch.Tensor, wanted_value: torch.Tensor) -> torch.Tensor:
        mean = output.neg().clamp_(max=7).exp_()
        return (1 - wanted_value - mean) * mean ** (1 - self.TWEEDIE_POWER)
