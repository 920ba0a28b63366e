"""Commands as a stream of set-points, for a robot's own firmware. It does no I/O, and is told the time."""

import asyncio
import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from hal.contracts.vehicle import FORWARD_S, TURN_S, Command, CommandReport, Drive, Halt, Move, Stage
from hal.robots.codec import Codec
from hal.vehicle.dialects import check_range
from hal.vehicle.orders import Order, OrderBook

_REFRESH_S = 0.25
"""A set-point that does not expire is repeated this often: half of `diff_drive_controller`'s time-out."""
_STOP_REPEATS_S = (0.1, 0.2)
_KEEP_ALIVE_S = 0.5


class _Setpoint(NamedTuple):
    at: float
    left: int = 0
    right: int = 0
    until: float = math.inf


class SetpointStream(OrderBook):
    """Where the firmware gives no answer, one is assumed after a typical round trip."""

    can_cut = True

    def __init__(self, codec: Codec, report: Callable[[CommandReport], None]) -> None:
        super().__init__(report)
        self.message = b""
        """To write when no command is due."""
        self._codec = codec
        self._schedule: deque[_Setpoint] = deque()
        self._awaited: tuple[Stage, float] | None = None
        """The answer that the newest set-point should get, and by when."""
        self._ends_at = self._keep_alive_at = self._settled_at = math.inf
        self._is_open = self._is_prepared = False

    @property
    def halting(self) -> bool:
        return super().halting or bool(self._schedule and not self._running)

    def submit(self, command: Command, now: float, waiter: asyncio.Future[Stage] | None = None) -> None:
        if isinstance(command, Drive):
            check_range(command)
        if isinstance(command, Halt):
            self._submit_halt(command, now, waiter)
        elif self.locked or (isinstance(command, Drive) and not self._codec.proportional):
            self.drop(command, now, waiter)
        else:
            self._replace_next_move(self._order(command, waiter), now)

    def begin_write(self, now: float) -> list[bytes]:
        """Act on what is overdue, and give what to write at once, if anything."""
        lines = self._greet(now)
        self._close_overdue(now)
        if order := self._next_halt:
            cut, self._halt, self._next_halt, self._running = self._halt or self._running, order, None, None
            self._mark_sent(order, cut, now)
            return lines + self._write_halt(order, now)
        if self._halt:
            return self._write_halt(self._halt, now) if now >= self._repeat_at(self._halt) else lines
        if order := self._next_move:
            assert not isinstance(order.command, Halt)
            cut, self._running, self._next_move = self._running, order, None
            self._schedule_move(order.command, now)
            self._mark_sent(order, cut, now)
        return self._write_setpoint(now) or self._write_others(now)

    def end_write(self, now: float) -> None:
        if self._halt:
            self._halt.written_at = now

    @property
    def deadline(self) -> float:
        """When `begin_write` may next have something to do, if nothing happens before."""
        if halt := self._halt:
            return min(self._repeat_at(halt), self._assumed_answer_at(halt), self._settled_at)
        times = [self._keep_alive_at]
        if self._schedule:
            times.append(self._schedule[0].at)
        if self._awaited:
            times.append(self._awaited[1])
        if move := self._running:
            times.append(self._ends_at if move.acknowledged else self._answer_deadline(move))
        return min(times)

    def receive(self, received: bytes, now: float) -> bytes:
        """Gives the bytes to put before the next ones."""
        answers, rest = self._codec.decode(received)
        halt, move = self._halt, self._running
        if self._awaited and self._awaited[0] in answers:
            self._awaited = None
        if halt and Stage.ENDED in answers and self._is_prepared:
            if halt.writes == 1:
                self.round_trip.add(now - halt.sent_at)
            self._end_halt(halt, now)
        elif move and Stage.STARTED in answers and not move.acknowledged:
            self.round_trip.add(now - move.sent_at)
            self._acknowledge(move, now)
        return rest

    def lose_link(self, now: float) -> None:
        self._is_open = self._is_prepared = False
        self._schedule.clear()
        super().lose_link(now)

    def _greet(self, now: float) -> list[bytes]:
        lines = []
        if not self._is_open:
            self._is_open, self._settled_at = True, now + self._codec.settling_s
            self._keep_alive_at = now if self._codec.keep_alive else math.inf
            lines += self._codec.open()
        if now >= self._settled_at:
            lines += self._codec.prepare()
            self._is_prepared, self._settled_at = True, math.inf
            # A new halt, so that the wait is not taken for a round trip.
            self._next_halt = self._next_halt or self._order(Halt(self.locked), None)
        return lines

    def _close_overdue(self, now: float) -> None:
        if self._halt and now >= self._assumed_answer_at(self._halt):
            self._end_halt(self._halt, now)
        if (move := self._running) and not move.acknowledged and now >= self._answer_deadline(move):
            if self._is_answered(move):
                self._start_afresh(Stage.UNCONFIRMED, now)
            else:
                self._acknowledge(move, now)
        if self._awaited and now >= self._awaited[1]:
            self._start_afresh(Stage.UNCONFIRMED, now)
        if (move := self._running) and move.acknowledged and now >= self._ends_at:
            self._running = None
            self._finish(move, Stage.ENDED, now)

    def _is_answered(self, order: Order) -> bool:
        match order.command:
            case Halt():
                return Stage.ENDED in self._codec.answers
            case Drive(0, 0) | Drive(duration_ms=0):
                return False
        return Stage.STARTED in self._codec.answers

    def _answer_deadline(self, move: Order) -> float:
        trip = self.round_trip
        return move.sent_at + (trip.timeout_s if self._is_answered(move) else trip.typical_s)

    def _assumed_answer_at(self, halt: Order) -> float:
        is_assumed = self._is_prepared and not self._is_answered(halt) and not self._next_halt
        return halt.sent_at + self.round_trip.typical_s if is_assumed else math.inf

    def _repeat_at(self, halt: Order) -> float:
        return halt.written_at + self.round_trip.repeat_after_s(halt.writes)

    def _acknowledge(self, move: Order, now: float) -> None:
        assert not isinstance(move.command, Halt)
        move.acknowledged, self._ends_at = True, now + move.command.duration_s
        if isinstance(move.command, Drive):  # As with our own firmware, a step is heard of only as it ends.
            self._report(CommandReport(now, move.number, move.command, Stage.STARTED))

    def _end_halt(self, halt: Order, now: float) -> None:
        self._halt, self.greeted = None, True
        self._finish(halt, Stage.ENDED, now)

    def _write_halt(self, halt: Order, now: float) -> list[bytes]:
        halt.writes += 1
        halt.written_at, self._awaited = now, None
        is_sure = self._codec.expires and self._is_answered(halt)
        self._schedule = deque([] if is_sure else [_Setpoint(now + after_s) for after_s in _STOP_REPEATS_S])
        return self._codec.stop()

    def _schedule_move(self, move: Move, now: float) -> None:
        codec, at = self._codec, now
        if isinstance(move, Drive):
            phases = [(move.left, move.right, move.duration_s)]
        else:
            turn = codec.turn_percent if move.kind == "R" else -codec.turn_percent
            forward = codec.step_percent, codec.step_percent, FORWARD_S
            phases = [forward] if move.kind == "F" else [(turn, -turn, TURN_S), forward]
        self._schedule.clear()
        for left, right, duration_s in phases:
            writes = 1 if codec.expires else max(round(duration_s / _REFRESH_S), 1)
            self._schedule += (
                _Setpoint(at + n * _REFRESH_S, left, right, at + duration_s) for n in range(writes)
            )
            at += duration_s
        if not codec.expires:
            self._schedule += (_Setpoint(at + after_s) for after_s in (0.0, *_STOP_REPEATS_S))

    def _write_setpoint(self, now: float) -> list[bytes]:
        """Of several that are due, only the newest counts."""
        due = None
        while self._schedule and self._schedule[0].at <= now:
            due = self._schedule.popleft()
        if not due:
            return []
        duration_ms = round(1000 * (due.until - now)) if due.left or due.right else 0
        answer = Stage.STARTED if duration_ms > 0 else Stage.ENDED
        if answer in self._codec.answers:
            self._awaited = answer, self._awaited[1] if self._awaited else now + self.round_trip.timeout_s
        return self._codec.drive(due.left, due.right, duration_ms) if duration_ms > 0 else self._codec.stop()

    def _write_others(self, now: float) -> list[bytes]:
        if now >= self._keep_alive_at:
            self._keep_alive_at = now + _KEEP_ALIVE_S
            return [self._codec.keep_alive]
        message, self.message = self.message, b""
        return [message] if message else []
