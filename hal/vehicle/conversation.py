"""What to write next and what each answer means. It does no I/O, and is told the time."""

import asyncio
import math
from collections.abc import Callable

from hal.contracts.vehicle import Command, CommandReport, Drive, Halt, Stage
from hal.vehicle.dialects import SEQ_MODULUS, Answer, Dialect, Words
from hal.vehicle.orders import Order
from hal.vehicle.round_trip import RoundTrip

_SLOW_CLOCK = 1.1
"""Firmware's idea of a second may be this long."""
_BLIND_STOPS = 2
"""With no numbers, no answer proves that a stop arrived, so one that cuts a move is written this often."""


class Conversation:
    def __init__(self, dialect: Dialect, report: Callable[[CommandReport], None]) -> None:
        self.round_trip = RoundTrip()
        self.locked = False
        self.greeted = False
        """A halt was answered on this connection."""
        self._halt: Order | None = None
        self._dialect = dialect
        self._words = dialect if isinstance(dialect, Words) else None
        self._report = report
        self._next_halt: Order | None = None
        self._next_move: Order | None = None
        self._running: Order | None = None
        self._writing: Order | None = None
        self._seqs_since_halt: set[int | None] = set()
        self._halt_cut_a_move = False
        self._numbers = 0
        self._seq = -1

    @property
    def halting(self) -> bool:
        return bool(self._halt or self._next_halt)

    @property
    def unanswered_since(self) -> float:
        """When the newest halt was first written, if it still awaits its answer."""
        return self._halt.sent_at if self._halt and not self._next_halt else math.inf

    def submit(self, command: Command, now: float, waiter: asyncio.Future[Stage] | None = None) -> None:
        if not self._dialect.encode(command, 0):
            if isinstance(command, Halt):
                self.locked, self.greeted = command.lock, True
                self._replace_next_move(None, now)
            self.drop(command, now, waiter)
        elif isinstance(command, Halt):
            self._submit_halt(command, now, waiter)
        elif self.locked:
            self.drop(command, now, waiter)
        else:
            if self._words and self._words.can_cut and self._running:
                self._submit_halt(Halt(), now, None)  # Such firmware may queue a move behind another.
            self._replace_next_move(self._order(command, waiter), now)

    def drop(self, command: Command, now: float, waiter: asyncio.Future[Stage] | None) -> None:
        self._finish(self._order(command, waiter), Stage.DROPPED, now)

    def begin_write(self, now: float) -> list[bytes]:
        """Act on what is overdue, and give what to write at once, if anything."""
        if self._running and now >= self._move_deadline(self._running):
            self._close_overdue_move(self._running, now)
        if order := self._next_halt:
            cut = self._halt or (self._running if self._dialect.can_cut else None)
            self._halt_cut_a_move = cut is not None
            self._halt, self._next_halt = order, None
            if self._dialect.can_cut:
                self._running = None
            self._seqs_since_halt.clear()
            return self._begin(order, cut, now)
        if self._halt:
            return self._begin(self._halt, None, now) if now >= self.deadline else []
        if (order := self._next_move) and not (self._words and self._running):
            cut, self._running, self._next_move = self._running, order, None
            lines = self._begin(order, cut, now)
            self._seqs_since_halt.add(order.seq)
            return lines
        return []

    def end_write(self, now: float) -> None:
        order, self._writing = self._writing, None
        assert order
        order.written_at = now
        needed_writes = _BLIND_STOPS if self._halt_cut_a_move else 1
        if self._words and order is self._halt and order.writes >= needed_writes:
            self._halt, self.greeted = None, True
            self._finish(order, Stage.ENDED, now)

    @property
    def deadline(self) -> float:
        """When `begin_write` may next have something to do, if nothing happens before."""
        if self._halt:
            return self._halt.written_at + self.round_trip.repeat_after_s(self._halt.writes)
        return self._move_deadline(self._running) if self._running else math.inf

    def hear(self, answer: Answer, now: float) -> None:
        halt, running = self._halt, self._running
        if answer.seq is None:
            if running:
                running.acknowledged = True
        elif halt and answer == (Stage.ENDED, halt.seq):
            # The answer to a repeated halt may be to any of its writes, so it is no first measurement.
            if halt.writes == 1 or (self.greeted and self.round_trip.measured):
                self.round_trip.add(now - halt.sent_at)
            self._halt, self.greeted = None, True
            self._finish(halt, Stage.ENDED, now)
        elif running and answer.seq == running.seq:
            self._hear_of_move(running, answer.stage, now)
        elif answer.stage is Stage.REFUSED and answer.seq in self._seqs_since_halt:
            self._start_afresh(Stage.UNCONFIRMED, now)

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

    def _move_deadline(self, move: Order) -> float:
        assert not isinstance(move.command, Halt)
        duration_s = move.command.duration_s
        if self._words and (move.acknowledged or not self._words.done):
            # That answer may be a late or doubled one, so the move gets its full time all the same.
            return move.written_at + duration_s
        if isinstance(move.command, Drive) and not move.acknowledged:
            duration_s = 0.0
        return move.written_at + _SLOW_CLOCK * duration_s + self.round_trip.timeout_s

    def _close_overdue_move(self, move: Order, now: float) -> None:
        if self._words and (move.acknowledged or not self._words.done):
            self._running = None
            self._finish(move, Stage.ENDED, now)
        else:
            self._start_afresh(Stage.UNCONFIRMED, now)

    def _hear_of_move(self, move: Order, stage: Stage, now: float) -> None:
        if stage is Stage.ENDED:
            self._running = None
            self._finish(move, stage, now)
        elif stage is Stage.REFUSED:
            self._start_afresh(stage, now)
        elif not move.acknowledged:
            move.acknowledged = True
            self.round_trip.add(now - move.sent_at)
            self._report(CommandReport(now, move.number, move.command, stage))

    def _start_afresh(self, running_stage: Stage, now: float) -> None:
        """Whatever the vehicle is doing, and even if it has rebooted, a halt leaves it in a known state."""
        running, self._running = self._running, None
        self.submit(Halt(self.locked), now)
        if running:
            self._finish(running, running_stage, now)

    def _order(self, command: Command, waiter: asyncio.Future[Stage] | None) -> Order:
        self._numbers += 1
        return Order(self._numbers - 1, command, [waiter] if waiter else [])

    def _begin(self, order: Order, cut: Order | None, now: float) -> list[bytes]:
        self._writing = order
        order.writes += 1
        if order.seq is None:
            order.seq = self._seq = (self._seq + 1) % SEQ_MODULUS
            order.sent_at = now
            if cut:
                self._finish(cut, Stage.CUT, now)
            self._report(CommandReport(now, order.number, order.command, Stage.SENT))
        return self._dialect.encode(order.command, order.seq)

    def _finish(self, order: Order, stage: Stage, now: float) -> None:
        for waiter in order.waiters:
            if not waiter.done():
                waiter.set_result(stage)
        self._report(CommandReport(now, order.number, order.command, stage))
