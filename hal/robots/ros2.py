"""Any ROS 2 robot that takes `cmd_vel`, through rosbridge's JSON protocol."""

import json
import math

from hal.robots.codec import Codec

_POSE_TOPIC = "/rc_async/pose"


class Ros2(Codec):
    title = "ROS robot"
    settling_s = 1.5
    """For the robot's node to discover the new publisher."""
    step_percent = turn_percent = 100

    def __init__(
        self,
        topic: str = "/cmd_vel",
        stamped: bool = False,
        top_speed_m_s: float = 0.2,
        top_turn_rad_s: float = 2.0,
        pose_topic: str = _POSE_TOPIC,
    ) -> None:
        self._topic, self._stamped, self._pose_topic = topic, stamped, pose_topic
        self._top_speed_m_s, self._top_turn_rad_s = top_speed_m_s, top_turn_rad_s

    def open(self) -> list[bytes]:
        kinds = {self._topic: "TwistStamped" if self._stamped else "Twist", self._pose_topic: "PoseStamped"}
        return [_op("advertise", topic, type=f"geometry_msgs/msg/{kind}") for topic, kind in kinds.items()]

    def drive(self, left: int, right: int, duration_ms: int) -> list[bytes]:
        twist = {
            "linear": {"x": self._top_speed_m_s * (left + right) / 200},
            "angular": {"z": self._top_turn_rad_s * (right - left) / 200},
        }
        # The bridge fills an empty header's stamp from the robot's own clock, which ours may be far from.
        return [_op("publish", self._topic, msg={"header": {}, "twist": twist} if self._stamped else twist)]

    def stop(self) -> list[bytes]:
        return self.drive(0, 0, 0)

    def pose(self, x_m: float, y_m: float, yaw_rad: float) -> bytes:
        pose = {
            "position": {"x": x_m, "y": y_m},
            "orientation": {"z": math.sin(yaw_rad / 2), "w": math.cos(yaw_rad / 2)},
        }
        return _op("publish", self._pose_topic, msg={"header": {"frame_id": "floor"}, "pose": pose})


def _op(op: str, topic: str, **fields: object) -> bytes:
    return json.dumps({"op": op, "topic": topic, **fields}).encode()
