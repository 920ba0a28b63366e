"""Where the vehicle has been seen, as separate lines that each belong to one agent."""

import math
from collections import deque

from rc_async.events import Seen
from rc_async.pictures.trail import Trail

_MOST_POINTS, _SPACING_PX = 800, 5
_LONGEST_GAP_S = 1.0


class Trails:
    def __init__(self) -> None:
        self._lines: deque[tuple[str, Trail]] = deque()
        self._last_at = -math.inf

    def add(self, seen: Seen, agent: str) -> None:
        """No line is drawn across a time in which nothing was added."""
        lines = self._lines
        if not lines or lines[-1][0] != agent or seen.at - self._last_at > _LONGEST_GAP_S:
            lines.append((agent, Trail(_MOST_POINTS, _SPACING_PX)))
        self._last_at = seen.at
        lines[-1][1].add(seen.sighting)
        if sum(len(trail.points) for _, trail in lines) > _MOST_POINTS:
            lines[0][1].points.popleft()
            if not lines[0][1].points:
                lines.popleft()

    def end_line(self) -> None:
        self._last_at = -math.inf

    def clear(self) -> None:
        self._lines.clear()

    def describe(self) -> list[dict[str, object]]:
        return [{"agent": agent, "points": list(trail.points)} for agent, trail in self._lines]
