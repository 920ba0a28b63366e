"""The first stage: one recipe trained, with its log and its checkpoints kept in a folder."""

import copy
import pickle
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from hal.errors import InputError
from rc_async.training.dqn.learner import Learner, Tally
from rc_async.training.dqn.recipe import Recipe

FORMAT_VERSION = 2
CHECKPOINTS = 50


@dataclass(frozen=True)
class Checkpoint:
    recipe: Recipe
    tally: Tally
    """Of the whole run so far."""
    recent: Tally
    """Since the previous checkpoint."""
    weights: dict[str, torch.Tensor]

    @property
    def reward_per_step(self) -> float:
        return self.recent.reward / self.recent.steps


def train_checkpoints(
    recipe: Recipe, folder: Path, on_checkpoint: Callable[[Checkpoint], None]
) -> list[Checkpoint]:
    """Carries on from the checkpoints in the folder, if it has any."""
    checkpoints, saved = [], None
    for path in sorted(folder.glob("*.pt")):
        content = _read(path, recipe)
        saved = content["learner"]
        checkpoints.append(_checkpoint(recipe, content))
        on_checkpoint(checkpoints[-1])
    learner = Learner(recipe, saved)
    folder.mkdir(parents=True, exist_ok=True)
    while learner.tally.steps < recipe.steps:
        earlier = asdict(learner.tally)
        due = min(recipe.steps, learner.tally.steps + recipe.steps / CHECKPOINTS)
        while learner.tally.steps < due:
            learner.advance()
        recent = {name: total - earlier[name] for name, total in asdict(learner.tally).items()}
        content = {
            "version": FORMAT_VERSION,
            "recipe": repr(recipe),
            "recent": recent,
            "learner": learner.saved(),
        }
        path = folder / f"{learner.tally.steps:012}.pt"
        torch.save(content, path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
        checkpoints.append(_checkpoint(recipe, content))
        on_checkpoint(checkpoints[-1])
    return checkpoints


def _checkpoint(recipe: Recipe, content: dict[str, Any]) -> Checkpoint:
    saved = content["learner"]
    return Checkpoint(
        recipe, Tally(**saved["tally"]), Tally(**content["recent"]), copy.deepcopy(saved["policy"])
    )


def _read(path: Path, recipe: Recipe) -> dict[str, Any]:
    try:
        content: dict[str, Any] = torch.load(path, weights_only=True)
    except (RuntimeError, EOFError, OSError, pickle.UnpicklingError) as error:
        raise InputError(f"{path}: the checkpoint is damaged. Remove it, and resume again.") from error
    if not isinstance(content, dict) or content.get("version") not in (1, FORMAT_VERSION):
        raise InputError(f"{path}: not a checkpoint of format version {FORMAT_VERSION} or older")
    if content["version"] == 1:
        content["recipe"] = content["recipe"].replace("lessons=", "tasks=").replace("Lesson(", "Task(")
    if content["recipe"] != repr(recipe):
        raise InputError(f"{path}: it was trained with other options. Resume with those that began the run.")
    return content
