"""What an agent is asked, and what it answers."""

import math
from typing import NamedTuple, Protocol

from hal.contracts.vehicle import Command
from rc_async.geometry.route import Route

CALIBRATING = "Calibrating"
DRIVING = "Driving"
LOOKING = "Looking for the vehicle"
TURNING = "Turning on the spot"
UNSTEADY = "Waiting for a steady link"
WAITING = "Waiting for the picture"

STUCK = "The vehicle does not move when told to. Is it stuck, or are its motors unpowered?"
NO_ROOM_TO_LEARN = "The vehicle is too near an edge or a zone to learn how it turns. Move it clear."


class Decision(NamedTuple):
    doing: str
    """In plain words."""
    command: Command | None = None
    review_at: float = math.inf
    """Ask again by then. An agent is also asked after every sighting and every answer of the vehicle."""
    has_arrived: bool = False


class Agent(Protocol):
    @property
    def tolerance_px(self) -> float: ...

    def decide(self, now: float, route: Route, tolerance: float) -> Decision:
        """`tolerance` is `tolerance_px` on the floor. Raises `TripFailed`."""
