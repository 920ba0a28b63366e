"""What viewers of the live page cost the program and its control loop."""

import asyncio
import contextlib
import multiprocessing
import os
import random
import select
import sys
import time
import tty
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import aiohttp
import numpy as np

from benchmarks.program import PROGRAM, cpu_used_s, memory_mb, running, scratch_folder
from benchmarks.timing import Row
from rc_async import CommandReport, Halt, Stage, Status, read_events

_TIRELESS_PROGRAM = [
    sys.executable,
    "-c",
    "from rc_async.agents import thesis; thesis.MOST_STEPS = thesis.STUCK_STEPS = 10**9;"
    " import rc_async.__main__",
]
"""It does not give up on a vehicle that gets nowhere."""
_WARM_UP_S = 5
_ACKS_S = 15
_WATCHED_S = 40


def measure() -> Iterator[Row]:
    with scratch_folder() as folder:
        yield from _acks(folder)
        yield from _demo(folder)


def _acks(folder: Path) -> Iterator[Row]:
    """Timed on the vehicle's side of a serial port, which answers every step within 30 ms."""
    for viewers in 0, 5:
        ours, theirs = os.openpty()
        tty.setraw(theirs)
        with (
            running(folder, ["serve-sim"], r"--camera (\S+)") as (_, camera),
            ThreadPoolExecutor() as thread,
        ):
            started: Future[int] = Future()
            vehicle = thread.submit(_act_as_vehicle, ours, _ACKS_S, started)
            devices = ["--hw", "real", "--camera", camera[1], "--vehicle", f"serial:{os.ttyname(theirs)}"]
            agent = ["--agent", "naive", "--delay", "260", "--target", "500,100"]
            with _watched([*devices, *agent], folder, viewers, _TIRELESS_PROGRAM) as pid:
                started.set_result(pid)
                wall_ms, cpu_ms = zip(*vehicle.result(), strict=True)
        os.close(ours)
        os.close(theirs)
        yield from _percentiles(f"ack to next command on the wire, {viewers} viewers", wall_ms)
        yield from _percentiles(f"CPU spent between the two, {viewers} viewers", cpu_ms)


def _demo(folder: Path) -> Iterator[Row]:
    """The demo with its recording, so the figures include drawing the simulated picture."""
    for viewers, duration_s in (0, _WATCHED_S / 4), (5, _WATCHED_S):
        with _watched(["--stay", "--record", f"{viewers}.mcap"], folder, viewers) as pid:
            time.sleep(_WARM_UP_S)
            cpu_s = cpu_used_s(pid)
            time.sleep(duration_s / 2)
            halfway_mb = memory_mb(pid)
            time.sleep(duration_s / 2)
            later_cpu_s, last_mb = cpu_used_s(pid), memory_mb(pid)
        yield Row(
            f"CPU for the demo, {viewers} viewers", 100 * (later_cpu_s - cpu_s) / duration_s, "% of a core"
        )
        yield Row(f"memory, {viewers} viewers", last_mb, "MB")
        yield Row(
            f"memory gained in the last {duration_s / 2:.0f} s, {viewers} viewers", last_mb - halfway_mb, "MB"
        )
    yield from _percentiles(
        "ack to next command in the predictive agent, 5 viewers", _gaps_ms(folder / "5.mcap")
    )


@contextlib.contextmanager
def _watched(arguments: list[str], folder: Path, viewers: int, program: list[str] = PROGRAM) -> Iterator[int]:
    with running(folder, [*arguments, "--ui", "127.0.0.1:0"], r"Live page: (\S+)", program) as (pid, url):
        audience = multiprocessing.Process(target=_watch, args=(url[1] + "live", viewers))
        audience.start()
        try:
            yield pid
            assert audience.is_alive() or not viewers
        finally:
            audience.kill()


def _watch(url: str, viewers: int) -> None:
    async def view(client: aiohttp.ClientSession, reads: bool) -> None:
        async with client.ws_connect(url) as socket:
            while True:
                await socket.send_json({"do": "picture"})
                if not reads:
                    await asyncio.sleep(0.06)
                while reads and (await socket.receive()).type is not aiohttp.WSMsgType.BINARY:
                    assert not socket.closed

    async def view_together() -> None:
        async with aiohttp.ClientSession() as client:
            await asyncio.gather(*(view(client, reads=index > 0) for index in range(viewers)))

    asyncio.run(view_together())


def _act_as_vehicle(port: int, seconds: float, pid: Future[int]) -> list[tuple[float, float]]:
    """From each ack to the next step, in ms: the wall time, and the CPU time of all the program's threads."""
    gaps_ms, acked, rng, warm_at = [], None, random.Random(0), time.monotonic() + _WARM_UP_S
    while time.monotonic() < warm_at + seconds and select.select([port], [], [], 2 * _WARM_UP_S)[0]:
        now = time.monotonic()
        for kind, number, *_ in map(bytes.split, os.read(port, 256).splitlines()):
            if acked:
                time.sleep(0.0005)  # Another core's CPU time is booked when the thread there next sleeps.
                gaps_ms.append((1000 * (now - acked[0]), 1000 * (cpu_used_s(pid.result()) - acked[1])))
            time.sleep(rng.uniform(0.01, 0.03))
            acked = (time.monotonic(), cpu_used_s(pid.result())) if kind in b"FLR" and now > warm_at else None
            os.write(port, (b"ERR %s\n" if kind == b"M" else b"OK %s\n") % number)
    return gaps_ms


def _gaps_ms(recording: Path) -> list[float]:
    """From each move's OK to the next command, unless the agent said that it chose to wait."""
    gaps_ms, acked_at = [], None
    for event in read_events(recording):
        match event:
            case CommandReport(at, _, command, Stage.ENDED) if not isinstance(command, Halt):
                acked_at = at
            case CommandReport(at, _, _, Stage.SENT) if acked_at:
                gaps_ms.append(1000 * (at - acked_at))
                acked_at = None
            case Status(_, doing) if not doing.startswith(("Driving", "Turning")):
                acked_at = None
    return gaps_ms


def _percentiles(what: str, values_ms: Sequence[float]) -> Iterator[Row]:
    for percent in 50, 99:
        yield Row(f"{what}: p{percent} of {len(values_ms)}", float(np.percentile(values_ms, percent)), "ms")
