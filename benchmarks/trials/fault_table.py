"""Many random schedules of faults, and a count of what came of them."""

from collections import Counter
from functools import cache
from pathlib import Path

from benchmarks.trials.faults import run_faults
from benchmarks.trials.run_log import Summary, crash_of, run_all
from rc_async.assembly.run import make_policy
from rc_async.config.run import Config
from sims.physics.chassis import PhysicalChassis

_policy = cache(lambda: make_policy(Config()))


def faults(count: int, *, first_seed: int = 100_000, processes: int = 2, log: Path | None = None) -> None:
    """Random schedules of faults.

    With `log`, runs are added to that file, and those that it holds are skipped.
    """
    jobs = [("faults", seed) for seed in range(first_seed, first_seed + count)]
    runs = run_all(_suffer, jobs, log, processes)
    for (_, seed), run in runs.items():
        for mishap in run["mishaps"]:
            print(f"Seed {seed} {mishap}")
    print(f"{len(runs):6} schedules")
    findings = Counter(finding for run in runs.values() for finding in run["findings"])
    for finding, times in findings.most_common():
        print(f"{times:6} {finding}")


def _suffer(_: str, seed: int) -> Summary:
    try:
        run = run_faults(seed, _policy())
    except Exception as error:  # One crash must not cost the other runs.
        return {"findings": ["crashed"], "mishaps": [crash_of(error)]}
    world = run.mission.world
    is_physical = isinstance(world.chassis, PhysicalChassis)
    kind = "timed" if world.chassis.timed else "step"
    checks = {
        "doubled a move": run.has_doubled_a_move,
        "hung": run.has_hung,
        "did not stop": not run.has_stopped,
    }
    mishaps = [mishap for mishap, holds in checks.items() if holds]
    findings = checks | {
        f"{kind} vehicles": True,
        "vehicles with wheel physics": is_physical,
        "uneven cameras": world.timing.pattern != "steady",
        "reached the target, or were interrupted by a signal": not run.outcome.failure,
    }
    if (clearance := run.mission.least_clearance(run.outcome)) < 0:
        how = f", with {run.fate_of_the_cut}" if kind == "step" else ""
        layout = f" {world.chassis.layout}" if is_physical else ""
        setup = f"{kind}{layout}, {world.timing.pattern} picture"
        mishaps.append(f"({setup}) breached by {-clearance:.1f} px under {run.faults}{how}")
        findings[f"{kind} vehicles breached{how}"] = True
    return {
        "findings": [finding for finding, holds in findings.items() if holds],
        "mishaps": mishaps,
        "faults": run.faults,
        "failure": run.outcome.failure,
    }
