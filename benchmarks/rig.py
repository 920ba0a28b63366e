"""`--hw real`, against a simulated world behind an MJPEG stream and a serial port."""

import asyncio
import contextlib
import subprocess
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.program import PROGRAM, environment
from sims.camera import SimulatedCamera
from sims.chassis import PRESETS
from sims.serve.mjpeg import MjpegServer
from sims.serve.terminal import serve_on_terminal
from sims.world import World

ROUTE = ["--target", "480,100", "--target", "80,100", "--target", "580,240"]


@dataclass
class Run:
    started_at: float
    process: subprocess.Popen[bytes]
    frames_sent: int = 0


def start(folder: Path, *arguments: str) -> Run:
    started_at, command = time.monotonic(), [*PROGRAM, *arguments]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return Run(started_at, subprocess.Popen(command, cwd=folder, env=environment(folder), **quiet))


@contextlib.asynccontextmanager
async def once_moving(
    folder: Path, *options: str, vehicle: str = "thesis", fps: float = 15, size: tuple[int, int] = (640, 480)
) -> AsyncIterator[Run]:
    """From the moment that its first move begins."""
    world = World(PRESETS[vehicle])
    camera = SimulatedCamera(world.body.pose_at, seed=9, size=size, fps=fps, lost_fraction=0, jitter_s=0)
    async with camera, MjpegServer() as stream, serve_on_terminal(world.link) as port:

        async def film() -> None:
            while await stream.watched.wait():
                stream.show((await camera.read()).image)
                run.frames_sent += 1

        run = start(
            folder, "--hw", "real", "--camera", stream.url, "--vehicle", f"serial:{port}", *ROUTE, *options
        )
        filming = asyncio.create_task(film())
        try:
            while world.body.pose_at(asyncio.get_running_loop().time()) == world.start:
                assert run.process.poll() is None
                await asyncio.sleep(0.01)
            yield run
            assert run.process.poll() is None
        finally:
            filming.cancel()
            run.process.terminate()
            await asyncio.to_thread(run.process.wait)
