"""The `experiment` command: its default grid, and cells of 10 to 1,000 runs."""

import time
from collections.abc import Iterator

from benchmarks.program import cost_of, scratch_folder, tenfold
from benchmarks.timing import Row

_ONE_CELL_A_TARGET = ("--agents", "naive", "--delays", 250, "--setups", "overhead", "--seed", 70_000)


def measure() -> Iterator[Row]:
    with scratch_folder() as folder:
        started_at = time.monotonic()
        cost_of(folder, "experiment")
        yield Row("The default grid on all cores: wall time", time.monotonic() - started_at, "s")
        few, many, most = (
            cost_of(
                folder, "experiment", *_ONE_CELL_A_TARGET, "--runs", runs, "--processes", 1, "--out", runs
            )
            for runs in (10, 100, 1000)
        )
    what = "The naive agent to three targets"
    yield from few.rows(f"{what}, `--runs 10`")
    yield from tenfold(what, ("`--runs 100`", "`--runs 1000`"), many, most, streams=False)
