"""A toio cube's motor characteristic."""

from sims.robots.firmware import RobotFirmware

_LEAST_SPEED, _TOP_SPEED = 8, 115
TOP_RAD_S = 51.7
"""494 rpm."""


class SimulatedToio(RobotFirmware):
    def receive(self, data: bytes) -> None:
        if len(data) == 8 and (data[0], data[1], data[4]) == (2, 1, 2) and {data[2], data[5]} <= {1, 2}:
            self._run(_percent(data[2], data[3]), _percent(data[5], data[6]))
            self._set_timer("move", data[7] / 100 or None, self._stop)


def _percent(direction: int, speed: int) -> float:
    percent = 100 * min(speed, _TOP_SPEED) / _TOP_SPEED if speed >= _LEAST_SPEED else 0.0
    return percent if direction == 1 else -percent
