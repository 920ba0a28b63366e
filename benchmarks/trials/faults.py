"""Random schedules of faults, thrown at the whole loop."""

import asyncio
import math
import random
from dataclasses import replace

from benchmarks.trials.fault_run import HANG_AFTER_S, FaultRun
from benchmarks.trials.faulty_sightings import FaultySightings
from benchmarks.trials.random_missions import RandomMission, random_mission
from rc_async.experiments.mission import run_mission
from rc_async.loop.controller import Controller
from rc_async.policy.contract import Policy
from sims.link import LinkFaults
from sims.physics.chassis import random_physical_chassis
from sims.timing import Timing

_SCHEDULE_S = 30.0
_FIRST_SIGHTING_S = 0.2


def run_faults(seed: int, policy: Policy) -> FaultRun:
    """A third of cameras are uneven, and a third of timed vehicles have wheel physics."""
    rng = random.Random(f"faults {seed}")
    mission = random_mission(seed, timed=rng.random() < 0.5, most_zones=2)
    run = FaultRun(mission := _roughened(mission, seed))
    world = mission.world
    source = FaultySightings(world.sightings(with_heading=rng.random() < 0.5), seed)
    run.watch()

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


def _roughened(mission: RandomMission, seed: int) -> RandomMission:
    rng, chassis, timing = random.Random(f"rough {seed}"), mission.world.chassis, mission.world.timing
    if rng.random() < 1 / 3:
        pattern = rng.choice(["bursts", "steps", "wander", "stalls"])
        timing = Timing(pattern, drops_frames=rng.random() < 0.5, stamped=rng.random() < 0.25)
    if chassis.timed and rng.random() < 1 / 3:
        layout, coasts, stiff = rng.choice(["caster", "skid"]), rng.random() < 0.5, rng.random() < 0.25
        chassis = random_physical_chassis(rng, layout, coasts=coasts, stiff=stiff)
    return replace(mission, world=replace(mission.world, chassis=chassis, timing=timing))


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
