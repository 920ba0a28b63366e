"""A world's camera, sightings and vehicle, each behind the interface that real hardware has."""

import asyncio
import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn, TextIO

from hal.sightings.zeromq import SightingPublisher
from sims.serve.mjpeg import MjpegServer
from sims.serve.terminal import serve_on_terminal
from sims.world import World

_TRUTH_PERIOD_S = 0.05


@dataclass(frozen=True)
class Addresses:
    """As `--camera`, `--positions` and `--vehicle` take them."""

    camera: str
    positions: str
    vehicle: str


async def serve_world(world: World, on_ready: Callable[[Addresses], None], tag_id: int = 0) -> None:
    """On free loopback ports, until cancelled."""
    async with contextlib.AsyncExitStack() as stack:
        stream = await stack.enter_async_context(MjpegServer())
        publisher = stack.enter_context(SightingPublisher("tcp://127.0.0.1:0"))
        port = await stack.enter_async_context(serve_on_terminal(world.link))
        tasks = await stack.enter_async_context(asyncio.TaskGroup())
        tasks.create_task(_film(world, tag_id, stream))
        on_ready(Addresses(stream.url, publisher.url, f"serial:{port}"))
        await publisher.relay(await stack.enter_async_context(world.sightings(with_heading=True)))


async def write_truth(world: World, rows: TextIO) -> NoReturn:
    """Where the vehicle really is, as CSV in the camera's pixels."""
    clock = asyncio.get_running_loop().time
    started_at = clock()
    print("seconds,x,y,heading_deg,moving", file=rows)
    while True:
        x, y, heading_rad = world.view.show(world.body.pose_at(clock()))
        pose = f"{x:.2f},{y:.2f},{math.degrees(heading_rad) % 360:.1f}"
        print(f"{clock() - started_at:.3f},{pose},{world.firmware.moving:d}", file=rows, flush=True)
        await asyncio.sleep(_TRUTH_PERIOD_S)


async def _film(world: World, tag_id: int, stream: MjpegServer) -> NoReturn:
    async with world.camera(tag_id) as camera:
        while True:
            await stream.watched.wait()
            frame = await camera.read()
            stream.show(frame.image, frame.captured_at)
