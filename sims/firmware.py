"""The vehicle's side of the wire protocol."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass

from hal.contracts.vehicle import LONGEST_DRIVE_MS, Drive, Move, Step
from hal.vehicle.dialects import SEQ_MODULUS
from sims.motors import Motors, Steering

LONGEST_LINE = 20
BANNER = b"rc_async simulated vehicle\r\n"

_INTEGER = re.compile(rb"-?\d+")
_STEPS = {b"F": Step("F"), b"L": Step("L"), b"R": Step("R")}


@dataclass(frozen=True)
class _Steer:
    throttle: int
    steer: int
    duration_s: float


class SimulatedFirmware:
    """Give bytes to `receive`, inside a running event loop. Its answers go to `transmit`.

    With `steering` it is a car, whose only move is `D`.
    """

    def __init__(self, motors: Motors, *, timed: bool, steering: Steering | None = None) -> None:
        self.transmit: Callable[[bytes], None] = lambda answer: None
        self.moves_started = 0
        """`M SEQ 0 0 0` and `D SEQ 0 0 0` are questions, and do not count."""
        self.accepts_moves = False
        self._motors = motors
        self._timed = timed
        self._steering = steering
        self._unread = b""
        self._last_seq: int | None = None
        self._ending: asyncio.TimerHandle | None = None
        self._deaf_until = 0.0

    @property
    def moving(self) -> bool:
        return self._ending is not None

    def reboot(self, deaf_for_s: float = 0.0) -> None:
        self._halt(accept_moves=False)
        self._unread = b""
        self._deaf_until = asyncio.get_running_loop().time() + deaf_for_s
        self.transmit(BANNER)

    def receive(self, data: bytes) -> None:
        if asyncio.get_running_loop().time() < self._deaf_until:
            return
        *lines, rest = (self._unread + data).split(b"\n")
        self._unread = rest[: LONGEST_LINE + 1]
        for line in lines:
            self._obey(line.removesuffix(b"\r"))

    def _obey(self, line: bytes) -> None:
        words = line[: LONGEST_LINE + 1].split()
        if len(words) < 2 or not words[1].isdigit() or int(words[1]) >= SEQ_MODULUS:
            return
        verb, seq, arguments = words[0], int(words[1]), words[2:]
        if len(line) >= LONGEST_LINE:
            self._answer(b"ERR", seq)
        elif verb in (b"S", b"E") and not arguments:
            self._halt(accept_moves=verb == b"E")
            self._answer(b"OK", seq)
        elif not self.accepts_moves or (move := self._parse_move(verb, arguments)) is None:
            self._answer(b"ERR", seq)
        elif seq != self._last_seq:
            self._start(move, seq)
        elif not self.moving:
            self._answer(b"OK", seq)

    def _parse_move(self, verb: bytes, arguments: list[bytes]) -> Move | _Steer | None:
        if not arguments:
            return None if self._steering else _STEPS.get(verb)
        if verb != (b"D" if self._steering else b"M") or not self._timed or len(arguments) != 3:
            return None
        if not all(map(_INTEGER.fullmatch, arguments)):
            return None
        first, second, duration_ms = map(int, arguments)
        if max(abs(first), abs(second)) > 100 or not 0 <= duration_ms <= LONGEST_DRIVE_MS:
            return None
        return (
            _Steer(first, second, duration_ms / 1000) if self._steering else Drive(first, second, duration_ms)
        )

    def _start(self, move: Move | _Steer, seq: int) -> None:
        loop = asyncio.get_running_loop()
        now = loop.time()
        if self._ending:
            self._ending.cancel()
        self._last_seq = seq
        self.moves_started += move not in (Drive(0, 0, 0), _Steer(0, 0, 0))
        if isinstance(move, Step):
            self._motors.step(move.kind, now)
        elif isinstance(move, _Steer):
            assert self._steering
            self._steering.steer(move.throttle, move.steer, now)
            self._answer(b"GO", seq)
        else:
            self._motors.drive(move.left, move.right, now)
            self._answer(b"GO", seq)
        self._ending = loop.call_at(now + move.duration_s, self._end, seq)

    def _end(self, seq: int) -> None:
        self._stop_motors()
        self._answer(b"OK", seq)

    def _halt(self, *, accept_moves: bool) -> None:
        self._stop_motors()
        self.accepts_moves, self._last_seq = accept_moves, None

    def _stop_motors(self) -> None:
        if self._ending:
            self._ending.cancel()
            self._ending = None
            self._motors.halt(asyncio.get_running_loop().time())

    def _answer(self, word: bytes, seq: int) -> None:
        self.transmit(b"%s %d\n" % (word, seq))
