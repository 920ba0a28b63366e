"""All that a run tells its listeners. Times are on the event loop's clock; places are in image pixels."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

import structlog

from hal.contracts.vehicle import Abilities, CommandReport, LinkReport
from hal.contracts.vision import Frame, Sighting
from rc_async.config.run import Config
from rc_async.geometry.plane import Point

_MOST_UNREAD = 1000


@dataclass(frozen=True, slots=True)
class Configured:
    """The run's config, at its start and whenever it changes."""

    at: float
    config: Config


@dataclass(frozen=True, slots=True)
class TrackingStarted:
    """A new estimator has started. With the sightings and reports after it, this is all that it is told."""

    at: float
    config: Config
    frame_size: tuple[int, int]
    abilities: Abilities
    round_trip_s: float
    first_sighting: Sighting | None = None
    """Of the whole run. It gives the tag's size, which is the unit of every margin."""


@dataclass(frozen=True, slots=True)
class Seen:
    """A sighting has left the delay line for the estimator."""

    at: float
    sighting: Sighting
    jitter_s: float = 0.0
    """The standard deviation of its age."""
    skip_s: float = 0.0
    """A break in the cadence before it. Either frames were lost, or the delay has changed by this much."""


@dataclass(frozen=True, slots=True)
class Estimated:
    """Where the vehicle is believed to be at this moment."""

    at: float
    x: float
    y: float
    heading_rad: float | None
    spread: tuple[float, float, float]
    """The xx, xy and yy of the position's covariance."""
    delay_s: float | None


@dataclass(frozen=True, slots=True)
class Status:
    at: float
    doing: str


@dataclass(frozen=True, slots=True)
class TripStarted:
    at: float
    target: Point
    path_x: tuple[float, ...] = ()
    path_y: tuple[float, ...] = ()
    """Apart, because Foxglove cannot read a list of lists from a recording."""

    @property
    def path(self) -> tuple[Point, ...]:
        """The points, if the trip follows a path. The target is then the last of them."""
        return tuple(zip(self.path_x, self.path_y, strict=True))


@dataclass(frozen=True, slots=True)
class Arrived:
    at: float
    target: Point
    position: Point
    tolerance_px: float = 30.0
    """How near counts as reached. The thesis's agents need only pass so near, and may rest further off."""


@dataclass(frozen=True, slots=True)
class Fault:
    at: float
    cause: str


@dataclass(frozen=True, slots=True)
class Ended:
    """The last event. The vehicle has been told to stop, and the devices are closed."""

    at: float


Event = (
    Configured
    | TrackingStarted
    | Seen
    | Estimated
    | Status
    | TripStarted
    | Arrived
    | Fault
    | Ended
    | CommandReport
    | LinkReport
    | Frame
)
Listener = Callable[[Event], None]


class EventStream:
    """Listeners are called in the loop, so they must be quick. One that raises is dropped."""

    def __init__(self) -> None:
        self._listeners: tuple[Listener, ...] = ()
        self._has_ended = False

    @property
    def is_heard(self) -> bool:
        return bool(self._listeners)

    def listen(self, listener: Listener) -> None:
        self._listeners += (listener,)

    def forget(self, listener: Listener) -> None:
        self._listeners = tuple(other for other in self._listeners if other != listener)

    async def __aiter__(self) -> AsyncIterator[Event]:
        """The events from now up to `Ended`, without frames. A slow reader loses the oldest."""
        unread: asyncio.Queue[Event] = asyncio.Queue(_MOST_UNREAD)

        def keep(event: Event) -> None:
            if not isinstance(event, Frame):
                if unread.full():
                    unread.get_nowait()
                unread.put_nowait(event)

        self.listen(keep)
        try:
            while not (self._has_ended and unread.empty()):
                yield await unread.get()
        finally:
            self.forget(keep)

    def publish(self, event: Event) -> None:
        if isinstance(event, Configured | Ended):
            self._has_ended = isinstance(event, Ended)
        for listener in self._listeners:
            try:
                listener(event)
            except Exception:
                self.forget(listener)
                structlog.get_logger().exception("A listener failed, and hears no more events")
