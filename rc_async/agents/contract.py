"""What an agent is asked, and what it answers."""

import math
from typing import NamedTuple, Protocol

from hal.contracts.vehicle import Command
from rc_async.geometry.plane import Point
from rc_async.references.contract import Reference

CALIBRATING = "Calibrating"
CHECKING = "Checking the arrival"
DRIVING = "Driving"
LOOKING = "Looking for the vehicle"
TURNING = "Turning on the spot"
UNSTEADY = "Waiting for a steady link"
WAITING = "Waiting for the picture"

STUCK = "The vehicle does not move when told to. Is it stuck, or are its motors unpowered?"


class Arrival(NamedTuple):
    place: Point
    """Where the vehicle was seen at rest."""
    tolerance: float
    """The goal's, or more if the sightings are too noisy to show that."""


class Decision(NamedTuple):
    doing: str
    """In plain words."""
    command: Command | None = None
    review_at: float = math.inf
    """Ask again by then. An agent is also asked after every sighting and every answer of the vehicle."""
    arrival: Arrival | None = None


class Agent(Protocol):
    @property
    def tolerance_px(self) -> float:
        """Unless the config gives one."""

    def decide(self, now: float, reference: Reference) -> Decision:
        """Raises `TripFailed`."""
