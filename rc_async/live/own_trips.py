"""The trips that the page has queued. The controller tells only their targets."""

import asyncio
import math

from rc_async.events import Arrived
from rc_async.geometry.plane import Point
from rc_async.loop.controller import Controller
from rc_async.loop.orders import FollowPath, GoTo

Leg = GoTo | FollowPath
Outcome = asyncio.Future[Arrived]


class OwnTrips:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._legs: dict[Outcome, Leg] = {}

    def queue(self, leg: Leg) -> None:
        if isinstance(leg, FollowPath):
            outcome = self._controller.follow_path(leg.points)
        else:
            outcome = self._controller.go_to(*leg.target, heading_deg(leg))
        self._legs[outcome] = leg
        outcome.add_done_callback(self._forget)

    def route(self) -> list[tuple[Leg, Outcome | None]]:
        """Every unfinished trip, in order. One that the page did not queue is a place with no outcome."""
        own = [(leg, outcome) for outcome, leg in self._legs.items() if not outcome.done()]
        return [
            own.pop(0) if own and own[0][0].target == target else (GoTo(target), None)
            for target in self._controller.targets
        ]

    def _forget(self, outcome: Outcome) -> None:
        """A failure reaches the page as a `Fault`."""
        del self._legs[outcome]
        if not outcome.cancelled():
            outcome.exception()


def places(leg: Leg) -> tuple[Point, ...]:
    return leg.points if isinstance(leg, FollowPath) else (leg.target,)


def heading_deg(leg: Leg) -> float | None:
    return math.degrees(leg.heading_rad) if isinstance(leg, GoTo) and leg.heading_rad is not None else None
