"""Many routes for each case, delay and kind of vehicle, as a table."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from benchmarks.trials.route_cases import CASES, KINDS, POOLS, Kind, Route, build_route, case_of
from benchmarks.trials.route_run import Verdict, run_route
from benchmarks.trials.run_log import Summary, crash_of, run_all
from rc_async.assembly.run import make_policy
from rc_async.config.run import Config

COLUMNS = (
    "case              kind  delay  finished  left  crossed  median s  ratio    within "
    " final px  claimed px  ellipse  CPU s"
)
_POOL_OF = {case: pool for pool, cases in POOLS.items() for case in cases}
_SEEDS_SHOWN = 12
_policy = cache(lambda: make_policy(Config()))


def routes(
    count: int,
    *,
    cases: str = ",".join(dict.fromkeys(_POOL_OF.get(case, case) for case in CASES)),
    delays: str = "0.25,1",
    kinds: str = ",".join(KINDS),
    first_seed: int = 100_000,
    processes: int = 2,
    log: Path | None = None,
) -> None:
    """Routes of three random targets, on uneven cameras, real chassis and awkward starts.

    The ratio is of the median time to that of the case `steady`, if that is named first.
    With `log`, runs are added to that file, and those that it holds are skipped.
    """
    for asked, known in (cases, [*CASES, *POOLS]), (kinds, KINDS):
        if unknown := set(asked.split(",")) - set(known):
            raise SystemExit(f"Unknown: {', '.join(sorted(unknown))}. Choose from {', '.join(known)}.")
    rows = [
        (name, kind, delay_s)
        for name in cases.split(",")
        for case in [CASES[case_of(name, 0)]]
        for kind in case.kinds
        if kind in kinds.split(",")
        for delay_s in ([case.delay_s] if case.delay_s else map(float, delays.split(",")))
    ]
    seeds, medians = range(first_seed, first_seed + count), {}
    jobs = {(row, seed): (case_of(row[0], seed), *row[1:], seed) for seed in seeds for row in rows}
    done = run_all(_judge, list(jobs.values()), log, processes)
    print(COLUMNS)
    for row in rows:
        name, kind, delay_s = row
        runs = {seed: done[jobs[row, seed]] for seed in seeds if jobs[row, seed] in done}
        times = [run["duration_s"] for run in runs.values() if not run["failure"]]
        median_s = medians[row] = statistics.median(times or [math.nan])
        ratio = median_s / medians.get(("steady", kind, delay_s), math.nan)
        print(f"{name:17} {kind:5} {delay_s:5.2f} {format_figures(list(runs.values()), median_s, ratio)}")
        print(*list_findings(runs, CASES[case_of(name, 0)].on_target), sep="", end="")


def _judge(name: str, kind: Kind, delay_s: float, seed: int) -> Summary:
    return summarise(build_route(name, kind, delay_s, seed))


def summarise(route: Route) -> Summary:
    try:
        verdict = run_route(route, _policy())
    except Exception as error:  # One crash must not cost the other rows.
        verdict = Verdict(crash_of(error), 0, False, 0, [], 0, [], 0)
    figures = {figure: value for figure, value in vars(verdict).items() if figure != "nees"}
    return figures | {"estimates": len(verdict.nees), "estimates_held": verdict.estimates_held}


def format_figures(runs: Sequence[Summary], median_s: float, ratio: float) -> str:
    def total(figure: str) -> float:
        return sum(run[figure] for run in runs)

    arrivals = [arrival for run in runs for arrival in run["arrivals"]]
    finished = f"{sum(not run['failure'] for run in runs)}/{len(runs)}"
    within = f"{sum(distance <= claimed for distance, claimed in arrivals)}/{len(arrivals)}"
    final_px, claimed_px = map(statistics.mean, zip(*arrivals or [(math.nan, math.nan)], strict=True))
    held = total("estimates_held") / (total("estimates") or math.nan)
    return (
        f"{finished:>9} {total('left_picture'):5} {sum(run['clearance_px'] < 0 for run in runs):8} "
        f"{median_s:9.1f} {ratio:6.2f} {within:>9} {final_px:9.2f} {claimed_px:11.2f} {held:8.1%} "
        f"{total('cpu_s'):6.1f}"
    )


def list_findings(runs: dict[int, Summary], on_target: bool) -> list[str]:
    found: dict[str, list[int]] = defaultdict(list)
    for seed, run in runs.items():
        findings = {
            run["failure"]: bool(run["failure"]),
            "Left the picture.": run["left_picture"],
            "Crossed the field's edge.": run["clearance_px"] < 0 and not run["left_picture"],
            "Rested outside the tolerance.": any(distance > claimed for distance, claimed in run["arrivals"]),
            "Left the target that it started on.": on_target and run["first_trip_px"] > 1,
        }
        for finding in filter(findings.get, findings):
            found[finding].append(seed)
    return [
        f"    {len(which)} × {finding} Seeds: {' '.join(map(str, which[:_SEEDS_SHOWN]))}\n"
        for finding, which in found.items()
    ]
