"""Commanding a vehicle, and what comes back."""

import asyncio
import enum
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol, Self

TURN_S = 0.1
FORWARD_S = 1.0
LONGEST_DRIVE_MS = 2000

StepKind = Literal["F", "L", "R"]


@dataclass(frozen=True, slots=True)
class Step:
    kind: StepKind

    @property
    def duration_s(self) -> float:
        return FORWARD_S if self.kind == "F" else TURN_S + FORWARD_S


@dataclass(frozen=True, slots=True)
class Drive:
    """The `M` command: each wheel's power in percent."""

    left: int
    right: int
    duration_ms: int

    @property
    def duration_s(self) -> float:
        return self.duration_ms / 1000


@dataclass(frozen=True, slots=True)
class Halt:
    """Stop at once: `S` if moves are then to be refused, otherwise `E`."""

    lock: bool = False


Move = Step | Drive
Command = Move | Halt


class Stage(enum.StrEnum):
    SENT = "sent"
    """Its write has begun."""
    STARTED = "started"
    """`GO` came."""
    ENDED = "ended"
    """`OK` came."""
    CUT = "cut"
    """A later command was sent before its `OK` came."""
    REFUSED = "refused"
    """`ERR` came, so it changed nothing."""
    UNCONFIRMED = "unconfirmed"
    """No answer came in time, or the link dropped: all, part or none of it may have run."""
    DROPPED = "dropped"
    """It was never written."""


@dataclass(frozen=True, slots=True)
class CommandReport:
    at: float
    number: int
    """Counts commands from 0, and never wraps."""
    command: Command
    stage: Stage


@dataclass(frozen=True, slots=True)
class LinkReport:
    at: float
    up: bool
    cause: str = ""


Report = CommandReport | LinkReport


@dataclass(frozen=True, slots=True)
class Abilities:
    timed: bool
    can_cut: bool = True


class Link(Protocol):
    """A byte pipe to the vehicle. It can be entered again after it was left.

    It may have an `identity: str` that, once it is entered, tells this device from any other.
    """

    async def __aenter__(self) -> Self: ...

    async def __aexit__(self, *exc_info: object) -> None: ...

    async def write(self, data: bytes) -> None:
        """One call at a time. Raises `DeviceError` once the link is lost."""

    async def read(self) -> bytes:
        """Wait for some bytes, in any grouping. Raises `DeviceError` once the link is lost."""


class Vehicle(Protocol):
    """Entering connects and enables it. Leaving, even when cancelled, makes stop the last command."""

    async def __aenter__(self) -> Self: ...

    async def __aexit__(self, *exc_info: object) -> None: ...

    @property
    def abilities(self) -> Abilities: ...

    @property
    def ready(self) -> bool:
        """Connected and accepting moves."""

    @property
    def round_trip_s(self) -> float:
        """Typical time from a write to its immediate answer."""

    def listen(self, on_report: Callable[[Report], None]) -> None:
        """Report every command as it goes, the vehicle's own handshakes too, in order."""

    def send(self, command: Command) -> asyncio.Future[Stage]:
        """Queue a command, which cuts the running move. The future gives its last stage, and never raises.

        A move is written once, never again. A halt goes before anything else, and is repeated until
        answered. After `Halt(lock=True)`, moves are dropped until `Halt()`.
        """
