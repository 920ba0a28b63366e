"""One run under faults, judged by the simulator's truth."""

import asyncio
import enum
import math
from dataclasses import dataclass, field
from itertools import pairwise

from benchmarks.trials.random_missions import RandomMission
from hal.contracts.vehicle import StepKind
from rc_async.experiments.mission import Outcome

HANG_AFTER_S = 900.0


class CutFate(enum.StrEnum):
    LOST = "a cut lost with the link"
    HELD_UP = "a cut held up by a slow write"
    SOUND = "no cut lost or held up"


@dataclass
class FaultRun:
    mission: RandomMission
    faults: list[str] = field(default_factory=list)
    writes: list[bytes] = field(default_factory=list)
    steps_began_at: list[float] = field(default_factory=list)
    dropped_at: list[float] = field(default_factory=list)
    slow_writes: list[tuple[float, float]] = field(default_factory=list)
    link_was_up: bool = True
    """At the end, so that a stop could be written."""
    outcome: Outcome = field(init=False)

    @property
    def has_doubled_a_move(self) -> bool:
        moves = [line for line in self.writes if line[:1] in b"FLRM" and not line.endswith(b" 0 0 0\n")]
        repeats = any(first == second for first, second in pairwise(moves))
        return repeats or self.mission.world.firmware.moves_started > len(moves)

    @property
    def has_hung(self) -> bool:
        return self.outcome.duration_s >= HANG_AFTER_S

    @property
    def has_stopped(self) -> bool:
        world = self.mission.world
        was_told = not self.link_was_up or self.writes[-1].startswith(b"S")
        return was_told and not world.firmware.moving and not world.body.powered

    @property
    def fate_of_the_cut(self) -> CutFate:
        """What the link did during the step in which the vehicle first breached."""
        breached_at = self.mission.breached_at(self.outcome)
        began_at = max((time for time in self.steps_began_at if time <= breached_at), default=math.inf)
        if any(began_at <= time <= breached_at for time in self.dropped_at):
            return CutFate.LOST
        if any(begin < breached_at and began_at < end for begin, end in self.slow_writes):
            return CutFate.HELD_UP
        return CutFate.SOUND

    def watch(self) -> None:
        """Note the simulator's truth about the link and the steps."""
        world = self.mission.world
        link, write, drop, step = world.link, world.link.write, world.link.drop, world.body.step

        async def timed_write(data: bytes) -> None:
            began_at = _now()
            await write(data)
            if _now() > began_at:
                self.slow_writes.append((began_at, _now()))

        def noted_drop(for_s: float = 0.0) -> None:
            self.dropped_at.append(_now())
            drop(for_s)

        def noted_step(kind: StepKind, now: float) -> None:
            self.steps_began_at.append(now)
            step(kind, now)

        link.on_write = lambda data, lost: self.writes.append(data)
        vars(link).update(write=timed_write, drop=noted_drop)
        vars(world.body).update(step=noted_step)


def _now() -> float:
    return asyncio.get_running_loop().time()
