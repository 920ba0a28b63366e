"""What the wheels were told, and when, on the vehicle's side of the link."""

import math
from collections import deque
from dataclasses import dataclass, replace
from typing import NamedTuple

from hal.contracts.vehicle import TURN_S, Command, CommandReport, Drive, Halt, Report, Stage, Step
from rc_async.estimation.link_timing import LinkTiming

_RUNS_KEPT = 256
_LONG_AGO = -1e9


class Phase(NamedTuple):
    """Each wheel's power, from -1 to 1, until so long after the command's start."""

    left: float
    right: float
    until_s: float

    @property
    def gait(self) -> tuple[float, float]:
        """Forward (1, 0), backward (-1, 0), spinning clockwise (0, 1) or the other way, or at rest."""
        left, right = (self.left > 0) - (self.left < 0), (self.right > 0) - (self.right < 0)
        return (left + right) / 2, (left - right) / 2


_REST = Phase(0, 0, math.inf)
AHEAD, AT_REST = (1.0, 0.0), (0.0, 0.0)
"""Gaits."""


def phases_of(command: Command) -> tuple[Phase, ...]:
    match command:
        case Step("F"):
            return Phase(1, 1, command.duration_s), _REST
        case Step(kind):
            left = 1 if kind == "R" else -1
            return Phase(left, -left, TURN_S), Phase(1, 1, command.duration_s), _REST
        case Drive(left, right) if left or right:
            return Phase(left / 100, right / 100, command.duration_s), _REST
    return (_REST,)


@dataclass(slots=True, eq=False)
class Run:
    """One command. The next one cuts it."""

    command: Command
    start: float
    start_spread_s: float
    phases: tuple[Phase, ...]
    number: int = -1
    sent_at: float = -math.inf
    stage: Stage = Stage.ENDED
    is_doubtful: bool = False
    """A drive that was not answered in full, so it may have ended early or never begun."""
    next: "Run | None" = None

    @property
    def is_move(self) -> bool:
        return len(self.phases) > 1

    @property
    def end(self) -> float:
        duration_s = self.phases[-2].until_s if self.is_move else 0.0
        return min(self.start + duration_s, self.next.start if self.next else math.inf)

    @property
    def has_run(self) -> bool:
        """As far as the link can tell."""
        return self.stage not in (Stage.REFUSED, Stage.UNCONFIRMED)

    @property
    def awaited(self) -> bool:
        return self.stage in (Stage.SENT, Stage.STARTED)

    def prolonged(self, by_s: float) -> "Run":
        *before, last, _ = self.phases
        return replace(self, phases=(*before, last._replace(until_s=last.until_s + by_s), _REST), next=None)


class Timeline:
    def __init__(self, round_trip_s: float) -> None:
        self.link = LinkTiming(round_trip_s)
        self.runs = deque([Run(Halt(), _LONG_AGO, 0.0, (_REST,))], maxlen=_RUNS_KEPT)
        self.last_move: Run | None = None
        self.mishap_at = -math.inf
        """When a move last went unanswered or refused, or the link dropped."""

    @property
    def last(self) -> Run:
        return self.runs[-1]

    @property
    def still_since(self) -> float:
        """When the last move ended, or will."""
        return self.last_move.end if self.last_move else -math.inf

    def imagine(self, command: Command, now: float) -> Run:
        """The run that the command would be if it were sent now."""
        start = max(now + self.link.one_way_s, self.last.start)
        return Run(command, start, self.link.spread_s, phases_of(command), sent_at=now, stage=Stage.SENT)

    def driving_s(self, since: float, until: float) -> float:
        """For how much of that time the vehicle was to travel, rather than stand or spin."""
        total = 0.0
        for run in reversed(self.runs):
            spin_s = run.phases[0].until_s if run.phases[0].gait[1] else 0.0
            total += max(min(run.end, until) - max(run.start + spin_s, since), 0.0)
            if run.start < since:
                break
        return total

    def note(self, report: Report) -> None:
        if not isinstance(report, CommandReport):
            if not report.up:
                self.mishap_at = report.at
        elif report.stage is Stage.SENT:
            run = self.last.next = self.imagine(report.command, report.at)
            run.number = report.number
            if len(self.runs) == _RUNS_KEPT:
                self.runs[0].next = None  # Whoever still holds an old run must not keep all later ones alive.
            self.runs.append(run)
            if run.is_move:
                self.last_move = run
        elif report.number == self.last.number:
            self._note_answer(self.last, report)

    def _note_answer(self, run: Run, report: CommandReport) -> None:
        was_sent, run.stage = run.stage is Stage.SENT, report.stage
        taken_s = report.at - run.sent_at
        is_drive = isinstance(run.command, Drive)
        if report.stage in (Stage.UNCONFIRMED, Stage.REFUSED) or (
            is_drive and was_sent and report.stage is Stage.CUT
        ):
            run.is_doubtful, self.mishap_at = is_drive, report.at
            if report.stage is Stage.REFUSED:
                run.phases = (_REST,) * len(run.phases)
        elif report.stage is Stage.CUT or not was_sent:
            return
        elif report.stage is Stage.ENDED and not isinstance(run.command, Halt):
            self._retime(run, taken_s - run.command.duration_s)
        else:
            self._retime(run, taken_s)

    def _retime(self, run: Run, round_trip_s: float) -> None:
        """It began between the write and the answer, and either way may have been the slow one."""
        surplus_s = round_trip_s - 2 * (self.link.one_way_s + self.link.lateness_s)
        run.start_spread_s = max(self.link.spread_s * 0.75, surplus_s / 2)
        run.start = max(run.sent_at + max(round_trip_s, 0.0) / 2, self.runs[-2].start)
        self.link.add(round_trip_s, is_test=not (run.is_move or self.runs[-2].is_move))
