"""What the analysis keeps of a run's events, whether they come live or from a recording."""

from dataclasses import dataclass

from rc_async.events import Arrived, Estimated, Event, Fault, Seen, TrackingStarted, TripStarted
from rc_async.geometry.plane import Point


@dataclass
class Trip:
    target: Point
    started_at: float
    ended_at: float
    tracking: TrackingStarted | None
    """The set-up that it ended under."""
    path: tuple[Point, ...] = ()
    failure: str = "The run ended before the target was reached."


class RunLog:
    """A listener."""

    def __init__(self) -> None:
        self.trips: list[Trip] = []
        self.seen: list[Seen] = []
        self.estimates: list[Estimated] = []
        self._tracking: TrackingStarted | None = None
        self._trip: Trip | None = None

    def __call__(self, event: Event) -> None:
        match event:
            case Seen():
                self.seen.append(event)
                if self._trip:
                    self._trip.ended_at, self._trip.tracking = event.at, self._tracking
            case Estimated():
                self.estimates.append(event)
            case TrackingStarted():
                self._tracking = event
            case TripStarted(at=at, target=target, path=path):
                self._trip = Trip(target, at, at, self._tracking, path)
                self.trips.append(self._trip)
            case Arrived(at) if self._trip:
                self._trip.ended_at, self._trip.failure, self._trip = at, "", None
            case Fault(at, cause) if self._trip:
                self._trip.ended_at, self._trip.failure, self._trip = at, cause, None
