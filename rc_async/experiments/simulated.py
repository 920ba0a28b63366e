"""The runs of one condition, simulated."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np

from hal.contracts.vision import Sighting
from hal.sightings.camera import CameraSightings
from rc_async.assembly.real import make_detector
from rc_async.assembly.run import make_policy
from rc_async.assembly.simulated import chassis_of
from rc_async.config.loading import load_config
from rc_async.config.run import Config, SimConfig
from rc_async.events import EventStream, Seen
from rc_async.experiments.grid import (
    SETUPS,
    TARGETS,
    THESIS_RIG,
    WITH_ESTIMATOR,
    AgentVariant,
    Condition,
    Rig,
)
from rc_async.experiments.judging import Run, Truth, judge, measured_delay_s
from rc_async.experiments.mission import Outcome, run_mission
from rc_async.experiments.run_log import RunLog
from rc_async.geometry.homography import project
from rc_async.geometry.plane import Point
from rc_async.loop.controller import Controller
from rc_async.paths.loading import PathFile, read_path
from rc_async.recording.path_figures import path_figures, smooth_line
from sims.pose import Pose
from sims.timing import Timing
from sims.view import View
from sims.virtual_time import ModelledOffload
from sims.world import World

EARLIER_SEED = 1_000_000_000
"""Added to a run's seed for the earlier run that calibrates it. No judged run has such a seed."""
_LIMIT_S, _PATH_LIMIT_S = 120.0, 600.0
_TAG_PX = 38.0


def simulate(
    condition: Condition, seeds: Sequence[int], policy: Path | None = None, rig: Rig = THESIS_RIG
) -> list[Run]:
    """A run to each target for each seed."""
    bench = _Bench(condition, policy, rig)
    return [run for seed in seeds for run in bench.runs(seed)]


def config_for(agent: str, policy: Path | None) -> Config:
    """`agent` is a condition's. Raises `InputError`."""
    name, _, estimator = agent.partition(WITH_ESTIMATOR)
    if name not in get_args(AgentVariant):
        return load_config(agent=name, estimator=estimator or None)
    return load_config(agent=name.partition("-")[0], estimator=estimator or None, policy=policy)


async def _follow(path: PathFile, controller: Controller) -> None:
    while not (pilot := controller.pilot):  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    await controller.follow_path(path.in_field(pilot.arena, pilot.tracker.floor))


class _Bench:
    def __init__(self, condition: Condition, policy: Path | None, rig: Rig) -> None:
        self._rig, self._path = rig, rig.path and read_path(rig.path)
        self._condition, self._setup = condition, SETUPS[condition.setup]
        self._view = View(tilt_deg=self._setup.tilt_deg)
        self._to_floor = np.asarray(np.linalg.inv(self._view.floor_to_image), float)
        config = config_for(condition.agent, policy)
        self._is_told = not config.is_predictive
        self._config = config.model_copy(update={"delay_ms": condition.delay_ms if self._is_told else None})
        self._policy = make_policy(self._config)

    def runs(self, seed: int) -> list[Run]:
        config = self._config
        if self._setup.has_floor:
            from rc_async.assembly.simulated_sheet import with_simulated_sheet

            sim = SimConfig(seed=seed + EARLIER_SEED, tilt_deg=self._setup.tilt_deg)
            config = with_simulated_sheet(config.model_copy(update={"sim": sim}))
        if config.is_predictive and self._condition.agent != "predictive-first":
            built_in = config.model_copy(update={"agent": "predictive", "estimator": None})
            earlier = self._drive(built_in, TARGETS["P1"], seed + EARLIER_SEED)
            config = config.model_copy(update={"calibration": earlier.calibration})
        if self._condition.agent == "predictive-aimed":
            config = config.model_copy(update={"start_heading_deg": 0.0})
        return [self._run(config, name, seed) for name in self._rig.targets(self._setup)]

    def _run(self, config: Config, target_name: str, seed: int) -> Run:
        events, log = EventStream(), RunLog()
        events.listen(log)
        outcome = self._drive(config, TARGETS.get(target_name), seed, events)
        trip = replace(log.trips[0], ended_at=outcome.duration_s, failure=outcome.failure)
        path = np.array([(time, x, y) for time, (x, y, _) in outcome.path])
        delay_s = self._condition.delay_ms / 1000
        shown = project(self._view.floor_to_image, path[:, 1:])
        truth = Truth(path[:, 0], shown, delay_s, self._to_floor if self._setup.is_filmed else None)
        run = judge(log, trip, truth, self._condition, target_name, str(seed))
        if not self._is_told:
            run = replace(run, interventions=outcome.interventions)
        if trip.path and not trip.failure:
            driven = [Seen(time, Sighting(x, y)) for time, (x, y) in zip(path[:, 0], shown, strict=True)]
            run = replace(run, along_path=path_figures(smooth_line(trip.path, _TAG_PX), driven, _TAG_PX))
        if self._is_told or (measured_s := measured_delay_s(log, trip)) is None:
            return run
        return replace(run, delay_error_ms=1000 * (measured_s - delay_s))

    def _drive(
        self, config: Config, target: Point | None, seed: int, events: EventStream | None = None
    ) -> Outcome:
        """With no target, it follows the path."""
        limit_s, job = _LIMIT_S, None
        if self._path and not target:
            limit_s, job = _PATH_LIMIT_S, partial(_follow, self._path)
        setup, start, sightings = self._setup, self._setup.start, None
        if setup.is_filmed:
            target = target and self._view.show(Pose(*target, 0.0))[:2]
        else:
            (start,) = project(self._to_floor, np.array([start])).tolist()
        world = World(
            chassis_of(self._rig.vehicle),
            start=Pose(*start, 0.0),
            seed=seed,
            view=self._view,
            delay_s=self._condition.delay_ms / 1000,
            lost_fraction=setup.lost_fraction,
            memory_s=2 * limit_s,
            timing=Timing(self._rig.timing, self._rig.drops_frames),
        )
        if setup.is_filmed:
            sightings = CameraSightings(world.camera(), make_detector(config), ModelledOffload())
        config = config.model_copy(update={"targets": (target,) if target else ()})
        return run_mission(
            world, config, self._policy, sightings=sightings, job=job, events=events, limit_s=limit_s
        )
