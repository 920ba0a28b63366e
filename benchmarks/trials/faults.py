"""Random schedules of faults, thrown at the whole loop."""

import asyncio
import enum
import math
import random
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

from benchmarks.trials.random_missions import RandomMission, random_mission
from hal.contracts.vehicle import StepKind
from hal.contracts.vision import Sighting, SightingSource
from hal.errors import DeviceError
from rc_async.experiments.mission import Outcome, run_mission
from rc_async.loop.controller import Controller
from rc_async.policy.contract import Policy
from sims.link import LinkFaults
from sims.world import World

HANG_AFTER_S = 900.0
_SCHEDULE_S = 30.0
_FIRST_SIGHTING_S = 0.2


class Crash(DeviceError):
    """Nothing in the loop catches it, so it stands for any exception."""


class FaultySightings:
    """A source whose faults can be switched on and off."""

    silence_cause = "The camera hangs."

    def __init__(self, source: SightingSource, seed: int) -> None:
        self.hangs = self.is_frozen = self.is_broken = False
        self.scale = 1.0
        self.ghost_share = 0.0
        self.second_tag: tuple[float, float] | None = None
        self._source = source
        self._rng = random.Random(seed)
        self._last: Sighting | None = None

    async def __aenter__(self) -> Self:
        await self._source.__aenter__()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._source.__aexit__(*exc_info)

    def reopen(self) -> None:
        self.is_frozen = False

    async def next_sighting(self) -> Sighting:
        rng, sighting = self._rng, await self._source.next_sighting()
        while self.hangs:
            sighting = await self._source.next_sighting()
        if self.is_broken:
            raise Crash("A task has failed.")
        if self.is_frozen and self._last:
            return replace(self._last, repeated=True)
        x, y = sighting.x, sighting.y
        if rng.random() < self.ghost_share:
            x, y = rng.uniform(0, 639), rng.uniform(0, 479)
        elif self.second_tag and rng.random() < 0.5:
            x, y = rng.gauss(self.second_tag[0], 0.6), rng.gauss(self.second_tag[1], 0.6)
        x, y, size = (
            (x + 0.5) * self.scale - 0.5,
            (y + 0.5) * self.scale - 0.5,
            (round(640 * self.scale), round(480 * self.scale)),
        )
        self._last = replace(sighting, x=x, y=y, frame_size=size)
        return self._last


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

    def watch(self, world: World) -> None:
        """Note the simulator's truth about the link and the steps."""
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


def run_faults(seed: int, policy: Policy) -> FaultRun:
    rng = random.Random(f"faults {seed}")
    run = FaultRun(mission := random_mission(seed, timed=rng.random() < 0.5, most_zones=2))
    world = mission.world
    source = FaultySightings(world.sightings(with_heading=rng.random() < 0.5), seed)
    run.watch(world)

    async def job(controller: Controller) -> None:
        route = asyncio.ensure_future(controller.follow(mission.config.targets))
        controller.stream.listen(
            lambda event: setattr(run, "link_was_up", getattr(event, "up", run.link_was_up))
        )
        for _ in range(rng.randint(1, 4)):
            run.faults.append(_schedule(rng, mission, source, route))
        try:
            await asyncio.wait([route])
        finally:
            route.cancel()
        if not route.cancelled():
            route.result()

    run.outcome = run_mission(world, mission.config, policy, sightings=source, job=job, limit_s=HANG_AFTER_S)
    return run


def _schedule(
    rng: random.Random, mission: RandomMission, source: FaultySightings, route: asyncio.Future
) -> str:
    world, loop = mission.world, asyncio.get_running_loop()
    begins_s = _FIRST_SIGHTING_S + rng.uniform(0, _SCHEDULE_S) * rng.random()
    lasts_s = rng.choices([rng.uniform(0.1, 2), rng.uniform(2, 10), 60.0], [5, 5, 1])[0]
    share = rng.uniform(0.05, 0.3)
    while math.dist(elsewhere := (rng.uniform(30, 610), rng.uniform(30, 450)), world.start[:2]) < 60:
        pass
    states = {
        "lost acks": (world.link, "faults", LinkFaults(lost_ack=share)),
        "late acks": (world.link, "faults", LinkFaults(late_ack=share)),
        "garbled acks": (world.link, "faults", LinkFaults(doubled_ack=share, split_ack=share, noise=share)),
        "slow writes": (world.link, "faults", LinkFaults(slow_write=rng.choice([share, 1.0]))),
        "hang": (source, "hangs", True),
        "freeze": (source, "is_frozen", True),
        "resize": (source, "scale", rng.choice([0.5, 1.25, 2.0])),
        "ghosts": (source, "ghost_share", share),
        "second tag": (source, "second_tag", elsewhere),
        "stuck": (world.body, "strength", 0.0),
    }
    happenings = {
        "drop": lambda: world.link.drop(lasts_s),
        "reboot": lambda: world.firmware.reboot(rng.uniform(0, 2)),
        "signal": route.cancel,
        "exception": lambda: setattr(source, "is_broken", True),
    }
    name = rng.choices([*states, *happenings], [3] * len(states) + [4, 3, 1, 1])[0]
    if name in happenings:
        loop.call_later(begins_s, happenings[name])
    else:
        owner, attribute, value = states[name]
        loop.call_later(begins_s, setattr, owner, attribute, value)
        loop.call_later(begins_s + lasts_s, setattr, owner, attribute, getattr(owner, attribute))
    return name
