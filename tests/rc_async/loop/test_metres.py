import math

import numpy as np
import pytest

from rc_async.assembly.run import make_policy
from rc_async.config.run import FieldConfig
from rc_async.experiments.mission import run_mission
from rc_async.loop.metres import metres_to_pixels
from sims.chassis import PRESETS
from sims.pose import Pose
from sims.world import World
from tests.support.pinhole import BARREL, SIZE, Pinhole

CAMERA = Pinhole(45, 25, distortion=BARREL)
TAG_HEIGHT_M, UNITS_PER_M = 0.15, 376


class RaisedTagView:
    size, scale = SIZE, 1.0

    def show(self, pose):
        return Pose(*CAMERA.pixels([(pose.x / UNITS_PER_M, pose.y / UNITS_PER_M)], TAG_HEIGHT_M)[0], 0.0)


@pytest.mark.parametrize(("vehicle", "within_m"), [("thesis", 0.07), ("timed", 0.012)])
def test_a_tall_vehicle_under_a_tilted_wide_lens_rounds_a_zone_to_a_target_in_metres(vehicle, within_m):
    zone = ((-0.1, -0.1), (0.1, -0.1), (0.1, 0.1), (-0.1, 0.1))
    field = FieldConfig(keep_out_m=(zone,), body_radius_m=0.08)
    config = CAMERA.config(tag_height_m=TAG_HEIGHT_M).model_copy(update={"field": field})
    start = Pose(-0.55 * UNITS_PER_M, 0.1 * UNITS_PER_M, 0.0)
    world = World(PRESETS[vehicle], start, view=RaisedTagView(), delay_s=0.5, memory_s=math.inf)

    async def job(controller):
        await controller.follow(await metres_to_pixels(controller, [(0.55, -0.1)]))

    outcome = run_mission(world, config, make_policy(config), job=job)
    path_m = np.array([pose[:2] for _, pose in outcome.path]) / UNITS_PER_M
    assert not outcome.failure
    assert math.dist(path_m[-1], (0.55, -0.1)) < within_m
    assert np.hypot(*np.maximum(np.abs(path_m) - 0.1, 0).T).min() > 0.08
