"""The command line's route, and what becomes of the run when the live page has a say in it."""

import asyncio
import contextlib
from collections.abc import Sequence

import structlog

from hal.errors import InputError
from rc_async.assembly.demo import Demo
from rc_async.errors import CAMERA_MOVED, TripCalledOff, TripFailed
from rc_async.events import Arrived, Event
from rc_async.geometry.plane import Point
from rc_async.loop.controller import Controller
from rc_async.loop.metres import metres_to_pixels

_POLL_S = 0.1


async def drive_route(controller: Controller, demo: Demo) -> None:
    """Returns only if every target was reached."""
    config, log = controller.config, structlog.get_logger()
    if config.targets or config.targets_m:
        await _drive_given_route(controller)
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


async def _drive_given_route(controller: Controller) -> None:
    """Trips that the page added, or put in its place, are finished too."""
    failure = None
    try:
        await _follow_through_camera_moves(controller)
    except TripFailed as error:
        failure = error
        if isinstance(error, TripCalledOff):
            structlog.get_logger().warning(str(error))
    while controller.targets:  # noqa: ASYNC110
        await asyncio.sleep(_POLL_S)
    if failure and not controller.config.ui.stay:
        raise failure


async def _follow(controller: Controller, targets: Sequence[Point]) -> None:
    """A target is a bad option only under the config that the route began with."""
    first_config = controller.config
    try:
        await controller.follow(targets)
    except InputError as mistake:
        if controller.config is first_config:
            raise
        raise TripCalledOff(str(mistake)) from None


async def _follow_through_camera_moves(controller: Controller) -> None:
    """The rest of the route is given again, since its metres now lie at other pixels."""
    config, reached = controller.config, 0

    def count(event: Event) -> None:
        nonlocal reached
        reached += isinstance(event, Arrived)

    controller.stream.listen(count)
    try:
        while True:
            targets = config.targets[reached:] or await metres_to_pixels(
                controller, config.targets_m[reached:]
            )
            try:
                return await _follow(controller, targets)
            except TripCalledOff as reason:
                if not str(reason).startswith(CAMERA_MOVED):
                    raise
    finally:
        controller.stream.forget(count)
