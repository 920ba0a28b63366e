"""Each trip's time and final distance, by agent and delay."""

import math
from collections import deque
from dataclasses import dataclass

from rc_async.events import Arrived, Estimated, Event, Fault, Seen, Status, TrackingStarted, TripStarted
from rc_async.geometry.plane import Point
from rc_async.live.units import distance_text
from rc_async.loop.controller import Controller

_MOST_RESULTS = 30


def is_on_target(arrival: Arrived) -> bool:
    return math.dist(arrival.position, arrival.target) <= arrival.tolerance_px


@dataclass
class _Trip:
    target: Point
    start: Point | None
    counted_to: float
    path: tuple[Point, ...] = ()
    time_s: float = 0.0


class TripLog:
    """A listener. Time under Stop is left out, and a trip is timed afresh when the set-up changes."""

    def __init__(self, controller: Controller) -> None:
        self.results: deque[dict[str, object]] = deque(maxlen=_MOST_RESULTS)
        """The newest first."""
        self._controller = controller
        self._trip: _Trip | None = None
        self._place: Point | None = None
        self._measured_delay_s: float | None = None

    def __call__(self, event: Event) -> None:
        match event:
            case Seen(at, sighting):
                self._place = (sighting.x, sighting.y)
                self._count_to(at)
            case Estimated():
                self._measured_delay_s = event.delay_s
            case TripStarted():
                self._trip = _Trip(event.target, self._place, event.at, event.path)
            case TrackingStarted():
                targets = self._controller.targets
                path = self._trip.path if self._trip else ()
                self._trip = _Trip(targets[0], None, event.at, path) if targets else None
            case Status() if not self._controller.targets:
                self._trip = None
            case Arrived():
                self._finish(event.at, event)
            case Fault():
                self._finish(event.at, None)

    def _count_to(self, now: float) -> None:
        if trip := self._trip:
            trip.start = trip.start or self._place
            trip.time_s += 0.0 if self._controller.is_stopped else now - trip.counted_to
            trip.counted_to = now

    def _finish(self, now: float, arrival: Arrived | None) -> None:
        self._count_to(now)
        trip, self._trip, pilot = self._trip, None, self._controller.pilot
        if not (trip and trip.start and pilot):
            return
        if arrival and arrival.target != trip.target:  # A moving target has no length to compare.
            return
        config, delay_s = pilot.start.config, self._measured_delay_s
        if config.hw == "sim":
            delay_s = (config.sim.delay_ms + config.add_delay_ms) / 1000
        self.results.appendleft(
            {
                "agent": config.agent,
                "delay_s": delay_s,
                "length": distance_text(pilot, trip.start, *trip.path, trip.target),
                "time_s": round(trip.time_s, 1),
                "off_by": arrival and distance_text(pilot, arrival.position, arrival.target),
                "on_target": bool(arrival and is_on_target(arrival)),
            }
        )
