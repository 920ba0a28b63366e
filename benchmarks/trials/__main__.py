import statistics
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from typing import NamedTuple, TypeVar

from cyclopts import App
from rich.progress import track

from benchmarks.trials.camera_moves import camera_moves
from benchmarks.trials.fault_table import faults
from benchmarks.trials.hand import hand
from benchmarks.trials.policy_gain import policy_gain
from benchmarks.trials.random_missions import random_mission
from benchmarks.trials.robots import robots
from benchmarks.trials.route_table import routes
from benchmarks.trials.soak import soak
from benchmarks.trials.speed_table import speed
from rc_async.assembly.run import make_policy
from rc_async.config.run import Config
from rc_async.experiments.mission import run_mission

_Result = TypeVar("_Result")
_policy = cache(lambda: make_policy(Config()))
app = App(name="python -m benchmarks.trials")
app.command(soak)
app.command(camera_moves)
app.command(routes)
app.command(robots)
app.command(faults)
app.command(speed)
app.command(hand)
app.command(policy_gain)


class _Mission(NamedTuple):
    seed: int
    is_reachable: bool
    failure: str
    duration_s: float
    clearance_px: float
    final_px: float


def _fly(seed: int, timed: bool, lost_commands: float) -> _Mission:
    mission = random_mission(seed, timed=timed)
    mission.world.link.faults.lost_command = lost_commands
    outcome = run_mission(mission.world, mission.config, _policy())
    judged = mission.least_clearance(outcome), mission.final_distance(outcome)
    if judged[0] < 0:
        print(f"Seed {seed} breached by {-judged[0]:.1f} px", flush=True)
    return _Mission(seed, mission.is_reachable, outcome.failure, outcome.duration_s, *judged)


def _each(work: Callable[[int], _Result], seeds: range, processes: int) -> Iterable[_Result]:
    with ProcessPoolExecutor(processes) as pool:
        return list(track(pool.map(work, seeds, chunksize=25), "Running", len(seeds)))


@app.command
def missions(
    count: int,
    *,
    timed: bool = False,
    lost_commands: float = 0.0,
    first_seed: int = 100_000,
    processes: int = 2,
) -> None:
    """Random vehicles, delays, starts and keep-out zones."""
    work = partial(_fly, timed=timed, lost_commands=lost_commands)
    runs = list(_each(work, range(first_seed, first_seed + count), processes))
    reachable, tolerance = [run for run in runs if run.is_reachable], 3 if timed else 20
    arrived = [run for run in runs if not run.failure]
    print("Breaches:", sum(run.clearance_px < 0 for run in runs))
    print(f"Least clearance: {min(run.clearance_px for run in runs):.1f} px")
    print(f"Reachable: {len(reachable)}, reached within 120 s: {sum(not run.failure for run in reachable)}")
    print("Not reached:", [(run.seed, run.failure) for run in reachable if run.failure][:20])
    print(
        f"Arrivals: {len(arrived)}, truly within {tolerance} px:",
        sum(run.final_px <= tolerance for run in arrived),
    )
    print(f"Mean final distance: {statistics.mean(run.final_px for run in arrived):.2f} px")
    print(f"Median time: {statistics.median(run.duration_s for run in arrived):.1f} s")


if __name__ == "__main__":
    app()
