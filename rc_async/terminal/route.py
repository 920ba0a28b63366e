"""The command line's route, and what becomes of the run when the live page has a say in it."""

import asyncio
import cmath
import contextlib
import math
from collections.abc import Awaitable, Sequence

import structlog

from hal.errors import InputError
from rc_async.assembly.demo import Demo
from rc_async.config.section import Target
from rc_async.errors import CAMERA_MOVED, TripCalledOff, TripFailed
from rc_async.events import Arrived, Event
from rc_async.geometry.plane import Point
from rc_async.loop.controller import Controller
from rc_async.loop.metres import metres_to_pixels
from rc_async.paths.loading import PathFile

_POLL_S = 0.1


async def drive_route(controller: Controller, demo: Demo, path: PathFile | None = None) -> None:
    """Returns only if every target was reached."""
    config, log = controller.config, structlog.get_logger()
    if path or config.targets or config.targets_m:
        await _drive_given_route(controller, path)
        if not config.ui.stay:
            return
    elif config.hw == "sim":
        with contextlib.suppress(TripCalledOff):
            await demo.start()
            if not controller.targets:
                return
    if config.ui.enabled:
        log.info("Click on the live page to drive. Ctrl-C ends the run.")
    else:
        log.warning("With no target and no live page, the vehicle will only wait. Ctrl-C ends the run.")
    await asyncio.Event().wait()


async def _drive_given_route(controller: Controller, path: PathFile | None) -> None:
    """Trips that the page added, or put in its place, are finished too."""
    failure = None
    try:
        await (_follow_path(controller, path) if path else _follow_through_camera_moves(controller))
    except TripFailed as error:
        failure = error
        if isinstance(error, TripCalledOff):
            structlog.get_logger().warning(str(error))
    while controller.targets:  # noqa: ASYNC110
        await asyncio.sleep(_POLL_S)
    if failure and not controller.config.ui.stay:
        raise failure


async def _follow_path(controller: Controller, path: PathFile) -> None:
    while not (pilot := controller.pilot):  # noqa: ASYNC110
        await asyncio.sleep(_POLL_S)
    try:
        trip = controller.follow_path(path.in_field(pilot.arena, pilot.tracker.floor))
    except InputError as mistake:
        raise InputError(f"{controller.config.path}: {mistake}") from None
    await _finish(controller, trip)


async def _finish(controller: Controller, route: Awaitable[object]) -> None:
    """A place is a bad option only under the config that the route began with."""
    first_config = controller.config
    try:
        await route
    except InputError as mistake:
        if controller.config is first_config:
            raise
        raise TripCalledOff(str(mistake)) from None


async def _in_pixels(controller: Controller, targets_m: Sequence[Target]) -> list[Target]:
    """A heading is from the floor's own x axis, and clockwise in the picture."""
    pixels = await metres_to_pixels(controller, [(x, y) for x, y, *_ in targets_m])

    def in_picture(pixel: Point, heading_deg: float) -> float:
        assert controller.pilot
        floor = controller.pilot.tracker.floor
        x_axis = complex(*floor.from_metres((1, 0))) - complex(*floor.from_metres((0, 0)))
        ahead = complex(*floor.from_image(pixel)) + cmath.rect(
            1, cmath.phase(x_axis) + math.radians(heading_deg)
        )
        return math.degrees(cmath.phase(complex(*floor.to_image((ahead.real, ahead.imag))) - complex(*pixel)))

    return [
        (*pixel, in_picture(pixel, target[2])) if target[2:] else pixel
        for pixel, target in zip(pixels, targets_m, strict=True)
    ]


async def _follow_through_camera_moves(controller: Controller) -> None:
    """The rest of the route is given again, since its metres now lie at other pixels."""
    config, reached = controller.config, 0

    def count(event: Event) -> None:
        nonlocal reached
        reached += isinstance(event, Arrived)

    controller.stream.listen(count)
    try:
        while True:
            targets = config.targets[reached:] or await _in_pixels(controller, config.targets_m[reached:])
            try:
                return await _finish(controller, controller.follow(targets))
            except TripCalledOff as reason:
                if not str(reason).startswith(CAMERA_MOVED):
                    raise
    finally:
        controller.stream.forget(count)
