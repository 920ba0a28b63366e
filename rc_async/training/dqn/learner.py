"""Deep Q-learning on fleets of simulated vehicles, with replay and a target network."""

import copy
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch

from rc_async.policy.contract import ACTIONS
from rc_async.policy.encoding import ENCODINGS
from rc_async.training.dqn.network import best_actions, build_network, observe, unmirror
from rc_async.training.dqn.objectives import Objective, ThesisRewards, WastedSteps
from rc_async.training.dqn.recipe import Recipe, Task
from rc_async.training.dqn.replay import Replay
from sims.envs.fleet import Fleet

WARM_UP_STEPS = 20_000


@dataclass
class Tally:
    steps: int = 0
    episodes: int = 0
    reward: float = 0.0
    """The thesis's, whatever the objective, so that curves compare."""


class Learner:
    """`policy` is the target network: an average of the recent weights drives better than the newest."""

    def __init__(self, recipe: Recipe, saved: dict[str, Any] | None = None) -> None:
        self.recipe = recipe
        self.tally = Tally(**saved["tally"]) if saved else Tally()
        self._rng = np.random.default_rng([recipe.seed, self.tally.steps])
        torch.manual_seed(int(self._rng.integers(2**63)))
        self._encoding = ENCODINGS[recipe.inputs]
        self._objective: Objective = (
            ThesisRewards() if recipe.objective == "thesis" else WastedSteps(self._rng)
        )
        self._fleets = [Fleet(task.course, task.vehicles, self._rng) for task in recipe.tasks]
        self._replay = Replay(recipe.memory)
        self._network = build_network(recipe.cells)
        self.policy = copy.deepcopy(self._network).eval()
        self._weights, self._target_weights = list(self._network.parameters()), list(self.policy.parameters())
        self._optimiser = torch.optim.Adam(self._weights, betas=(0.9, recipe.adam_beta2), fused=True)
        if saved:
            self._resume(saved)

    def saved(self) -> dict[str, Any]:
        parts = {name: part.state_dict() for name, part in self._parts().items()}
        return {"tally": asdict(self.tally), **parts}

    def _parts(self) -> dict[str, Any]:
        return {"network": self._network, "policy": self.policy, "optimiser": self._optimiser}

    def _resume(self, saved: dict[str, Any]) -> None:
        """The replay memory is not saved, for it is quickly driven again."""
        for name, part in self._parts().items():
            part.load_state_dict(saved[name])
        while len(self._replay) < min(self.recipe.memory, saved["tally"]["steps"]):
            self._drive_all()
            self.tally = Tally(**saved["tally"])

    def advance(self) -> None:
        """One step of every vehicle, and the updates that are then due."""
        recipe, steps_before = self.recipe, self.tally.steps
        self._drive_all()
        if self.tally.episodes < recipe.random_episodes:
            return
        schedule = min(1, self.tally.steps / WARM_UP_STEPS) * (1 - steps_before / recipe.steps)
        self._optimiser.param_groups[0]["lr"] = recipe.learning_rate * (schedule if recipe.anneal else 1)
        for _ in range(steps_before // recipe.steps_per_update, self.tally.steps // recipe.steps_per_update):
            self._update()

    def _drive_all(self) -> None:
        for task, fleet in zip(self.recipe.tasks, self._fleets, strict=True):
            self._drive(task, fleet)

    def _drive(self, task: Task, fleet: Fleet) -> None:
        before, mirrored = observe(fleet.state, self._encoding)
        explores = self._rng.random(fleet.size) < self.recipe.epsilon(self.tally.episodes)
        at_random = self._rng.integers(len(ACTIONS), size=fleet.size)
        taken = np.where(explores, at_random, best_actions(self.policy, before))
        learned = self._objective.actions_to_learn(taken)
        moves = fleet.try_moves(unmirror(learned, mirrored))
        after, _ = observe(moves.after, self._encoding)
        reward, goes_on = self._objective.payoff(task, fleet, moves, before, after)
        self._replay.add(before, learned.T.copy(), reward.T, goes_on.T, after.swapaxes(0, 1))

        outcome = fleet.step(unmirror(taken, mirrored))
        cut_short = self._rng.random(fleet.size) < self.recipe.restart_chance
        fleet.restart(cut_short)
        self.tally.steps += fleet.size
        self.tally.episodes += int((outcome.left_field | outcome.stalled | cut_short).sum())
        self.tally.reward += float(outcome.moves.thesis_reward.sum())

    def _update(self) -> None:
        before, actions, reward, goes_on, after = self._replay.sample(self.recipe.batch_size)
        output = self._network(before).gather(1, actions)
        with torch.no_grad():
            next_value = self._objective.value(self.policy(after.flatten(0, 1)).amax(1)).view_as(reward)
            wanted = reward.addcmul_(goes_on, next_value, value=self.recipe.discount)
            gradient = self._objective.loss_gradient(output, wanted) / len(before)
        self._optimiser.zero_grad()
        output.backward(gradient)
        self._optimiser.step()
        with torch.no_grad():
            for target, trained in zip(self._target_weights, self._weights, strict=True):
                target.lerp_(trained, self.recipe.target_rate)
