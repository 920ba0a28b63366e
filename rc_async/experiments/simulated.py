"""The runs of one condition, simulated."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hal.sightings.camera import CameraSightings
from rc_async.assembly.real import make_detector
from rc_async.assembly.run import make_policy
from rc_async.config.run import Config, SimConfig
from rc_async.events import EventStream
from rc_async.experiments.grid import SETUPS, TARGETS, Condition
from rc_async.experiments.judging import Run, Truth, judge, measured_delay_s
from rc_async.experiments.mission import Outcome, run_mission
from rc_async.experiments.run_log import RunLog
from rc_async.geometry.homography import project
from rc_async.geometry.plane import Point
from sims.pose import Pose
from sims.view import View
from sims.virtual_time import ModelledOffload
from sims.world import World

EARLIER_SEED = 1_000_000_000
"""Added to a run's seed for the earlier run that calibrates it. No judged run has such a seed."""
_LIMIT_S = 120.0


def simulate(condition: Condition, seeds: Sequence[int], policy: Path | None = None) -> list[Run]:
    """A run to each target for each seed."""
    bench = _Bench(condition, policy)
    return [run for seed in seeds for run in bench.runs(seed)]


class _Bench:
    def __init__(self, condition: Condition, policy: Path | None) -> None:
        self._condition, self._setup = condition, SETUPS[condition.setup]
        self._view = View(tilt_deg=self._setup.tilt_deg)
        self._to_floor = np.asarray(np.linalg.inv(self._view.floor_to_image), float)
        self._is_told = not condition.agent.startswith("predictive")
        self._config = Config.model_validate(
            {
                "agent": condition.agent.partition("-")[0],
                "delay_ms": condition.delay_ms if self._is_told else None,
                "policy": policy,
            }
        )
        self._policy = make_policy(self._config)

    def runs(self, seed: int) -> list[Run]:
        config = self._config
        if self._setup.has_floor:
            from rc_async.assembly.simulated_sheet import with_simulated_sheet

            sim = SimConfig(seed=seed + EARLIER_SEED, tilt_deg=self._setup.tilt_deg)
            config = with_simulated_sheet(config.model_copy(update={"sim": sim}))
        if self._condition.agent in ("predictive", "predictive-aimed"):
            earlier = self._drive(config, TARGETS["P1"], seed + EARLIER_SEED)
            config = config.model_copy(update={"calibration": earlier.calibration})
        if self._condition.agent == "predictive-aimed":
            config = config.model_copy(update={"start_heading_deg": 0.0})
        return [self._run(config, name, seed) for name in self._setup.targets]

    def _run(self, config: Config, target_name: str, seed: int) -> Run:
        events, log = EventStream(), RunLog()
        events.listen(log)
        outcome = self._drive(config, TARGETS[target_name], seed, events)
        trip = replace(log.trips[0], ended_at=outcome.duration_s, failure=outcome.failure)
        path = np.array([(time, x, y) for time, (x, y, _) in outcome.path])
        delay_s = self._condition.delay_ms / 1000
        shown = project(self._view.floor_to_image, path[:, 1:])
        truth = Truth(path[:, 0], shown, delay_s, self._to_floor if self._setup.is_filmed else None)
        run = judge(log, trip, truth, self._condition, target_name, str(seed))
        if self._is_told or (measured_s := measured_delay_s(log, trip)) is None:
            return run
        return replace(run, delay_error_ms=1000 * (measured_s - delay_s))

    def _drive(self, config: Config, target: Point, seed: int, events: EventStream | None = None) -> Outcome:
        setup, start, sightings = self._setup, self._setup.start, None
        if setup.is_filmed:
            target = self._view.show(Pose(*target, 0.0))[:2]
        else:
            (start,) = project(self._to_floor, np.array([start])).tolist()
        world = World(
            start=Pose(*start, 0.0),
            seed=seed,
            view=self._view,
            delay_s=self._condition.delay_ms / 1000,
            lost_fraction=setup.lost_fraction,
            memory_s=2 * _LIMIT_S,
        )
        if setup.is_filmed:
            sightings = CameraSightings(world.camera(), make_detector(config), ModelledOffload())
        config = config.model_copy(update={"targets": (target,)})
        return run_mission(world, config, self._policy, sightings=sightings, events=events, limit_s=_LIMIT_S)
