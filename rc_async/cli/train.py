"""The `train` command."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter, validators

from hal.errors import InputError
from rc_async.cli.options import Flag
from rc_async.training.dqn.recipe import PRESETS, PresetName, table_2

Count = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=10**10))]
Cells = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=2048))]


def train(
    *,
    out: Path = Path("runs/policy"),
    preset: PresetName = "default",
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 0,
    steps: Count | None = None,
    cells: Cells | None = None,
    learning_rate: float | None = None,
    sweep: Flag = False,
    resume: Flag = False,
    test_trips: Count = 300_000,
) -> None:
    """Train the DQN that steers, pick the best checkpoint, and write it as a model folder.

    Parameters
    ----------
    out
        A new folder for the model, its checkpoints, ranking.csv, rewards.png and trajectories.png.
    preset
        `thesis` is Table 3, with the thesis's own inputs and rewards.
    seed
        The same seed gives the same policy on the same machine.
    steps
        Simulated steps to train for, in place of the preset's.
    cells
        Cells in each of the two layers, in place of 128.
    learning_rate
        In place of the preset's.
    sweep
        Train all 16 pairs of cells and learning rate of Table 2, and pick one winner among them.
    resume
        Carry on an interrupted run. Give the options that began it.
    test_trips
        Fresh round trips on which the winner is scored at the end.
    """
    if sweep and (cells, learning_rate) != (None, None):
        raise InputError("--sweep chooses the cells and the learning rate itself. Leave those options out.")
    if learning_rate is not None and not 0 < learning_rate <= 1:
        raise InputError(f"--learning-rate is {learning_rate}, and must be above 0 and at most 1")
    from rich.progress import Progress

    from rc_async.training.dqn.run import train_policy

    chosen: dict[str, Any] = {"seed": seed, "steps": steps, "cells": cells, "learning_rate": learning_rate}
    recipe = replace(PRESETS[preset], **{name: value for name, value in chosen.items() if value is not None})
    with Progress() as progress:
        recipes = table_2(recipe) if sweep else [recipe]
        score = train_policy(recipes, out, resume=resume, test_trips=test_trips, progress=progress)
    print(
        f"{score.trips:,} fresh round trips at {score.steps_per_trip:.2f} steps each. Exits: {score.exits}."
        f" Stalls: {score.stalls}. That is {'' if score.failures else 'over '}{score.trips_per_failure:,.0f}"
        f" round trips per failure.\nThe policy is in {out}"
    )
