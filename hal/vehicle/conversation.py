"""What to write next and what each answer means. It does no I/O, and is told the time."""

import asyncio
import math
from collections.abc import Callable

from hal.contracts.vehicle import Command, CommandReport, Drive, Halt, Stage
from hal.vehicle.dialects import SEQ_MODULUS, Answer, Dialect, Words
from hal.vehicle.orders import Order, OrderBook

_SLOW_CLOCK = 1.1
"""Firmware's idea of a second may be this long."""
_BLIND_STOPS = 2
"""With no numbers, no answer proves that a stop arrived, so one that cuts a move is written this often."""


class Conversation(OrderBook):
    def __init__(self, dialect: Dialect, report: Callable[[CommandReport], None]) -> None:
        super().__init__(report)
        self.can_cut = dialect.can_cut
        self._dialect = dialect
        self._words = dialect if isinstance(dialect, Words) else None
        self._writing: Order | None = None
        self._seqs_since_halt: set[int | None] = set()
        self._halt_cut_a_move = False
        self._seq = -1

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

    def receive(self, received: bytes, now: float) -> bytes:
        """Gives the bytes to put before the next ones."""
        answers, rest = self._dialect.decode(received)
        for answer in answers:
            self._hear(answer, now)
        return rest

    def _hear(self, answer: Answer, now: float) -> None:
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

    def _begin(self, order: Order, cut: Order | None, now: float) -> list[bytes]:
        self._writing = order
        order.writes += 1
        if order.seq is None:
            order.seq = self._seq = (self._seq + 1) % SEQ_MODULUS
            self._mark_sent(order, cut, now)
        return self._dialect.encode(order.command, order.seq)
