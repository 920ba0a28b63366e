"""Speed and accuracy together, for each chassis and delay, beside Regulated Pure Pursuit."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path

from benchmarks.trials.run_log import Summary, run_all
from benchmarks.trials.speed_run import CHASSIS, SPEED_MATCH, run_ours, run_peer

_TASKS = ("trips", "eight", "pursuit")
_FIRST_TUNING_SEED = 900
_RADII_PX = (0.0, 90.0)
_LOOKAHEADS_S = (0.2, 0.27, 0.35, 0.45, 0.6)
_LATE_LOOKAHEADS = (1.0, 1.5, 2.2, 3.2)
"""In delays, each with the 0.15 s that a command takes to act."""
_COLUMNS = (
    "chassis       delay  runs  failed  trip s  in 3 px  first s  ratio  heading °  in 3°"
    "  eight RMS px  px/s  pursuit px"
)
_PEER_COLUMNS = "delay  pose       lookahead s  radius px  finished  at our speed  RMS px  px/s"

_Runner = Callable[[Sequence[tuple]], dict[tuple, Summary]]
_Setting = tuple[bool, float, float]


def speed(
    count: int,
    *,
    chassis: str = "braking,coasting,skid",
    delays: str = "0.25,1,3",
    peer_delays: str | None = None,
    tuning_seeds: int = 4,
    first_seed: int = 100_000,
    processes: int = 2,
    log: Path | None = None,
) -> None:
    """Medians for trips of 400 px, a figure of eight and a circling target, on random MuJoCo chassis.

    A failed run counts as the worst. Regulated Pure Pursuit drives the same eights on the first chassis
    named, at `peer_delays` (all, or "" for none). For each delay and pose, its lookahead and regulated radius
    are chosen on seeds from 900. For each seed, its desired speed is scaled, in up to four tries, until its
    mean speed is within 3 % of ours.
    With `log`, runs are added to that file, and those that it holds are skipped.
    """
    names, seeds = chassis.split(","), range(first_seed, first_seed + count)
    if unknown := set(names) - set(CHASSIS):
        raise SystemExit(f"Unknown: {', '.join(sorted(unknown))}. Choose from {', '.join(CHASSIS)}.")

    def run(jobs: Sequence[tuple]) -> dict[tuple, Summary]:
        done = run_all(_work, jobs, log, processes)
        if processes and len(done) < len(set(jobs)):
            raise SystemExit("Interrupted. --processes 0 prints what the log holds.")
        return done

    rows = list(product(names, map(float, delays.split(","))))
    done = run([(task, *row, seed) for seed in seeds for row in rows for task in _TASKS])
    print(_COLUMNS)
    for row in rows:
        _print_row(*row, {job: summary for job, summary in done.items() if job[1:3] == row})
    for delay in filter(None, (delays if peer_delays is None else peer_delays).split(",")):
        tuning = range(_FIRST_TUNING_SEED, _FIRST_TUNING_SEED + tuning_seeds)
        _compare(run, names[0], float(delay), seeds, tuning)


def _work(task: str, *arguments: object) -> Summary:
    return run_peer(*arguments) if task == "peer" else run_ours(task, *arguments)


def _median(runs: Iterable[Summary], figure: str) -> float:
    worst = 0.0 if figure == "speed" else math.inf
    return statistics.median([run.get(figure, worst) for run in runs] or [math.nan])


def _within(runs: Sequence[Summary], figure: str, most: float) -> str:
    return f"{sum(run.get(figure, math.inf) <= most for run in runs)}/{len(runs)}"


def _print_row(chassis: str, delay_s: float, done: dict[tuple, Summary]) -> None:
    trips, eights, pursuits = ([run for job, run in done.items() if job[0] == task] for task in _TASKS)
    trip_s, first_s, failures = _median(trips, "trip_s"), _median(trips, "first_s"), defaultdict(list)
    for (task, *_, seed), run in done.items():
        if run["failure"] or (task == "eight" and "rms_px" not in run):
            failures[task, run["failure"] or "The lap was not finished."].append(seed)
    print(
        f"{chassis:13} {delay_s:5.2f} {len(trips):5} {sum(map(len, failures.values())):7} {trip_s:7.2f} "
        f"{_within(trips, 'parked_px', 3):>8} {first_s:8.2f} {first_s / trip_s:6.2f} "
        f"{_median(trips, 'heading_deg'):10.2f} {_within(trips, 'heading_deg', 3):>6} "
        f"{_median(eights, 'rms_px'):13.2f} {_median(eights, 'speed'):5.0f} "
        f"{_median(pursuits, 'pursuit_px'):11.2f}",
        flush=True,
    )
    for (task, failure), seeds in failures.items():
        print(f"    {len(seeds)} × {task}: {failure} Seeds: {' '.join(map(str, seeds[:12]))}")


def _compare(run: _Runner, chassis: str, delay_s: float, seeds: range, tuning: range) -> None:
    def speeds_of(eights: dict[tuple, Summary]) -> dict[int, float]:
        return {job[-1]: round(eight["speed"], 1) for job, eight in eights.items() if "speed" in eight}

    def peers(settings: Sequence[_Setting], speeds: dict[int, float]) -> dict[_Setting, list[Summary]]:
        done = run([("peer", chassis, delay_s, s, *each, speeds[s]) for each in settings for s in speeds])
        return {
            each: [
                peer | {"shortfall": 1 - peer.get("speed", 0.0) / job[-1]}
                for job, peer in done.items()
                if job[4:7] == each
            ]
            for each in settings
        }

    def rank(runs: list[Summary]) -> tuple[int, int, float]:
        """The most accurate of those that finish most often, and then keep up most often."""
        errors = [run["rms_px"] for run in runs if "rms_px" in run]
        slow = sum(run["shortfall"] > SPEED_MATCH for run in runs)
        return -len(errors), slow, statistics.fmean(errors or [math.inf])

    late_s = [round(share * (delay_s + 0.15), 2) for share in _LATE_LOOKAHEADS]
    grid = [*product([True], late_s, _RADII_PX), *product([False], _LOOKAHEADS_S, _RADII_PX)]
    if not (speeds := speeds_of(run([("eight", chassis, delay_s, seed) for seed in tuning]))):
        print(f"\nOurs finished no tuning lap at {delay_s:g} s, so there is no speed to tune the peer for.")
        return
    tuned = peers(grid, speeds)
    chosen = [
        min((each for each in grid if each[0] == is_late), key=lambda each: rank(tuned[each]))
        for is_late in (True, False)
    ]
    ours = run([("eight", chassis, delay_s, seed) for seed in seeds])
    results, our_px = peers(chosen, speeds_of(ours)), _median(ours.values(), "rms_px")
    print(f"\nRegulated Pure Pursuit, {chassis} chassis\n{_PEER_COLUMNS}")
    for (is_late, lookahead_s, radius_px), runs in results.items():
        print(
            f"{delay_s:5.2f}  {'late' if is_late else 'predicted':9} {lookahead_s:12.2f} {radius_px:10.0f} "
            f"{_within(runs, 'rms_px', 1e9):>9} {_within(runs, 'shortfall', SPEED_MATCH):>13} "
            f"{_median(runs, 'rms_px'):7.2f} {_median(runs, 'speed'):5.0f}"
        )
    better_px = min(_median(runs, "rms_px") for runs in results.values())
    print(
        f"Ours: {our_px:.2f} px at {_median(ours.values(), 'speed'):.0f} px/s, "
        f"which is {our_px / better_px:.2f} of the better one's error",
        flush=True,
    )
