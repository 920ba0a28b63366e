"""What the live page can do to a simulated world."""

import asyncio
import math
from collections.abc import Sequence
from functools import cached_property

from rc_async.assembly.demo import Demo
from rc_async.events import Fault
from rc_async.geometry.plane import Point
from rc_async.loop.controller import Controller
from sims.pose import Pose
from sims.view import FIELD_WIDTH_M
from sims.world import World

_SETTLING_S = 0.6
_LOOK_EVERY_S = 1.0
_LOOKS_OUTSIDE = 3
_RECTANGLE_M = (1.2, 0.8)


class SimulatorControls:
    def __init__(self, world: World, controller: Controller, demo: Demo) -> None:
        self.put_back_at = -math.inf
        self._world, self._controller, self._demo = world, controller, demo
        self._loop = asyncio.get_running_loop()
        self._next_look: asyncio.TimerHandle | None = None

    @cached_property
    def rectangle(self) -> tuple[list[Point], tuple[float, float]]:
        """It lies in the middle of the floor, for practice with the Floor tool."""
        view = self._world.view
        width, height = (side / view.scale for side in view.size)
        middle_x, middle_y = (width - 1) / 2, (height - 1) / 2
        half_x, half_y = (side * width / FIELD_WIDTH_M / 2 for side in _RECTANGLE_M)
        signs = (-1, -1), (1, -1), (1, 1), (-1, 1)
        corners = [view.show(Pose(middle_x + x * half_x, middle_y + y * half_y, 0)) for x, y in signs]
        return [(corner.x, corner.y) for corner in corners], _RECTANGLE_M

    @property
    def is_demo_driving(self) -> bool:
        return self._demo.is_driving

    def start_demo(self, first_lap: Sequence[Point] | None = None) -> None:
        self._demo.start(first_lap)

    def end_demo(self) -> None:
        self._demo.end()

    def set_delay(self, delay_ms: float) -> None:
        """An agent that was told the old delay is told the new one. Otherwise it measures it again."""
        config = self._controller.config
        was_told = config.delay_ms is not None or config.calibration is not None
        sim = config.sim.model_copy(update={"delay_ms": delay_ms})
        self._world.set_delay(delay_ms / 1000)
        self._start_afresh({"sim": sim, "delay_ms": delay_ms if was_told else None})

    def put_back(self) -> None:
        self.put_back_at = self._loop.time()
        self._world.body.put_down(self._world.start, self.put_back_at)
        self._start_afresh({})

    def keep_in_view(self) -> None:
        """From now on a vehicle that left the field is put back, so that the run can go on."""
        if not self._next_look:
            self._look(0)

    def close(self) -> None:
        if self._next_look:
            self._next_look.cancel()

    def _start_afresh(self, changes: dict[str, object]) -> None:
        """It halts, and is tracked again once the picture has caught up with it."""
        config = self._controller.config
        self._controller.reconfigure(config.model_copy(update=changes))
        self._controller.restart_tracking(self._world.delay_s + config.add_delay_ms / 1000 + _SETTLING_S)

    def _look(self, looks_outside: int) -> None:
        looks_outside = looks_outside + 1 if self._is_outside() else 0
        if looks_outside == _LOOKS_OUTSIDE:
            self._controller.stream.publish(
                Fault(self._loop.time(), "The vehicle left the field, and was put back at the start.")
            )
            self.put_back()
        self._next_look = self._loop.call_later(_LOOK_EVERY_S, self._look, looks_outside)

    def _is_outside(self) -> bool:
        if not (pilot := self._controller.pilot):
            return False
        x, y, _ = self._world.view.show(self._world.body.pose_at(self._loop.time()))
        return pilot.arena.without_zones().clearance_at(pilot.tracker.floor.from_image((x, y))) < 0
