"""What the vehicle was told, and when it took effect on the vehicle's side of the link."""

import math
from collections import deque
from dataclasses import dataclass

from hal.contracts.vehicle import TURN_S, Command, CommandReport, Drive, Halt, Report, Stage, Step
from rc_async.estimation.link_timing import LinkTiming

_KEPT = 512
_LONG_AGO = -1e9


@dataclass(slots=True, eq=False)
class CommandRecord:
    """One command. The next one cuts it."""

    command: Command
    number: int
    sent_at: float
    start: float
    start_sigma_s: float
    stage: Stage = Stage.SENT
    may_be_lost: bool = False
    cut_at: float = math.inf

    @property
    def duration_s(self) -> float:
        """For how long it powers the wheels, if nothing cuts it."""
        match self.command:
            case Halt() | Drive(0, 0):
                return 0.0
        return 0.0 if self.stage is Stage.REFUSED else self.command.duration_s

    @property
    def end(self) -> float:
        return min(self.start + self.duration_s, self.cut_at)

    @property
    def awaited(self) -> bool:
        return self.stage in (Stage.SENT, Stage.STARTED)


class CommandHistory:
    def __init__(self, now: float, round_trip_s: float) -> None:
        self.link = LinkTiming(round_trip_s)
        self.link.note_connection(now, is_up=True)
        self.records = deque([CommandRecord(Halt(), -1, _LONG_AGO, _LONG_AGO, 0.0, Stage.ENDED)], _KEPT)
        self.last_move: CommandRecord | None = None
        self.revised_from = math.inf
        """From when on the newest report changed what the wheels are believed to do."""

    @property
    def last(self) -> CommandRecord:
        return self.records[-1]

    @property
    def is_moving(self) -> bool:
        """A move has been sent, and has not been heard to end."""
        return self.last is self.last_move and self.last.awaited

    @property
    def still_since(self) -> float:
        """When the last move ended, or will."""
        return self.last_move.end if self.last_move else -math.inf

    def start_of_next(self, now: float) -> float:
        """When a command sent now would take effect."""
        return max(now + self.link.one_way_s, self.last.start)

    def driving_s(self, since: float, until: float, least_percent: int = 0) -> float:
        """For how much of that time the vehicle was to travel, rather than stand or spin."""
        total = 0.0
        for record in reversed(self.records):
            command = record.command
            if not isinstance(command, Drive) or abs(command.left + command.right) >= 2 * least_percent:
                total += max(min(record.end, until) - max(record.start + _spin_s(command), since), 0.0)
            if record.start < since:
                break
        return total

    def note(self, report: Report) -> None:
        self.revised_from = math.inf
        if not isinstance(report, CommandReport):
            self.link.note_connection(report.at, is_up=report.up)
        elif report.stage is Stage.SENT:
            start = self.last.cut_at = self.start_of_next(report.at)
            self.records.append(
                CommandRecord(report.command, report.number, report.at, start, self.link.sigma_s)
            )
            self.revised_from = report.at
            if self.last.duration_s:
                self.last_move = self.last
        elif report.number == self.last.number:
            was_unanswered, self.last.stage = self.last.stage is Stage.SENT, report.stage
            if was_unanswered:
                self._note_first_answer(self.last, report.at - self.last.sent_at)

    def _note_first_answer(self, record: CommandRecord, taken_s: float) -> None:
        link, is_step = self.link, isinstance(record.command, Step)
        if record.stage is Stage.REFUSED:
            self.revised_from = record.sent_at
        elif record.stage is Stage.UNCONFIRMED:
            # A link that drops in the middle of a step has delivered it, and the step runs on.
            if not (is_step and 2 * link.one_way_s < taken_s < record.duration_s):
                record.may_be_lost, self.revised_from = True, record.sent_at
                self.records[-2].cut_at = math.inf
        elif record.stage is not Stage.CUT:
            self._retime(record, taken_s - record.duration_s if is_step else taken_s)

    def _retime(self, record: CommandRecord, round_trip_s: float) -> None:
        """It began between the write and the answer, and either way may have been the slow one."""
        link, before = self.link, self.records[-2]
        start = max(record.sent_at + max(round_trip_s, 0.0) / 2, before.start)
        if abs(start - record.start) > 2 * link.sigma_s or link.sigma_s > 0.025:
            self.revised_from = record.sent_at
        record.start = before.cut_at = start
        record.start_sigma_s = max(0.75 * link.sigma_s, (round_trip_s - 2 * link.one_way_s) / 3.5)
        link.add(round_trip_s)


def _spin_s(command: Command) -> float:
    match command:
        case Step("L" | "R"):
            return TURN_S
        case Drive(left, right) if left * right < 0:
            return math.inf
    return 0.0
