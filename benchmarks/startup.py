"""How soon the program answers and moves, and its short commands."""

import asyncio
import os
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.program import cost_of, cpu_used_s, running, scratch_folder
from benchmarks.rig import Run, once_moving, start
from benchmarks.timing import Row


def measure() -> Iterator[Row]:
    with scratch_folder() as folder:
        _help(folder)  # Compiles the modules, as installing does.
        yield from _medians("`--help`", [_help(folder) for _ in range(7)], "0.3 s")
        starts = [asyncio.run(_first_move(folder)) for _ in range(4)]
        yield from _medians("The first move after the start", starts[1:], "2 s")
        yield from cost_of(folder, "tag").rows("`tag`")
        with running(folder, ["serve-sim"], r"(--camera \S+ --vehicle \S+)") as (_, devices):
            started_at = time.monotonic()
            cost_of(folder, "doctor", *devices[1].split())
            yield Row("`doctor`, which watches for 3 s: wall time", time.monotonic() - started_at, "s")


def _medians(what: str, runs: list[tuple[float, float]], goal: str) -> Iterator[Row]:
    wall_s, cpu_s = map(statistics.median, zip(*runs, strict=True))
    yield Row(f"{what}: wall time", wall_s, "s", goal=goal)
    yield Row(f"{what}: CPU time", cpu_s, "s")


def _times_s(run: Run) -> tuple[float, float]:
    return time.monotonic() - run.started_at, cpu_used_s(run.process.pid)


def _help(folder: Path) -> tuple[float, float]:
    run = start(folder, "--help")
    with run.process as process:
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # Leaves its figures to be read.
        times_s = _times_s(run)
    assert process.returncode == 0
    return times_s


async def _first_move(folder: Path) -> tuple[float, float]:
    async with once_moving(folder) as run:
        return _times_s(run)
