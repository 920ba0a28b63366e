"""Commands on their way through the stages."""

import asyncio
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

from hal.contracts.vehicle import Command, CommandReport, Halt, Stage
from hal.vehicle.round_trip import RoundTrip


@dataclass(slots=True)
class Order:
    number: int
    command: Command
    waiters: list[asyncio.Future[Stage]] = field(default_factory=list)
    seq: int | None = None
    writes: int = 0
    sent_at: float = math.inf
    """When its first write began."""
    written_at: float = math.inf
    """When its last write ended."""
    acknowledged: bool = False
    """`GO` came, or an answer with no number that may be this command's."""


class OrderBook(ABC):
    """The commands that are waiting or under way, for any kind of firmware."""

    def __init__(self, report: Callable[[CommandReport], None]) -> None:
        self.round_trip = RoundTrip()
        self.locked = False
        self.greeted = False
        """A halt was answered on this connection."""
        self._report = report
        self._halt: Order | None = None
        self._next_halt: Order | None = None
        self._next_move: Order | None = None
        self._running: Order | None = None
        self._numbers = 0

    @property
    def halting(self) -> bool:
        return bool(self._halt or self._next_halt)

    @property
    def unanswered_since(self) -> float:
        """When the newest halt was first written, if it still awaits its answer."""
        return self._halt.sent_at if self._halt and not self._next_halt else math.inf

    @abstractmethod
    def submit(self, command: Command, now: float, waiter: asyncio.Future[Stage] | None = None) -> None: ...

    def drop(self, command: Command, now: float, waiter: asyncio.Future[Stage] | None) -> None:
        self._finish(self._order(command, waiter), Stage.DROPPED, now)

    def lose_link(self, now: float) -> None:
        written, unwritten = (self._running, self._halt), (self._next_halt, self._next_move)
        self._running = self._halt = self._next_halt = self._next_move = None
        self.greeted = False
        for orders, stage in (written, Stage.UNCONFIRMED), (unwritten, Stage.DROPPED):
            for order in filter(None, orders):
                self._finish(order, stage, now)

    def _submit_halt(self, halt: Halt, now: float, waiter: asyncio.Future[Stage] | None) -> None:
        self.locked = halt.lock
        replaced, newest = None, self._next_halt or self._halt
        if not newest or newest.command != halt:
            replaced, self._next_halt = self._next_halt, self._order(halt, waiter)
        elif waiter:
            newest.waiters.append(waiter)
        self._replace_next_move(None, now)
        if replaced:
            self._finish(replaced, Stage.DROPPED, now)

    def _replace_next_move(self, order: Order | None, now: float) -> None:
        replaced, self._next_move = self._next_move, order
        if replaced:
            self._finish(replaced, Stage.DROPPED, now)

    def _start_afresh(self, running_stage: Stage, now: float) -> None:
        """Whatever the vehicle is doing, and even if it has rebooted, a halt leaves it in a known state."""
        running, self._running = self._running, None
        self.submit(Halt(self.locked), now)
        if running:
            self._finish(running, running_stage, now)

    def _order(self, command: Command, waiter: asyncio.Future[Stage] | None) -> Order:
        self._numbers += 1
        return Order(self._numbers - 1, command, [waiter] if waiter else [])

    def _finish(self, order: Order, stage: Stage, now: float) -> None:
        for waiter in order.waiters:
            if not waiter.done():
                waiter.set_result(stage)
        self._report(CommandReport(now, order.number, order.command, stage))

    def _mark_sent(self, order: Order, cut: Order | None, now: float) -> None:
        order.sent_at = now
        if cut:
            self._finish(cut, Stage.CUT, now)
        self._report(CommandReport(now, order.number, order.command, Stage.SENT))
