"""Face the way ahead, and drive:  rc-async --agent examples/plugins/face_the_target.py:FaceTheTarget"""

import math

from rc_async import Observation


class FaceTheTarget:
    def steer(self, seen: Observation) -> tuple[float, float] | tuple[str, float] | None:
        x, y, heading = seen.pose  # Try seen.late_pose, and watch what the delay does.
        aim = next((point for point in seen.ahead if math.dist(point, (x, y)) > 25), seen.ahead[-1])
        distance = math.dist(aim, (x, y))
        error = math.degrees(math.remainder(math.atan2(aim[1] - y, aim[0] - x) - heading, math.tau))
        if distance < seen.tolerance_px / 2:
            return None
        if not seen.takes_steps:
            return (min(100, 15 + 2 * distance) if abs(error) < 30 else 0), 3 * error
        if abs(error) < 20:
            return "F", min(1.0, distance / 60)
        return ("R" if error > 0 else "L"), (0.1 if abs(error) > 45 else 0.1 + distance / 120)
