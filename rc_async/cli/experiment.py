"""The `experiment` command."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from hal.errors import InputError
from hal.files.new_file import default_output
from hal.files.output_folder import check_output_folder
from rc_async.experiments.grid import SETUPS, AgentVariant, Condition, SetupName, conditions

if TYPE_CHECKING:
    from rc_async.experiments.judging import Run

_SEVERAL = Parameter(consume_multiple=True, negative=())
_LONGEST_DELAY_MS, _MOST_RUNS, _LAST_SEED, _MOST_PROCESSES = 3000, 1000, 999_000_000, 60


def experiment(
    *recordings: Path,
    out: Path | None = None,
    agents: Annotated[tuple[AgentVariant, ...], _SEVERAL] = (
        "wait",
        "naive",
        "kalman",
        "predictive",
        "predictive-first",
    ),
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
        predictive-first neither.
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
    if recordings:
        judged = results.in_order(_recorded(recordings))
        origin = f"Recordings: {', '.join(dict.fromkeys(run.source for run in judged))}."
    else:
        judged = _simulated(conditions(setups, agents, delays), range(seed, seed + runs), processes, policy)
        origin = f"The thesis's step vehicle, simulated on seeds {seed} to {seed + runs - 1}."
        origin += f" The policy is {policy}." if policy else ""
    results.write_results(out, judged, origin)
    results.print_summary(judged)
    print(f"The tables are in {out}, and the report is {out / results.REPORT}")


def _check_range(option: str, least: int, most: int, *values: int) -> None:
    if not values or min(values) < least or max(values) > most:
        raise InputError(f"{option} must be from {least} to {most:,}.")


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
    grid: list[Condition], seeds: range, processes: int | None, policy: Path | None
) -> "list[Run]":
    from rich.console import Console
    from rich.progress import track

    from rc_async.experiments.parallel import simulate_all, usable_cores

    total = len(seeds) * sum(len(SETUPS[condition.setup].targets) for condition in grid)
    runs = simulate_all(grid, seeds, processes or min(usable_cores(), _MOST_PROCESSES), policy)
    # An orderly exit takes the workers with it.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        return list(track(runs, f"{total} runs", total, console=Console(stderr=True), transient=True))
    finally:
        signal.signal(signal.SIGTERM, previous)
