"""PPO, by stable-baselines3, with the actor and critic of the paper's section 3.3.2."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv
from torch import Tensor, nn

from hal.contracts.viewpoint import Action
from hal.files.atomic_file import replacing
from rc_async.viewpoint.progress import tracked
from rc_async.viewpoint.training.recipe import Recipe
from rc_async.viewpoint.view_forecast import BEST_MERIT, MERITS

_ENVIRONMENTS = 32
_FIRST_CONFIDENCE = 10


def train_actor(
    make_env: Callable[[], gymnasium.Env[Any, Any]],
    extractor: nn.Module | None,
    recipe: Recipe,
    checkpoint: Path,
) -> tuple[nn.Module, list[float]]:
    """Gives the actor, and for each rollout the mean score at which its episodes ended.

    An `extractor` is trained too, in place. Without one, the observations are the features.
    """
    ppo = _build(make_env, extractor, recipe)
    policy, curve = ppo.policy, []
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=ppo.device, weights_only=True)
        policy.load_state_dict(saved["policy"])
        policy.optimizer.load_state_dict(saved["optimiser"])
        curve = saved["curve"]
    rollouts = -(-recipe.steps // recipe.rollout)
    for rollout in tracked(range(len(curve), rollouts), "PPO"):
        rate = recipe.learning_rate * (1 - rollout / rollouts if recipe.anneal else 1)
        ppo.lr_schedule = lambda _, rate=rate: rate  # type: ignore[misc]
        # Each rollout starts afresh from a seed of its own, so that a resumed run goes as a whole one would.
        ppo.set_random_seed(int(np.random.default_rng([recipe.seed, rollout]).integers(2**31)))
        endings = _Endings()
        ppo.learn(recipe.rollout, endings)
        curve.append(round(float(np.mean(endings.scores)), 4))
        state = {"policy": policy.state_dict(), "optimiser": policy.optimizer.state_dict(), "curve": curve}
        with replacing(checkpoint) as unfinished:
            torch.save(state, unfinished)
    return _actor(policy), curve


def _build(
    make_env: Callable[[], gymnasium.Env[Any, Any]], extractor: nn.Module | None, recipe: Recipe
) -> PPO:
    design: dict[str, Any] = {"net_arch": list(recipe.head_widths), "activation_fn": nn.Tanh}
    if extractor is not None:
        design["features_extractor_class"] = _Features
        design["features_extractor_kwargs"] = {"extractor": extractor, "features": recipe.widths[-1]}
    ppo = PPO(
        "MlpPolicy",
        DummyVecEnv([make_env] * _ENVIRONMENTS),
        n_steps=recipe.rollout // _ENVIRONMENTS,
        batch_size=recipe.minibatch,
        n_epochs=recipe.epochs,
        gamma=0.99,
        gae_lambda=0.95,
        clip_range=0.2,
        ent_coef=recipe.entropy_bonus,
        policy_kwargs={**design, "ortho_init": False, "optimizer_kwargs": {"eps": 1e-5, "fused": True}},
        seed=recipe.seed,
        device="cpu" if extractor is None else "auto",
    )
    ppo.set_logger(Logger(None, []))  # Its default makes a folder at every call of `learn`.
    if recipe.warm_start is None:
        # The paper ends both with a tanh. It keeps the likeliest action under 56 %, so ours go without.
        ppo.policy.action_net = nn.Sequential(ppo.policy.action_net, nn.Tanh())
        ppo.policy.value_net = nn.Sequential(ppo.policy.value_net, nn.Tanh())  # type: ignore[assignment]
    else:
        _start_by_following_the_forecast(_actor(ppo.policy))
    return ppo


def _actor(policy: ActorCriticPolicy) -> nn.Module:
    return nn.Sequential(policy.mlp_extractor.policy_net, policy.action_net)


@torch.no_grad()
def _start_by_following_the_forecast(actor: nn.Module) -> None:
    """One unit of each layer carries each action's merit. The rewards are too noisy to teach that exactly."""
    first, *hidden, last = (layer for layer in actor.modules() if isinstance(layer, nn.Linear))
    for layer in first, *hidden, last:
        carried = torch.from_numpy(MERITS) if layer is first else torch.eye(len(Action), layer.in_features)
        layer.weight[: len(Action)] = carried * (_FIRST_CONFIDENCE if layer is last else 1)
        layer.bias[: len(Action)] = -BEST_MERIT if layer is first else 0


class _Features(BaseFeaturesExtractor):
    def __init__(self, observation_space: gymnasium.Space[Any], extractor: nn.Module, features: int) -> None:
        super().__init__(observation_space, features)
        self.extractor = extractor

    def forward(self, pictures: Tensor) -> Tensor:
        features: Tensor = self.extractor(pictures.contiguous(memory_format=torch.channels_last))
        return features


class _Endings(BaseCallback):
    def __init__(self) -> None:
        super().__init__()
        self.scores: list[float] = []

    def _on_step(self) -> bool:
        steps = zip(self.locals["infos"], self.locals["dones"], strict=True)
        self.scores += [info["score"] for info, ended in steps if ended]
        return True
