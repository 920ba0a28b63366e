"""How commands and answers are spelt on the wire."""

import re
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from hal.contracts.vehicle import LONGEST_DRIVE_MS, Command, Drive, Halt, Stage, Step

SEQ_MODULUS = 100

# Line noise may cling to an answer, but text before it makes the line a banner.
_ANSWER = re.compile(rb"(?:^|[^ -~])(GO|OK|ERR) +(\d\d?)[^!-~]*$")
_STAGE_BY_WORD = {b"GO": Stage.STARTED, b"OK": Stage.ENDED, b"ERR": Stage.REFUSED}
_LONGEST_LINE = 64


def check_range(drive: Drive) -> None:
    if max(abs(drive.left), abs(drive.right)) > 100 or not 0 <= drive.duration_ms <= LONGEST_DRIVE_MS:
        raise ValueError(f"{drive} is outside the protocol's range")


class Answer(NamedTuple):
    stage: Stage
    seq: int | None


@dataclass(frozen=True)
class Numbered:
    """This project's protocol, in which an answer names the command that it answers."""

    can_cut: ClassVar[bool] = True

    def encode(self, command: Command, seq: int) -> list[bytes]:
        match command:
            case Step(kind):
                return [f"{kind} {seq}\n".encode()]
            case Halt(lock):
                return [b"S %d\n" % seq if lock else b"E %d\n" % seq]
            case Drive(left, right, duration_ms):
                check_range(command)
                return [b"M %d %d %d %d\n" % (seq, left, right, duration_ms)]

    def decode(self, received: bytes) -> tuple[list[Answer], bytes]:
        """The answers in these bytes, and the bytes to put before the next ones."""
        *lines, rest = received.split(b"\n")
        matches = (_ANSWER.search(line[-_LONGEST_LINE:]) for line in lines)
        return [Answer(_STAGE_BY_WORD[m[1]], int(m[2])) for m in matches if m], rest[-_LONGEST_LINE:]


@dataclass(frozen=True)
class Words:
    """Firmware with its own words for the three steps, and no sequence numbers."""

    forward: str
    left: str
    right: str
    stop: str = ""
    stop_works_mid_move: bool = False
    enable: str = ""
    """For firmware that refuses moves after `stop` until it hears this."""
    done: str = ""
    """What it sends after a move. With none, moves are taken to end on time."""
    ending: str = "\n"

    @property
    def can_cut(self) -> bool:
        return bool(self.stop) and self.stop_works_mid_move

    def encode(self, command: Command, seq: int) -> list[bytes]:
        """One write for each word; none for a command that this firmware has no word for."""
        match command:
            case Step(kind):
                words = [{"F": self.forward, "L": self.left, "R": self.right}[kind]]
            case Halt(lock):
                words = [self.stop] if lock else [self.stop, self.enable]
            case Drive():
                words = []
        return [(word + self.ending).encode() for word in words if word]

    def decode(self, received: bytes) -> tuple[list[Answer], bytes]:
        """Looks for the word itself, because a notification often comes with no line ending."""
        if not self.done:
            return [], b""
        *before_each, rest = received.split(self.done.encode())
        return [Answer(Stage.ENDED, None)] * len(before_each), rest[-_LONGEST_LINE:]


Dialect = Numbered | Words
NUMBERED = Numbered()
