"""What the page shows, gathered from the events and the controller."""

import asyncio
import math
import secrets
from collections import deque
from typing import Literal, NamedTuple

from hal.concurrency.alarm import Alarm
from hal.contracts.vehicle import LinkReport
from hal.contracts.vision import Frame
from rc_async.estimation.contract import BLIND_AFTER_S
from rc_async.events import Arrived, Ended, Estimated, Event, Fault, Seen, TrackingStarted, TripStarted
from rc_async.geometry.plane import Point
from rc_async.live.refusals import MOST_TARGETS, Reason
from rc_async.live.services import Simulation
from rc_async.live.trails import Trails
from rc_async.live.trip_log import TripLog, is_on_target
from rc_async.live.units import describe_grid, distance_text, place_text
from rc_async.live.zones import depth_in_zones, describe_zones, margin_outlines, rounded
from rc_async.loop.controller import Controller
from rc_async.loop.pilot import Pilot

_RATE_WINDOW_S = 2.0
_NOTICE_LASTS_S = 10.0
_MOVED_PER_WIDTH = 0.03

Tone = Literal["plain", "good", "warning"]


class Notice(NamedTuple):
    text: str
    tone: Tone = "plain"


class View:
    """A listener. It only keeps the newest of each thing, so it costs next to nothing unwatched."""

    def __init__(self, controller: Controller, simulation: Simulation | None) -> None:
        self.frame: Frame | None = None
        self.news = Alarm()
        self._controller, self._simulation = controller, simulation
        self._clock = asyncio.get_running_loop().time
        self._run_id = secrets.token_hex(8)
        self._has_ended = False
        self._seen: Seen | None = None
        self._estimate: Estimated | None = None
        self._link: LinkReport | None = None
        self._told: tuple[float, Notice] | None = None
        self._fault: Fault | None = None
        self._arrival: Arrived | None = None
        self._tracked_since = -math.inf
        self._trails, self._log = Trails(), TripLog(controller)
        self._picture_times: deque[float] = deque(maxlen=64)
        self._field: tuple[object, dict[str, object]] | None = None

    def __call__(self, event: Event) -> None:
        self._log(event)
        match event:
            case Frame():
                self.frame = event
                self._note_picture(event.received_at)
            case Seen():
                self._note_sighting(event)
            case Estimated():
                self._estimate = event
            case LinkReport():
                self._link = event
            case Fault():
                self._fault = event
            case TrackingStarted():
                self._tracked_since, self._arrival = event.at, None
            case TripStarted():
                self._arrival = self._fault = None
            case Arrived():
                self._arrival, self._fault = event, None
            case Ended():
                self._has_ended = True
                self.news.ring()

    @property
    def frame_size(self) -> tuple[int, int] | None:
        if pilot := self._controller.pilot:
            return pilot.start.frame_size
        return (self.frame.image.shape[1], self.frame.image.shape[0]) if self.frame else None

    @property
    def place(self) -> Point | None:
        """Where the vehicle was last seen."""
        return (self._seen.sighting.x, self._seen.sighting.y) if self._seen else None

    @property
    def is_in_view(self) -> bool:
        return bool(self._seen and self._clock() - self._seen.at < BLIND_AFTER_S)

    def tell(self, text: str, tone: Tone) -> None:
        """For what concerns every viewer."""
        self._told = (self._clock(), Notice(text, tone))
        self.news.ring()

    def forget_notices(self) -> None:
        self._told = self._fault = None

    def clear_results(self) -> None:
        self._trails.clear()
        self._log.results.clear()

    def state(self) -> dict[str, object]:
        controller, config, now = self._controller, self._controller.config, self._clock()
        pilot, seen, place, simulation = controller.pilot, self._seen, self.place, self._simulation
        arrival = self._standing_arrival()
        return {
            "run": self._run_id,
            "at": now,
            "status": self._status(arrival)._asdict(),
            "notice": (notice := self._notice(now)) and notice._asdict(),
            "ended": self._has_ended,
            "stopped": controller.is_stopped,
            "size": self.frame_size or (640, 480),
            "picture_age_s": self.frame and now - self.frame.received_at,
            "fps": self._frame_rate(now),
            "seen": seen and {"x": seen.sighting.x, "y": seen.sighting.y, "ago_s": now - seen.at},
            "estimate": self._estimate,
            "place": place and place_text(pilot, place),
            "trails": self._trails.describe(),
            "results": list(self._log.results),
            "targets": (targets := controller.targets[:MOST_TARGETS]),
            "target": place_text(pilot, targets[0]) if targets else None,
            "reached": arrival and {"target": arrival.target, "on_target": is_on_target(arrival)},
            "field": self._describe_field(),
            "agent": config.agent,
            "vehicle": "Simulated" if config.hw == "sim" else config.vehicle,
            "link": self._link,
            "simulation": simulation and {"delay_ms": config.sim.delay_ms, "rectangle": simulation.rectangle},
            "pilot": pilot and _describe(pilot, now),
        }

    def _note_sighting(self, seen: Seen) -> None:
        self._seen, self._estimate = seen, None
        if self._simulation and self._simulation.put_back_at > self._tracked_since:
            self._trails.end_line()
        elif pilot := self._controller.pilot:
            self._trails.add(seen, pilot.start.config.agent)
        if not self.frame:
            self._note_picture(seen.at)

    def _standing_arrival(self) -> Arrived | None:
        """It holds only while the vehicle is seen where it came to rest."""
        arrival, place, size = self._arrival, self.place, self.frame_size
        if arrival and place and size and math.dist(place, arrival.position) < _MOVED_PER_WIDTH * size[0]:
            return arrival
        return None

    def _status(self, arrival: Arrived | None) -> Notice:
        controller, link = self._controller, self._link
        if self._has_ended:
            return Notice("The run has ended")
        if arrival and controller.doing == "Waiting for a target":
            distance = distance_text(controller.pilot, arrival.position, arrival.target)
            if is_on_target(arrival):
                return Notice(f"Arrived, {distance} from the target", "good")
            return Notice(f"At rest {distance} from the target", "warning")
        is_well = link and link.up and self.is_in_view
        return Notice(controller.doing, "plain" if is_well else "warning")

    def _notice(self, now: float) -> Notice | None:
        """The most pressing thing to say."""
        controller, pilot, place = self._controller, self._controller.pilot, self.place
        if self._has_ended:
            return None
        if self._told and now - self._told[0] < _NOTICE_LASTS_S:
            return self._told[1]
        if pilot and place:
            if (depth := depth_in_zones(pilot, place)) > 0:
                return Notice(Reason.VEHICLE_IN_ZONE, "warning")
            if depth > -pilot.arena.body_radius:
                return Notice("The vehicle is in a zone's margin, and may be unable to leave it.", "warning")
        if controller.is_stopped:
            waiting = "A target is waiting. " if controller.targets else ""
            return Notice(f"The vehicle is stopped. {waiting}Press Release to drive.", "warning")
        if not pilot and self.frame:
            return Notice("The vehicle has not been seen yet. If it has no tag, choose Learn.")
        if self._fault and now - self._fault.at < _NOTICE_LASTS_S:
            return Notice(self._fault.cause, "warning")
        if pilot and pilot.arena.zones and not controller.config.is_predictive:
            return Notice("This agent drives through zones. Only Predictive keeps out.", "warning")
        if self._simulation and self._simulation.is_demo_driving:
            return Notice("The demo route is driving. Choose a place in the picture to take over.")
        return None

    def _describe_field(self) -> dict[str, object]:
        """Worked out again only when it has changed."""
        pilot, field = self._controller.pilot, self._controller.config.field
        source = (pilot, pilot and pilot.arena, field)
        if not self._field or self._field[0] != source:
            floor = pilot.tracker.floor if pilot else None
            described: dict[str, object] = {
                "boundary": rounded(floor.outline_on_ground(pilot.arena.boundary)) if pilot and floor else [],
                "zones": describe_zones(field, floor),
                "margins": margin_outlines(pilot) if pilot else [],
                "grid": pilot and describe_grid(pilot),
            }
            self._field = (source, described)
        return self._field[1]

    def _note_picture(self, at: float) -> None:
        self._picture_times.append(at)
        self.news.ring()

    def _frame_rate(self, now: float) -> float:
        times = [at for at in self._picture_times if at > now - _RATE_WINDOW_S]
        return (len(times) - 1) / (times[-1] - times[0]) if times and times[-1] > times[0] else 0.0


def _describe(pilot: Pilot, now: float) -> dict[str, object]:
    known = pilot.calibration() or pilot.tracker.known
    return {
        "path": pilot.planned_path(now),
        "tolerance_px": pilot.tolerance_px,
        "tag_px": pilot.first_sighting.size_px,
        "round_trip_s": 2 * pilot.tracker.commands.link.one_way_s,
        "calibration": known and known.model_dump(include={"step_px", "turn_deg", "power_percent"}),
    }
