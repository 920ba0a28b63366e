"""The route that the simulator drives when the user gives none."""

import asyncio
import math
from collections.abc import Sequence
from typing import Self

import structlog

from hal.errors import InputError
from rc_async.errors import TripCalledOff, TripFailed
from rc_async.events import Fault
from rc_async.geometry.plane import Point
from rc_async.loop.controller import Controller
from rc_async.loop.pilot import Pilot

DEMO_ROUTE = ((320.0, 330.0), (480.0, 120.0), (200.0, 150.0))
"""Like the lengths below, it is for a picture 640 pixels wide."""
_SEARCH_STEP_PX = 20
_ROOM_PX = 45.0
"""About one step of the thesis's vehicle: enough to turn in, and to keep two targets apart."""
_PAUSE_AFTER_FAILURE_S = 2.0
_POLL_S = 0.01


def demo_route(pilot: Pilot) -> list[Point]:
    """The user did not choose these targets, so one that the field forbids moves to the nearest with room."""
    width, height = pilot.start.frame_size
    scale = width / 640
    step, ample = round(_SEARCH_STEP_PX * scale), _ROOM_PX * scale
    grid = [(x, y) for x in range(0, width, step) for y in range(0, height, step)]
    route: list[Point] = []

    def suits(point: Point, room: float) -> bool:
        try:
            pilot.check_target(point)
        except InputError:
            return False
        is_apart = all(math.dist(point, other) > 2 * ample for other in route)
        return is_apart and pilot.arena.clearance_at(pilot.tracker.floor.from_image(point)) >= room

    for wanted in ((x * scale, y * scale) for x, y in DEMO_ROUTE):
        nearest_first = [wanted, *sorted(grid, key=lambda point: math.dist(point, wanted))]
        found = (point for room in (ample, 0.0) for point in nearest_first if suits(point, room))
        if point := next(found, None):
            route.append((float(point[0]), float(point[1])))
    if len(route) < 2:
        raise TripFailed("The field and its keep-out zones leave no room for the demo route.")
    return route


class Demo:
    """It drives once, or with `ui.stay` until it is ended or other targets are queued."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._current: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    @property
    def is_driving(self) -> bool:
        return self._current is not None and not self._current.done()

    def start(self, first_lap: Sequence[Point] | None = None) -> asyncio.Task[None]:
        """The task may raise `TripFailed`, which listeners hear of as a `Fault`."""
        self._current = task = asyncio.create_task(self._drive(first_lap))
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def end(self) -> None:
        """No further lap starts."""
        self._current = None

    async def _drive(self, lap: Sequence[Point] | None) -> None:
        controller, stays = self._controller, self._controller.config.ui.stay
        while not controller.pilot:  # noqa: ASYNC110
            await asyncio.sleep(_POLL_S)
        while self._current is asyncio.current_task() and not controller.targets:
            try:
                await controller.follow(self._new_lap() if lap is None else lap)
            except InputError as change:
                raise TripCalledOff(str(change)) from None
            except TripFailed as failure:
                if isinstance(failure, TripCalledOff) or not stays:
                    raise
                await asyncio.sleep(_PAUSE_AFTER_FAILURE_S)
            if not stays:
                return
            lap = None
        raise TripCalledOff("The live page has taken over from the demo route.")

    def _new_lap(self) -> list[Point]:
        assert self._controller.pilot
        try:
            return demo_route(self._controller.pilot)
        except TripFailed as failure:
            self._controller.stream.publish(Fault(asyncio.get_running_loop().time(), str(failure)))
            raise

    def _forget(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and not isinstance(task.exception(), TripFailed | None):
            structlog.get_logger().error("The demo route failed", exc_info=task.exception())
