"""The trips that have been asked for, in order."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from rc_async.events import Arrived
from rc_async.loop.orders import Order


class Trip(NamedTuple):
    order: Order
    outcome: asyncio.Future[Arrived]


class Trips:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._queue: deque[Trip] = deque()
        self._on_change = on_change

    def add(self, order: Order) -> asyncio.Future[Arrived]:
        trip = Trip(order, asyncio.get_running_loop().create_future())
        trip.outcome.add_done_callback(lambda _: self._on_change())
        self._queue.append(trip)
        self._on_change()
        return trip.outcome

    def current(self) -> Trip | None:
        while self._queue and self._queue[0].outcome.done():
            self._queue.popleft()
        return self._queue[0] if self._queue else None

    def unfinished(self) -> list[Trip]:
        return [trip for trip in self._queue if not trip.outcome.done()]

    def fail(self, failure: Exception) -> None:
        """All of them, since each was meant to start where the one before ends."""
        for trip in self.unfinished():
            trip.outcome.set_exception(failure)

    def cancel(self) -> None:
        for trip in self._queue:
            trip.outcome.cancel()
