"""Carrying out the page's orders."""

import asyncio
import math
from collections.abc import Callable
from functools import partial

import numpy as np

from hal.contracts.vision import Offload
from hal.errors import InputError
from rc_async.config.polygon import Polygon
from rc_async.config.run import Config
from rc_async.events import Arrived
from rc_async.geometry.mapping import with_floor_points
from rc_async.geometry.plane import Point
from rc_async.live.clips import Clips
from rc_async.live.hand import HandControl
from rc_async.live.orders import Order
from rc_async.live.refusals import MOST_TARGETS, MOST_ZONES, Reason, Refused
from rc_async.live.services import Simulation, Store
from rc_async.live.smoothing import smooth_path
from rc_async.live.units import has_metres
from rc_async.live.view import Tone, View
from rc_async.live.zones import depth_in, depth_in_zones, would_cover
from rc_async.loop.controller import Controller
from rc_async.loop.orders import DriveAt, FollowPath, GoTo, Pursue
from rc_async.loop.pilot import Pilot

_THINNEST_ZONE_PX = 4.0

Leg = GoTo | FollowPath | Pursue
Outcome = asyncio.Future[Arrived]


class OrderHandler:
    """An order that cannot be carried out raises `InputError`, and changes nothing."""

    def __init__(
        self,
        controller: Controller,
        view: View,
        simulation: Simulation | None,
        store: Store,
        clips: Clips,
        offload: Offload,
    ) -> None:
        self.is_open = True
        self._controller, self._view, self._store, self._offload = controller, view, store, offload
        self._simulated, self._clips, self._hand = simulation, clips, HandControl(controller)
        self._own_outcomes: set[Outcome] = set()
        self._stops = 0
        self._before_floor: Config | None = None

    def state(self) -> dict[str, object]:
        return {
            "stops": self._stops,
            "can_save_zones": self._store.has_unsaved_zones(self._controller.config),
            "can_undo_floor": self._before_floor is not None,
            "headings": [_heading_deg(leg) for leg, _ in self._route()[:MOST_TARGETS]],
            "clip": self._clips.state(),
        }

    def obey(self, order: Order, sender: object = None) -> None:
        if not self.is_open:
            raise Refused(Reason.ENDED)
        match order.do:
            case "keep_waiting":
                self._controller.keep_waiting()
            case "let_go":
                self._hand.let_go(sender)
            case "drive" | "drive_unseen" | "pursue":
                self._drive_by_hand(order, sender)
            case _:
                news = self._carry_out(order)
                self._view.forget_notices()
                if news:
                    self._view.tell(news, "plain")

    def note_departure(self, sender: object) -> None:
        if self.is_open:
            self._hand.let_go(sender)

    def _carry_out(self, order: Order) -> str | None:
        """Gives what every viewer should be told, if anything."""
        controller = self._controller
        match order:
            case Order(do="stop"):
                self._stops += 1
                controller.stop()
            case Order(do="release"):
                if order.stops not in (None, self._stops):
                    raise Refused(Reason.STOPPED_AGAIN)
                controller.release()
            case Order(do="go" | "add"):
                heading = None if order.heading_deg is None else math.radians(order.heading_deg)
                self._go(GoTo(self._target_of(order), heading), in_place_of_route=order.do == "go")
            case Order(do="path", line=tuple(line)):
                self._go(FollowPath(tuple(smooth_path(line, order.screen_pixel))), in_place_of_route=True)
            case Order(do="record_clip"):
                self._clips.start()
            case Order(do="save_clip"):
                self._clips.save()
            case Order(do="clear"):
                self._call_off("The route was cleared on the live page.")
            case Order(do="zone", polygon=tuple(polygon)):
                return self._add_zone(polygon)
            case Order(do="remove_zone", polygon=tuple(polygon)):
                self._remove_zone(polygon)
            case Order(do="save_zones"):
                saving = partial(self._store.save_zones, controller.config, self._frame_size())
                self._save(saving, "The zones are saved. Later runs with this camera will use them.")
            case Order(do="floor", corners=tuple(corners), sides_m=(x_m, y_m)):
                return self._set_floor(corners, x_m, y_m)
            case Order(do="undo_floor"):
                return self._undo_floor()
            case Order(do="clear_results"):
                self._view.clear_results()
            case Order(do="agent", agent=str(agent)):
                self._simulation()
                controller.reconfigure(controller.config.model_copy(update={"agent": agent}))
            case Order(do="delay", delay_ms=float(delay_ms)):
                self._simulation().set_delay(delay_ms)
            case Order(do="put_back"):
                self._simulation().put_back()
            case Order(do="demo"):
                simulation = self._simulation()
                simulation.start_demo()
                controller.abandon_trips("The demo route was started on the live page.")
                simulation.put_back()
                simulation.keep_in_view()
            case _:
                raise Refused(Reason.NOT_UNDERSTOOD)
        return None

    def _target_of(self, order: Order) -> Point:
        if order.point:
            return order.point
        if not order.point_m:
            raise Refused(Reason.BAD_PLACE)
        pilot = self._pilot()
        if not has_metres(pilot) or pilot.start.config.floor != self._controller.config.floor:
            raise Refused(Reason.NO_METRES)
        place = pilot.tracker.floor.from_metres(order.point_m)
        # A lens's model can fold a place far outside the picture back into it.
        if depth_in(pilot.arena.boundary, place) < -pilot.arena.body_radius:
            raise Refused(Reason.OUTSIDE_FIELD)
        return pilot.tracker.floor.to_image(place)

    def _drive_by_hand(self, order: Order, sender: object) -> None:
        self._hand.check(order, sender)
        if order.do == "pursue":
            self._check(GoTo(target := self._target_of(order)))
            self._hand.pursue(target, sender)
        elif self._view.is_in_view:
            self._hand.drive(order, sender, self._pilot())
        elif order.do == "drive_unseen":
            self._hand.drive_unseen(order, sender)
        else:
            raise Refused(Reason.NOT_IN_VIEW)
        if self._simulated:
            self._simulated.end_demo()
            self._simulated.keep_in_view()

    def _go(self, leg: Leg, *, in_place_of_route: bool) -> None:
        self._check(leg)
        if in_place_of_route:
            self._call_off("A target from the live page took the route's place.")
        elif len(self._controller.targets) >= MOST_TARGETS:
            raise Refused(Reason.TOO_MANY_TARGETS)
        self._hand.forget_driver()
        self._queue(leg)
        if self._simulated:
            self._simulated.keep_in_view()

    def _route(self) -> list[tuple[Leg, Outcome]]:
        return [(leg, outcome) for leg, outcome in self._controller.trips if not isinstance(leg, DriveAt)]

    def _queue(self, leg: Leg) -> None:
        if isinstance(leg, FollowPath):
            outcome = self._controller.follow_path(leg.points, leg.speed_px_s)
        else:
            outcome = self._controller.go_to(*leg.target, _heading_deg(leg))
        self._own_outcomes.add(outcome)
        outcome.add_done_callback(self._forget)

    def _forget(self, outcome: Outcome) -> None:
        """A failure reaches the page as a `Fault`."""
        self._own_outcomes.remove(outcome)
        if not outcome.cancelled():
            outcome.exception()

    def _check(self, leg: Leg) -> None:
        pilot, vehicle = self._pilot(), self._view.place
        if leg != GoTo(leg.target):
            pilot.check_order(DriveAt())  # It has no place, so only the agent or the firmware refuses it.
        try:
            pilot.check_order(leg)
        except InputError:
            is_in_zone = (
                max(depth_in_zones(pilot, place) for place in _places(leg)) > -pilot.arena.body_radius
            )
            if isinstance(leg, FollowPath):
                raise Refused(Reason.LINE_IN_ZONE if is_in_zone else Reason.LINE_OUTSIDE_FIELD) from None
            raise Refused(Reason.IN_ZONE if is_in_zone else Reason.OUTSIDE_FIELD) from None
        if vehicle and self._controller.config.is_predictive and depth_in_zones(pilot, vehicle) > 0:
            raise Refused(Reason.VEHICLE_IN_ZONE)

    def _call_off(self, reason: str) -> None:
        self._controller.abandon_trips(reason)
        if self._simulated:
            self._simulated.end_demo()

    def _add_zone(self, polygon: Polygon) -> str | None:
        """The zone wins over the targets that it covers. The rest of the route goes on."""
        controller, pilot, simulation = self._controller, self._controller.pilot, self._simulated
        zones = controller.config.field.keep_out
        if np.ptp(polygon, axis=0).min() < _THINNEST_ZONE_PX:
            raise Refused(Reason.THIN_ZONE)
        if len(zones) >= MOST_ZONES:
            raise Refused(Reason.TOO_MANY_ZONES)
        route = self._route()
        covered = {
            number: outcome
            for number, (leg, outcome) in enumerate(route, 1)
            if pilot and would_cover(pilot, polygon, _places(leg))
        }
        rest = [leg for number, (leg, _) in enumerate(route, 1) if number not in covered]
        if self._own_outcomes.issuperset(covered.values()):
            for outcome in covered.values():
                outcome.cancel()
        else:
            # Whoever else gave the route must hear that it has changed.
            is_demo = simulation and simulation.is_demo_driving
            self._call_off("A new keep-out zone covers a target of the route.")
            if simulation and is_demo:
                simulation.start_demo([leg.target for leg in rest])
            else:
                for leg in rest:
                    self._queue(leg)
        had_targets = bool(controller.targets)
        self._change_field(keep_out=(*zones, polygon))
        if had_targets and not controller.targets:
            return "The new zone lies across the path, so the route was cleared."
        if len(covered) > 1:
            return f"The new zone covers {len(covered)} targets, so they were removed from the route."
        for number in covered:
            name = "the path" if isinstance(route[number - 1][0], FollowPath) else f"target {number}"
            return f"The new zone covers {name}, so it was removed from the route."
        return None

    def _remove_zone(self, polygon: Polygon) -> None:
        field = self._controller.config.field
        if polygon not in (*field.keep_out, *field.keep_out_m):
            raise Refused(Reason.NO_SUCH_ZONE)
        self._change_field(
            keep_out=tuple(zone for zone in field.keep_out if zone != polygon),
            keep_out_m=tuple(zone for zone in field.keep_out_m if zone != polygon),
        )

    def _change_field(self, **zones: tuple[Polygon, ...]) -> None:
        config = self._controller.config
        field = config.field.model_copy(update=zones)
        self._controller.reconfigure(config.model_copy(update={"field": field}))

    def _set_floor(self, corners: Polygon, x_m: float, y_m: float) -> str:
        import cv2

        if not cv2.isContourConvex(np.array(corners, np.float32)):
            raise Refused(Reason.BAD_CORNERS)
        before, frame = self._controller.config, self._view.frame
        heights = before.floor.model_dump(include={"tag_height_m", "camera_height_m"}) if before.floor else {}
        points_m = ((0, 0), (x_m, 0), (x_m, y_m), (0, y_m))
        config = with_floor_points(before, self._frame_size(), corners, points_m, **heights)
        self._before_floor = before
        saving = partial(self._store.save_floor, config, frame.image if frame else None)
        return self._change_floor(config, saving, f"The floor is set to {x_m:g} m by {y_m:g} m")

    def _undo_floor(self) -> str:
        before, self._before_floor = self._before_floor, None
        if not before:
            raise Refused(Reason.NO_FLOOR_TO_UNDO)
        earlier = {"floor": before.floor, "calibration": before.calibration}
        config = self._controller.config.model_copy(update=earlier)
        return self._change_floor(
            config, partial(self._store.restore_floor, config), "The floor is as before"
        )

    def _change_floor(self, config: Config, saving: Callable[[], None], news: str) -> str:
        self._call_off("The floor was changed on the live page.")
        self._controller.reconfigure(config)
        if config.hw == "sim":
            return f"{news}, for this run."
        self._save(saving, f"{news}, and saved for this camera.")
        return f"{news}."

    def _save(self, saving: Callable[[], None], news: str) -> None:
        def attempt() -> tuple[str, Tone]:
            try:
                saving()
            except (InputError, OSError) as error:
                return f"The change holds for this run, but it could not be saved. {error}", "warning"
            return news, "good"

        outcome = asyncio.ensure_future(self._offload(attempt))
        outcome.add_done_callback(
            lambda _: None if outcome.cancelled() else self._view.tell(*outcome.result())
        )

    def _frame_size(self) -> tuple[int, int]:
        if not (size := self._view.frame_size):
            raise Refused(Reason.NOT_SEEN)
        return size

    def _pilot(self) -> Pilot:
        if not self._controller.pilot:
            raise Refused(Reason.NOT_SEEN)
        return self._controller.pilot

    def _simulation(self) -> Simulation:
        if not self._simulated:
            raise Refused(Reason.NOT_SIMULATED)
        return self._simulated


def _places(leg: Leg) -> tuple[Point, ...]:
    return leg.points if isinstance(leg, FollowPath) else (leg.target,)


def _heading_deg(leg: Leg) -> float | None:
    return math.degrees(leg.heading_rad) if isinstance(leg, GoTo) and leg.heading_rad is not None else None
