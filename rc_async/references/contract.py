"""What the agent and the controllers need of every reference."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

from rc_async.geometry.arena import Arena
from rc_async.geometry.plane import Point
from rc_async.geometry.route import Route


class Goal(NamedTuple):
    """A pose to park in."""

    route: Route
    tolerance: float
    heading_rad: float | None = None

    @property
    def place(self) -> complex:
        return complex(*self.route.target)

    def aim(self, place: complex) -> complex | None:
        """The point to head straight for, if there is a way."""
        aim = self.route.aim((place.real, place.imag))
        return None if aim is None else complex(*aim)


class Setpoint(NamedTuple):
    """A place that moves."""

    place: complex
    velocity: complex
    turn_rate: float


class Reference(ABC):
    def __init__(self, arena: Arena, top_speed: float = math.inf) -> None:
        self.arena, self.top_speed = arena, top_speed
        self.goal: Goal | None = None
        """Where to head for at present, if that is all there is to do."""

    @property
    @abstractmethod
    def ends_at_goal(self) -> bool:
        """Whether to have parked there is to have finished."""

    def update(self, time: float, place: complex) -> None:  # noqa: B027
        """The vehicle will be at this place when the next command takes effect."""

    def to_go(self, place: complex) -> float | None:
        """Roughly. None if there is no end to get nearer to."""
        return self.goal.route.to_go((place.real, place.imag)) if self.goal and self.ends_at_goal else None

    def way(self, place: complex) -> list[Point]:
        """What is left to drive."""
        return self.goal.route.path((place.real, place.imag)) if self.goal else []

    def set_arena(self, arena: Arena) -> None:
        self.arena = arena
        if self.goal:
            self.goal = self.goal._replace(route=Route(arena, self.goal.route.target))


class Parking(Reference):
    ends_at_goal = True

    def __init__(self, goal: Goal, top_speed: float = math.inf) -> None:
        super().__init__(goal.route.arena, top_speed)
        self.goal = goal


class Velocity(Reference):
    """From a person or a program."""

    ends_at_goal = False
    speed = turn_rate = 0.0
