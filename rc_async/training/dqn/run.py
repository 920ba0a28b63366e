"""A whole run: train each recipe, pick the winner, and write its model folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from rich.progress import Progress

from hal.errors import InputError
from hal.files.output_folder import check_output_folder
from rc_async.policy.dqn import KIND, NETWORK, SIGNATURE
from rc_async.training.dqn.checkpoints import Checkpoint, train_checkpoints
from rc_async.training.dqn.evaluation import Score, evaluate
from rc_async.training.dqn.pictures import draw_rewards, draw_trajectories
from rc_async.training.dqn.recipe import Recipe
from rc_async.training.dqn.selection import driver_of, finalists, judge, network_of, write_ranking
from rc_async.training.export import export_model
from sims.envs.courses import ROUND_TRIP

_TEST_STREAM = 2


def train_policy(
    recipes: list[Recipe], out: Path, *, resume: bool, test_trips: int, progress: Progress
) -> Score:
    """Returns the winner's score on round trips that neither training nor selection saw."""
    _check_folder(out, resume)
    with _tuned_for_small_networks():
        runs = [_train(recipe, out / "checkpoints", progress) for recipe in recipes]
        candidates = [checkpoint for run in runs for checkpoint in finalists(run)]
        results = map(judge, progress.track(candidates, description="Choosing a checkpoint"))
        ranked = sorted(results, key=lambda result: result.cost_steps)
        winner = ranked[0].checkpoint
        recipe = winner.recipe
        settings = {"inputs": recipe.inputs, "seed": recipe.seed, "steps": winner.tally.steps}
        export_model(
            out, KIND, {NETWORK: (network_of(winner), SIGNATURE.input_shape)}, settings, overwrite=True
        )
        write_ranking(out / "ranking.csv", ranked)
        draw_rewards(out / "rewards.png", runs, winner)
        draw_trajectories(out / "trajectories.png", driver_of(winner))
        task = progress.add_task("Testing the winner", total=None)
        score = evaluate(driver_of(winner), ROUND_TRIP, test_trips, [recipe.seed, 0, _TEST_STREAM])
        progress.update(task, total=1, completed=1)
    return score


def _check_folder(out: Path, resume: bool) -> None:
    if resume and not (out / "checkpoints").is_dir():
        raise InputError(f"{out}: there is no training run in it to resume")
    if not resume:
        check_output_folder(out, "*", advice="Add --resume to carry on a run there, or choose another --out.")


def _train(recipe: Recipe, folder: Path, progress: Progress) -> list[Checkpoint]:
    name = f"N = {recipe.cells}, rate {recipe.learning_rate}"
    task = progress.add_task(name, total=recipe.steps)

    def show(checkpoint: Checkpoint) -> None:
        description = f"{name}: reward {checkpoint.reward_per_step:.1f} a step"
        progress.update(task, completed=checkpoint.tally.steps, description=description)

    return train_checkpoints(recipe, folder / f"n{recipe.cells}-rate{recipe.learning_rate}", show)


@contextmanager
def _tuned_for_small_networks() -> Iterator[None]:
    """A second thread only adds waiting at this size, and Adam's dying moments are slow as denormals."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)
