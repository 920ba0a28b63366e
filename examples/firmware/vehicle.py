"""The vehicle protocol. It touches no hardware but the motors that it is given."""

from time import ticks_add, ticks_diff, ticks_ms

from motors import Motors
from settings import STEP_PERCENT, TURN_PERCENT

_LONGEST_LINE = 20

# A move is a list of phases: left percent, right percent, milliseconds.
_FORWARD = (STEP_PERCENT, STEP_PERCENT, 1000)
_STEPS = {
    b"F": [_FORWARD],
    b"L": [(-TURN_PERCENT, TURN_PERCENT, 100), _FORWARD],
    b"R": [(TURN_PERCENT, -TURN_PERCENT, 100), _FORWARD],
}


class Vehicle:
    def __init__(self, motors: Motors) -> None:
        self.answers = []
        self._motors = motors
        self._unread = b""
        self._phase_ends = 0
        self._halt(False)

    def hang_up(self) -> None:
        self._unread = b""
        self._halt(False)

    def receive(self, data: bytes) -> None:
        lines = (self._unread + data).split(b"\n")
        self._unread = lines.pop()[: _LONGEST_LINE + 1]
        for line in lines:
            self._obey(line[:-1] if line.endswith(b"\r") else line)

    def tick(self) -> None:
        if self._phases and ticks_diff(ticks_ms(), self._phase_ends) >= 0:
            self._start(self._phases[1:])
            if not self._phases:
                self._answer("OK", self._last_seq)

    def _obey(self, line: bytes) -> None:
        words = line[: _LONGEST_LINE + 1].split()
        if len(words) < 2 or not words[1].isdigit() or int(words[1]) > 99:
            return
        verb, seq, arguments = words[0], int(words[1]), words[2:]
        phases = _parse_move(verb, arguments)
        if len(line) >= _LONGEST_LINE:
            self._answer("ERR", seq)
        elif verb in (b"S", b"E") and not arguments:
            self._halt(verb == b"E")
            self._answer("OK", seq)
        elif not phases or not self._accepts_moves:
            self._answer("ERR", seq)
        elif seq != self._last_seq:
            self._last_seq = seq
            self._start(phases)
            if verb == b"M":
                self._answer("GO", seq)
        elif not self._phases:
            self._answer("OK", seq)

    def _halt(self, accept_moves: bool) -> None:
        self._start([])
        self._accepts_moves, self._last_seq = accept_moves, None

    def _start(self, phases: list) -> None:
        self._phases = phases
        left, right, duration_ms = phases[0] if phases else (0, 0, 0)
        self._phase_ends = ticks_add(ticks_ms(), duration_ms)
        self._motors.run(left, right)

    def _answer(self, word: str, seq: int) -> None:
        self.answers.append(f"{word} {seq}\n".encode())


def _parse_move(verb: bytes, arguments: list[bytes]) -> list | None:
    if not arguments:
        return _STEPS.get(verb)
    if verb != b"M" or len(arguments) != 3:
        return None
    if not all(word[word.startswith(b"-") :].isdigit() for word in arguments):
        return None
    left, right, duration_ms = map(int, arguments)
    if max(abs(left), abs(right)) > 100 or not 0 <= duration_ms <= 2000:
        return None
    return [(left, right, duration_ms)]
