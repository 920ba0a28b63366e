"""A rosbridge, and behind it a differential drive that takes `/cmd_vel`."""

import json
from typing import Any

from sims.physics.mjcf import TRACK_M, WHEEL_RADIUS_M
from sims.robots.firmware import RobotFirmware, Wheels

TOP_RAD_S = 20.0


def wheel_percents(speed_m_s: float, turn_rad_s: float) -> tuple[float, float]:
    scale, turning = 100 / (TOP_RAD_S * WHEEL_RADIUS_M), turn_rad_s * TRACK_M / 2
    left, right = (min(max(scale * (speed_m_s + side * turning), -100), 100) for side in (-1, 1))
    return left, right


class SimulatedRos2(RobotFirmware):
    def __init__(self, wheels: Wheels, *, stamped: bool = False, timeout_s: float | None = 0.5) -> None:
        """Like a real bridge, it says nothing of a message that has the wrong type."""
        super().__init__(wheels)
        self.others: list[dict[str, Any]] = []
        """What was published on other topics."""
        self._stamped, self._timeout_s = stamped, timeout_s
        self._types: dict[str, str] = {}

    def connect(self) -> None:
        self._types = {}

    def receive(self, data: bytes) -> None:
        wanted = "geometry_msgs/msg/TwistStamped" if self._stamped else "geometry_msgs/msg/Twist"
        match json.loads(data):
            case {"op": "advertise", "topic": topic, "type": kind}:
                self._types[topic] = kind
            case {"op": "publish", "topic": "/cmd_vel", "msg": message}:
                if self._types.get("/cmd_vel") == wanted:
                    twist = message["twist"] if self._stamped else message
                    self._run(*wheel_percents(twist["linear"]["x"], twist["angular"]["z"]))
                    self._set_timer("silence", self._timeout_s, self._stop)
            case {"op": "publish", "topic": topic, "msg": message} if topic in self._types:
                self.others.append(message)
