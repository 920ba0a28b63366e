"""Where a simulated tag has been."""

import bisect
import math

from sims.pose import Pose


class PoseHistory:
    """Keeps at least the last `memory_s`. Headings are not wrapped, so that they can be interpolated."""

    def __init__(self, first: Pose, memory_s: float) -> None:
        self.latest = -math.inf
        self._memory_s = memory_s
        self._times = [-math.inf]
        self._poses = [first]

    def append(self, time: float, pose: Pose) -> None:
        self.latest = time
        self._times.append(time)
        self._poses.append(pose)
        if time - self._times[1] > 2 * self._memory_s:
            oldest_kept = bisect.bisect_left(self._times, time - self._memory_s) - 1
            del self._times[1:oldest_kept], self._poses[1:oldest_kept]
            self._poses[0] = self._poses[1]

    def at(self, time: float) -> Pose:
        index = max(bisect.bisect_right(self._times, time), 1)
        before = self._poses[index - 1]
        if index == len(self._times) or before == self._poses[index]:
            return before
        after = self._poses[index]
        share = (time - self._times[index - 1]) / (self._times[index] - self._times[index - 1])
        return Pose(
            before.x + share * (after.x - before.x),
            before.y + share * (after.y - before.y),
            before.heading_rad + share * (after.heading_rad - before.heading_rad),
        )

    def all(self) -> list[tuple[float, Pose]]:
        return list(zip(self._times[1:], self._poses[1:], strict=True))
