"""`replay` and `experiment` on recordings of one minute and of ten."""

import asyncio
import contextlib
import random
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.program import cost_of, scratch_folder, tenfold
from benchmarks.timing import Row
from rc_async import load_config, open_controller, run_in_virtual_time

_SIZES = ("1 min", "10 min")


def measure() -> Iterator[Row]:
    with scratch_folder() as folder:
        short, long = paths = folder / "short.mcap", folder / "long.mcap"
        run_in_virtual_time(_wander(short, 60))
        run_in_virtual_time(_wander(long, 600))
        yield Row("The size of a recording", 6 * long.stat().st_size / 1e6, "MB an hour")
        replays = [cost_of(folder, "replay", path) for path in paths]
        for size, (*_, said) in zip(_SIZES, replays, strict=True):
            assert "recorded ones at all" in said
            speed = float(re.findall(r"Replayed at ([\d,]+)", said)[0].replace(",", ""))
            yield Row(f"`replay`, {size}: reading, estimating, scoring and the CSV", speed, "× real time")
        yield from tenfold("`replay`", _SIZES, *replays, streams=True)
        analyses = [cost_of(folder, "experiment", path, "--out", path.stem) for path in paths]
        yield from tenfold("`experiment RECORDING`", _SIZES, *analyses, streams=False)


async def _wander(path: Path, seconds: float) -> None:
    rng = random.Random(0)
    config = load_config(sim={"render": False, "seed": 77}, recording={"file": path})
    async with open_controller(config) as vehicle:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await vehicle.follow([(rng.uniform(100, 540), rng.uniform(100, 380)) for _ in range(1000)])
