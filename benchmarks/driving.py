"""What driving costs, with the recorder on and nobody on the live page."""

import asyncio
import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.program import cost_of, cpu_used_s, memory_mb, running, scratch_folder, tenfold
from benchmarks.rig import ROUTE, once_moving
from benchmarks.timing import Row
from rc_async import Estimated, read_events

_DRIVING_S = 8
_FAST_FPS = 120
_CORE = "% of a core"


class _Load(NamedTuple):
    cpu_percent: float
    peak_mb: float
    sent_per_s: float
    fused_per_s: float


def measure() -> Iterator[Row]:
    for size, goals in ((640, 480), ("10 %", "150 MB")), ((1920, 1080), ("", "")):
        ours, peer = (asyncio.run(_drive("--detector", detector, size=size)) for detector in ("cnn", "aruco"))
        what, name = "{}×{} at 15 fps, step vehicle".format(*size), "with cv2.aruco"
        yield Row(f"{what}: CPU", ours.cpu_percent, _CORE, name, peer.cpu_percent, goals[0])
        yield Row(f"{what}: peak memory", ours.peak_mb, "MB", name, peer.peak_mb, goals[1])
    timed = asyncio.run(_drive(vehicle="tt"))
    yield Row("640×480 at 15 fps, timed vehicle: CPU", timed.cpu_percent, _CORE, goal="10 %")
    for kind, vehicle in ("step", "thesis"), ("timed", "tt"):
        fast = asyncio.run(_drive(vehicle=vehicle, fps=_FAST_FPS))
        what = f"640×480 at {_FAST_FPS} fps, {kind} vehicle"
        yield Row(
            f"{what}: frames fused", fast.fused_per_s, "a second", goal=f"the {fast.sent_per_s:.4g} sent"
        )
        yield Row(f"{what}: CPU time a frame", 10 * fast.cpu_percent / fast.fused_per_s, "ms")
    with scratch_folder() as folder:
        yield from _in_two_processes(folder)
        yield from _in_virtual_time(folder)


async def _drive(*options: str, **rig: Any) -> _Load:  # noqa: ANN401
    with scratch_folder() as folder:
        async with once_moving(folder, "--record", "run.mcap", *options, **rig) as run:
            pid = run.process.pid
            from_s, frames_before, cpu_before_s = time.monotonic(), run.frames_sent, cpu_used_s(pid)
            await asyncio.sleep(_DRIVING_S)
            span_s, sent = time.monotonic() - from_s, run.frames_sent - frames_before
            cpu_s, peak_mb = cpu_used_s(pid) - cpu_before_s, memory_mb(pid, "VmHWM")
        # Both processes read the same monotonic clock.
        events = read_events(folder / "run.mcap")
        fused = sum(isinstance(event, Estimated) and 0 <= event.at - from_s < span_s for event in events)
    return _Load(100 * cpu_s / span_s, peak_mb, sent / span_s, fused / span_s)


def _in_two_processes(folder: Path) -> Iterator[Row]:
    with running(folder, ["serve-sim"], r"--camera (\S+) --vehicle (\S+)") as (_, world):
        serve = ["serve-sightings", "--camera", world[1], "--bind", "tcp://127.0.0.1:0"]
        with running(folder, serve, r"(tcp://[\d.]+:\d+)") as (server, url):
            drive = ["--hw", "real", "--positions", url[1], "--vehicle", world[2], *ROUTE]
            with running(folder, drive, "Driving") as (driver, _):
                pids = {"`serve-sightings`": server, "Driving by `--positions`": driver}
                before_s = {pid: cpu_used_s(pid) for pid in pids.values()}
                time.sleep(_DRIVING_S)
                for what, pid in pids.items():
                    cpu_s = cpu_used_s(pid) - before_s[pid]
                    yield Row(f"{what}, 640×480 at 15 fps: CPU", 100 * cpu_s / _DRIVING_S, _CORE)


def _in_virtual_time(folder: Path) -> Iterator[Row]:
    yield from cost_of(folder, "--fast").rows("The demo with `--fast`")
    rng, costs = random.Random(0), []
    for count in 30, 300:
        targets = [[rng.randrange(100, 540), rng.randrange(100, 380)] for _ in range(count)]
        (folder / "route.toml").write_text(f"targets = {targets}\n[sim]\nrender = false\nseed = 78\n")
        costs.append(cost_of(folder, "--fast", "--config", "route.toml"))
    yield from tenfold("A route with `--fast`", ("30 targets", "300 targets"), *costs, streams=True)
