import math
import runpy
from pathlib import Path

from rc_async.config.run import Config
from rc_async.experiments.mission import run_mission
from sims.physics.chassis import PhysicalChassis
from sims.robots.firmware import RobotFirmware, RobotLink
from sims.world import World

EXAMPLE = Path(__file__).parents[2] / "examples/own_robot.py"


class RoverFirmware(RobotFirmware):
    def receive(self, data):
        verb, left, right = data.split()
        assert verb == b"V" and data.endswith(b"\n")
        self._run(int(left) / 2.55, int(right) / 2.55)


def test_the_examples_robot_parks(policy):
    world, codec = World(PhysicalChassis()), runpy.run_path(str(EXAMPLE))["make"]().codec
    world.link = RobotLink(RoverFirmware(world.body), seed=0, latency_s=(0.002, 0.01))
    outcome = run_mission(world, Config(targets=[(300, 250)]), policy, dialect=codec)
    assert not outcome.failure and math.dist(outcome.path[-1][1][:2], (300, 250)) <= 3
