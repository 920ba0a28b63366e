"""Many routes for each case, delay and kind of vehicle, as a table."""

import statistics
import traceback
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache

from benchmarks.trials.route_cases import CASES, KINDS, Kind, build_route
from benchmarks.trials.route_run import Verdict, run_route
from rc_async.assembly.run import make_policy
from rc_async.config.run import Config

_COLUMNS = (
    "case              kind  delay  finished  left  crossed  median s  ratio    within "
    " final px  ellipse  CPU s"
)
_SEEDS_SHOWN = 12
_policy = cache(lambda: make_policy(Config()))


def routes(
    count: int,
    *,
    cases: str = ",".join(CASES),
    delays: str = "0.25,1",
    kinds: str = ",".join(KINDS),
    first_seed: int = 100_000,
    processes: int = 2,
) -> None:
    """Routes of three random targets, on uneven cameras, real chassis and awkward starts.

    The ratio is of the median time to that of the case `steady`, if that was run before.
    """
    for asked, known in (cases, CASES), (kinds, KINDS):
        if unknown := set(asked.split(",")) - set(known):
            raise SystemExit(f"Unknown: {', '.join(sorted(unknown))}. Choose from {', '.join(known)}.")
    rows = [
        (name, kind, delay_s)
        for name in cases.split(",")
        for kind in CASES[name].kinds
        if kind in kinds.split(",")
        for delay_s in ([CASES[name].delay_s] if CASES[name].delay_s else map(float, delays.split(",")))
    ]
    seeds, medians = range(first_seed, first_seed + count), {}
    print(_COLUMNS, flush=True)
    with ProcessPoolExecutor(processes) as pool:
        results = pool.map(_judge, [(*row, seed) for row in rows for seed in seeds])
        for name, kind, delay_s in rows:
            verdicts = [next(results) for _ in seeds]
            times = [verdict.duration_s for verdict in verdicts if not verdict.failure]
            median_s = medians[name, kind, delay_s] = statistics.median(times or [float("nan")])
            ratio = median_s / medians.get(("steady", kind, delay_s), float("nan"))
            print(f"{name:17} {kind:5} {delay_s:5.2f} {_figures(verdicts, median_s, ratio)}")
            print(*_findings(seeds, verdicts, CASES[name].on_target), sep="", end="", flush=True)


def _judge(job: tuple[str, Kind, float, int]) -> Verdict:
    route = build_route(*job)
    try:
        return run_route(route, _policy())
    except Exception as error:  # One crash must not cost the other rows.
        place = traceback.extract_tb(error.__traceback__)[-1]
        return Verdict(f"Crashed in {place.name}, line {place.lineno}: {error!r}", 0, False, 0, [], 0, [], 0)


def _figures(verdicts: Sequence[Verdict], median_s: float, ratio: float) -> str:
    arrivals = [arrival for verdict in verdicts for arrival in verdict.arrivals]
    finished = f"{sum(not verdict.failure for verdict in verdicts)}/{len(verdicts)}"
    within = f"{sum(distance <= claimed for distance, claimed in arrivals)}/{len(arrivals)}"
    final_px = statistics.mean([distance for distance, _ in arrivals] or [float("nan")])
    estimates = sum(len(verdict.nees) for verdict in verdicts) or float("nan")
    held = sum(verdict.estimates_held for verdict in verdicts) / estimates
    return (
        f"{finished:>9} {sum(verdict.left_picture for verdict in verdicts):5} "
        f"{sum(verdict.clearance_px < 0 for verdict in verdicts):8} {median_s:9.1f} {ratio:6.2f} {within:>9} "
        f"{final_px:9.2f} {held:8.1%} {sum(verdict.cpu_s for verdict in verdicts):6.1f}"
    )


def _findings(seeds: range, verdicts: Sequence[Verdict], on_target: bool) -> list[str]:
    found: dict[str, list[int]] = defaultdict(list)
    for seed, verdict in zip(seeds, verdicts, strict=True):
        findings = {
            verdict.failure: bool(verdict.failure),
            "Left the picture.": verdict.left_picture,
            "Crossed the field's edge.": verdict.clearance_px < 0 and not verdict.left_picture,
            "Rested outside the tolerance.": any(
                distance > claimed for distance, claimed in verdict.arrivals
            ),
            "Left the target that it started on.": on_target and verdict.first_trip_px > 1,
        }
        for finding in filter(findings.get, findings):
            found[finding].append(seed)
    return [
        f"    {len(which)} × {finding} Seeds: {' '.join(map(str, which[:_SEEDS_SHOWN]))}\n"
        for finding, which in found.items()
    ]
