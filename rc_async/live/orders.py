"""What the page may ask for."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal, Protocol

from pydantic import Field

from hal.contracts.vision import Offload
from hal.errors import InputError
from rc_async.camera_calibration.mapping import with_floor_points
from rc_async.camera_calibration.saved import save_camera
from rc_async.config.choices import AgentName
from rc_async.config.loading import checked
from rc_async.config.polygon import Polygon
from rc_async.config.run import Config, FieldConfig
from rc_async.config.section import Point, Section
from rc_async.events import Arrived
from rc_async.loop.controller import Controller
from rc_async.loop.pilot import Pilot

_ForVehicle = Literal["stop", "release", "go", "add", "clear"]
_ForSetUp = Literal["zone", "undo_zone", "floor"]
_ForSimulation = Literal["agent", "delay", "put_back"]
_Metres = Annotated[float, Field(ge=0.05, le=1000)]


class Order(Section):
    do: Literal[_ForVehicle, _ForSetUp, _ForSimulation, "picture"]
    point: Point | None = None
    polygon: Polygon | None = None
    agent: AgentName | None = None
    delay_ms: float | None = Field(default=None, ge=0, le=3000)
    sides_m: tuple[_Metres, _Metres] | None = None


class Simulation(Protocol):
    def set_delay(self, delay_ms: float) -> None: ...

    def put_back(self) -> None: ...

    def keep_in_view(self) -> None: ...

    def close(self) -> None: ...


class Helm:
    """Carries out orders. One that cannot be raises `InputError`, and changes nothing."""

    def __init__(
        self,
        controller: Controller,
        simulation: Simulation | None,
        offload: Offload,
        tell: Callable[[str], None],
    ) -> None:
        self.is_manned = True
        self._offload, self._tell = offload, tell
        self._controller = controller
        self._simulation = simulation
        self._zones_in_config = len(controller.config.field.keep_out)

    @property
    def has_drawn_zone(self) -> bool:
        return len(self._controller.config.field.keep_out) > self._zones_in_config

    def obey(self, order: Order) -> None:
        if not self.is_manned:
            return
        controller, simulation = self._controller, self._simulation
        zones = controller.config.field.keep_out
        match order:
            case Order(do="stop"):
                controller.stop()
            case Order(do="release"):
                controller.release()
            case Order(do="go" | "add", point=(x, y)):
                self._go_to(x, y, in_place_of_route=order.do == "go")
            case Order(do="clear"):
                controller.abandon_trips("The route was cleared on the live page.")
            case Order(do="zone", polygon=tuple(polygon)):
                self._set_zones((*zones, polygon))
            case Order(do="undo_zone") if self.has_drawn_zone:
                self._set_zones(zones[:-1])
            case Order(do="floor", polygon=tuple(corners), sides_m=(first_m, second_m)):
                self._set_floor(corners, ((0, 0), (first_m, 0), (first_m, second_m), (0, second_m)))
            case Order(do="agent", agent=str(agent)) if simulation:
                controller.reconfigure(controller.config.model_copy(update={"agent": agent}))
            case Order(do="delay", delay_ms=float(delay_ms)) if simulation:
                simulation.set_delay(delay_ms)
            case Order(do="put_back") if simulation:
                simulation.put_back()
            case _:
                raise InputError(f"The order '{order.do}' is incomplete, or does not apply to this run.")

    def _go_to(self, x: float, y: float, *, in_place_of_route: bool) -> None:
        controller = self._controller
        self._pilot().check_target((x, y))
        if in_place_of_route:
            controller.abandon_trips("A target from the live page took the route's place.")
        controller.go_to(x, y).add_done_callback(_drop_outcome)
        if self._simulation:
            self._simulation.keep_in_view()

    def _set_zones(self, zones: tuple[Polygon, ...]) -> None:
        config = self._controller.config
        field = checked(FieldConfig, {**dict(config.field), "keep_out": zones}, "The zone was not added")
        self._controller.reconfigure(config.model_copy(update={"field": field}))

    def _set_floor(self, points_px: Polygon, points_m: Polygon) -> None:
        config = self._controller.config
        heights = config.floor.model_dump(include={"tag_height_m", "camera_height_m"}) if config.floor else {}
        config = with_floor_points(config, self._pilot().start.frame_size, points_px, points_m, **heights)
        self._controller.abandon_trips("The floor was changed on the live page.")
        self._controller.reconfigure(config)
        if config.hw == "sim":
            self._tell("The floor is set for this run.")
        else:
            saving = asyncio.ensure_future(self._offload(partial(_save_floor, config)))
            saving.add_done_callback(lambda _: saving.cancelled() or self._tell(saving.result()))

    def _pilot(self) -> Pilot:
        if not self._controller.pilot:
            raise InputError("The vehicle has not been seen yet. Put it in view first.")
        return self._controller.pilot


def _save_floor(config: Config) -> str:
    try:
        return f"The floor is set, and saved for this camera in {save_camera(config)}"
    except (InputError, OSError) as error:
        return f"The floor is set for this run, but could not be saved: {error}"


def _drop_outcome(trip: asyncio.Future[Arrived]) -> None:
    """A failure reaches the page as a `Fault`."""
    if not trip.cancelled():
        trip.exception()
