"""The `experiment` command."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from hal.errors import InputError
from hal.files.new_file import default_output
from hal.files.output_folder import check_output_folder
from rc_async.cli.options import Flag
from rc_async.config.choices import SimTiming, SimVehicle
from rc_async.experiments.grid import (
    SETUPS,
    THESIS_RIG,
    WITH_ESTIMATOR,
    AgentVariant,
    Condition,
    Rig,
    SetupName,
    conditions,
)

if TYPE_CHECKING:
    from rc_async.experiments.judging import Run

_SEVERAL = Parameter(consume_multiple=True, negative=())
_THESIS_AGENTS = ("wait", "naive", "kalman")
_LONGEST_DELAY_MS, _MOST_RUNS, _LAST_SEED, _MOST_PROCESSES = 3000, 1000, 999_000_000, 60


def experiment(
    *recordings: Path,
    out: Path | None = None,
    agents: Annotated[tuple[AgentVariant, ...] | None, _SEVERAL] = None,
    agent: Annotated[tuple[str, ...], _SEVERAL] = (),
    estimator: Annotated[tuple[str, ...], _SEVERAL] = (),
    sim_vehicle: SimVehicle = "thesis",
    timing: SimTiming = "steady",
    drops_frames: Flag = False,
    path: Path | None = None,
    delays: Annotated[tuple[int, ...], _SEVERAL] = (250, 500, 750, 1000, 1250),
    setups: Annotated[tuple[SetupName, ...], _SEVERAL] = ("overhead", "figure-16", "half-lost", "tilted"),
    runs: int = 10,
    seed: int = 0,
    processes: int | None = None,
    policy: Path | None = None,
) -> None:
    """Run the thesis's experiments in virtual time, or analyse recorded runs in the same way.

    Parameters
    ----------
    recordings
        MCAP files, or folders of them, to analyse. Nothing is then simulated.
    out
        The folder for the tables and the report. By default, a new one under runs/.
    agents
        predictive has an earlier run's calibration, predictive-aimed the starting heading too, and
        predictive-first neither. Default: all but predictive-aimed.
        With --agent, --estimator or --path, only predictive.
    agent
        Your own controllers, each as FILE.py:NAME, to set beside those.
    estimator
        Your own estimators, each as FILE.py:NAME. Our controller and yours are also run with each.
    sim_vehicle
        The simulated vehicle.
    timing
        How the camera's delay varies.
    drops_frames
        The camera drops the frames that it cannot deliver, and does not queue them.
    path
        A CSV or SVG path to follow, in place of the targets.
    delays
        In milliseconds, up to 3000. figure-16, half-lost and tilted keep the thesis's own.
    setups
        The filmed ones go through rendered frames and the detector, and are slower.
    runs
        For each agent, delay and target, up to 1000.
    seed
        That of the first run. Every cell uses the same seeds.
    processes
        By default, one for each core.
    policy
        A DQN other than the shipped one.
    """
    from rc_async.experiments import results

    _check_range("--delays", 0, _LONGEST_DELAY_MS, *delays)
    _check_range("--runs", 1, _MOST_RUNS, runs)
    _check_range("--seed", 0, _LAST_SEED, seed)
    _check_range("--processes", 1, _MOST_PROCESSES, 1 if processes is None else processes)
    out = out or default_output("experiment")
    check_output_folder(out, *results.FILES)
    rig = Rig(sim_vehicle, timing, drops_frames, path)
    if recordings:
        if agent or estimator or rig != THESIS_RIG:
            raise InputError(
                "Recordings are analysed as they were driven. Leave out the simulator's options."
            )
        judged = results.in_order(_recorded(recordings))
        origin = f"Recordings: {', '.join(dict.fromkeys(run.source for run in judged))}."
    else:
        grid = conditions(setups, _names(agents, agent, estimator, rig, policy), delays)
        judged = _simulated(grid, range(seed, seed + runs), processes, policy, rig)
        vehicle = "The thesis's step vehicle" if sim_vehicle == "thesis" else f"The vehicle {sim_vehicle}"
        origin = f"{vehicle}, simulated on seeds {seed} to {seed + runs - 1}."
        origin += f" The camera's timing is {timing}." if timing != "steady" else ""
        origin += " The camera drops late frames." if drops_frames else ""
        origin += f" The path is {path}." if path else ""
        origin += f" The policy is {policy}." if policy else ""
    results.write_results(out, judged, origin)
    results.print_summary(judged)
    print(f"The tables are in {out}, and the report is {out / results.REPORT}")


def _check_range(option: str, least: int, most: int, *values: int) -> None:
    if not values or min(values) < least or max(values) > most:
        raise InputError(f"{option} must be from {least} to {most:,}.")


def _names(
    built_in: tuple[str, ...] | None,
    own: tuple[str, ...],
    estimators: tuple[str, ...],
    rig: Rig,
    policy: Path | None,
) -> list[str]:
    """The agent of each condition. All are tried here, so that a bad one is refused before the first run."""
    from rc_async.experiments.simulated import config_for
    from rc_async.paths.loading import read_path
    from rc_async.plugins.loading import check_plugins

    if built_in is None:
        is_thesis = not (own or estimators or rig.path)
        built_in = (*_THESIS_AGENTS, "predictive", "predictive-first") if is_thesis else ("predictive",)
    if any(WITH_ESTIMATOR in spec for spec in (*own, *estimators)):
        raise InputError(f"The name of a plug-in's file or folder may not hold {WITH_ESTIMATOR!r} here.")
    paired = [name + WITH_ESTIMATOR + each for name in ("predictive", *own) for each in estimators]
    if not (names := [*built_in, *own, *paired]):
        raise InputError("--agents needs at least one agent.")
    for name in names:
        check_plugins(config_for(name, policy))
    if rig.path:
        if set(names) & set(_THESIS_AGENTS):
            raise InputError("The thesis's agents cannot follow a path. Leave them out of --agents.")
        read_path(rig.path)
    return names


def _recorded(paths: tuple[Path, ...]) -> "list[Run]":
    from rc_async.experiments.recorded import recorded_runs

    files = []
    for path in paths:
        inside = (
            [file for file in path.iterdir() if file.suffix.lower() == ".mcap"] if path.is_dir() else [path]
        )
        if not inside:
            raise InputError(f"{path}: no .mcap files in this folder")
        files += sorted(inside)
    return [run for file in {file.resolve(): file for file in files}.values() for run in recorded_runs(file)]


def _simulated(
    grid: list[Condition], seeds: range, processes: int | None, policy: Path | None, rig: Rig
) -> "list[Run]":
    from rich.console import Console
    from rich.progress import track

    from rc_async.experiments.parallel import simulate_all, usable_cores

    total = len(seeds) * sum(len(rig.targets(SETUPS[condition.setup])) for condition in grid)
    runs = simulate_all(grid, seeds, processes or min(usable_cores(), _MOST_PROCESSES), policy, rig)
    # An orderly exit takes the workers with it.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        return list(track(runs, f"{total} runs", total, console=Console(stderr=True), transient=True))
    finally:
        signal.signal(signal.SIGTERM, previous)
