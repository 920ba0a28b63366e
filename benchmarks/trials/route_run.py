"""One route, driven and then judged by the simulator's truth."""

import asyncio
import math
import random
import time
from dataclasses import dataclass

import numpy as np

from benchmarks.trials.route_cases import Route
from rc_async.config.run import FieldConfig
from rc_async.events import Arrived, Estimated, Event, EventStream
from rc_async.experiments.mission import run_mission
from rc_async.geometry.floor import Floor
from rc_async.loop.controller import Controller
from rc_async.loop.field import make_arena
from rc_async.policy.contract import Policy
from sims.world import World

LIMIT_S = 300.0
_CHI_SQUARED_95 = -2 * math.log(0.05)
"""With two degrees of freedom."""
_HALF_TAG_PX = 19.0
_DROP_EVERY_S, _DROP_S = 5.0, 1.0
_REST_S = 2.0


@dataclass(frozen=True)
class Verdict:
    """Lengths are in the pixels of a picture 640 wide."""

    failure: str
    """Empty if the route was finished."""
    duration_s: float
    left_picture: bool
    """At some moment, the tag was too near the edge to be seen."""
    clearance_px: float
    """The least, from the edge of the default field. Negative if it crossed."""
    arrivals: list[tuple[float, float]]
    """For each, the true distance at rest and the tolerance claimed."""
    first_trip_px: float
    """How far it got from the start before its first arrival."""
    nees: list[float]
    """The normalised estimation error squared of each estimate of the present position."""
    cpu_s: float

    @property
    def estimates_held(self) -> int:
        """By their 95 % ellipses."""
        return sum(value <= _CHI_SQUARED_95 for value in self.nees)


def run_route(
    route: Route, policy: Policy, events: EventStream | None = None, limit_s: float = LIMIT_S
) -> Verdict:
    """After each arrival the vehicle is left to come to rest. That wait is not part of the duration."""
    world, events = route.world, events or EventStream()
    estimates: list[Estimated] = []
    arrivals: list[tuple[Arrived, float]] = []

    def note(event: Event) -> None:
        if isinstance(event, Estimated):
            estimates.append(event)

    async def job(controller: Controller) -> None:
        if route.case.link_drops:
            _drop_link_in(world, random.Random(f"drops {world.seed}").uniform(0, _DROP_EVERY_S))
        for target in route.config.targets:
            arrivals.append((await controller.go_to(*target), await _rest(world)))

    events.listen(note)
    began = time.process_time()
    outcome = run_mission(
        world,
        route.config,
        policy,
        sightings=route.source,
        job=job,
        events=events,
        limit_s=limit_s,
        dialect=route.dialect,
    )
    cpu_s, scale, size = time.process_time() - began, world.view.scale, world.view.size

    def shown_at(at: float) -> tuple[float, float]:
        return world.view.show(world.body.pose_at(at))[:2]

    times, x, y = np.array([(at, *world.view.show(pose)[:2]) for at, pose in outcome.path]).T
    is_first_trip = times <= (arrivals[0][0].at if arrivals else math.inf)
    return Verdict(
        outcome.failure,
        outcome.duration_s - sum(rested_at - arrival.at for arrival, rested_at in arrivals),
        bool(np.min([x, y, size[0] - 1 - x, size[1] - 1 - y]) < _HALF_TAG_PX * scale),
        float(make_arena(FieldConfig(), Floor(), size, None).clearance(x, y).min()) / scale,
        [
            (math.dist(shown_at(rested_at), arrival.target) / scale, arrival.tolerance_px / scale)
            for arrival, rested_at in arrivals
        ],
        float(np.hypot(x - x[0], y - y[0])[is_first_trip].max()) / scale,
        [_nees(estimate, shown_at(estimate.at)) for estimate in estimates],
        cpu_s,
    )


async def _rest(world: World) -> float:
    """Wait until the vehicle truly stands, and give the time."""
    clock, pose_at = asyncio.get_running_loop().time, world.body.pose_at
    latest = clock() + _REST_S
    while clock() < latest and (world.body.powered or pose_at(clock()) != pose_at(clock() - 0.01)):  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    return clock()


def _drop_link_in(world: World, seconds: float) -> None:
    def drop() -> None:
        world.link.drop(_DROP_S)
        _drop_link_in(world, _DROP_EVERY_S)

    asyncio.get_running_loop().call_later(seconds, drop)


def _nees(estimate: Estimated, truth: tuple[float, float]) -> float:
    (xx, xy, yy), x, y = estimate.spread, estimate.x - truth[0], estimate.y - truth[1]
    determinant = xx * yy - xy * xy
    return (yy * x * x - 2 * xy * x * y + xx * y * y) / determinant if determinant > 0 else math.inf
