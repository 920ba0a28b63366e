import asyncio

from benchmarks.trials.robots import ROBOTS
from hal.vehicle.driver import VehicleDriver
from sims.robots.firmware import RobotLink

FLOOR = {
    "frame_size": (640, 480),
    "points_px": [(0, 0), (600, 0), (600, 400), (0, 400)],
    "points_m": [(0, 0), (1.5, 0), (1.5, 1), (0, 1)],
}


class NoWheels:
    """Notes each change of power."""

    def __init__(self):
        self.changes = [(0.0, 0, 0)]

    def drive(self, left, right, now):
        if (left, right) != self.changes[-1][1:]:
            self.changes.append((now, left, right))


class Bench:
    """A simulated robot with its wheels off the ground, 20 ms away."""

    def __init__(self, name, firmware=None, codec=None):
        self.wheels, self.reports, self.written = NoWheels(), [], []
        self.firmware = (firmware or ROBOTS[name].firmware)(self.wheels)
        self.link = RobotLink(self.firmware, seed=0, latency_s=(0.02, 0.02))
        self.link.on_write = lambda data, lost: self.written.append(data)
        self.codec = codec or ROBOTS[name].codec()
        self.driver = VehicleDriver(self.link, self.codec)
        self.driver.listen(self.reports.append)

    async def is_moving_after(self, seconds):
        await asyncio.sleep(seconds)
        return any(self.firmware.powers)
