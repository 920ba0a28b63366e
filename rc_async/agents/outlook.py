"""The scene at the moment when a command sent now would take effect, and the plan that comes of it."""

import math
from typing import NamedTuple

from hal.contracts.vehicle import FORWARD_S, Move, Step
from rc_async.agents.contract import DRIVING
from rc_async.agents.guard import safe_for_s
from rc_async.agents.leash import Leash
from rc_async.estimation import state
from rc_async.estimation.timeline import Run, Timeline
from rc_async.estimation.track import Track
from rc_async.geometry.plane import Point, wrap
from rc_async.geometry.route import Route

_CREEP_PX, _CREEP_S = 4.0, 0.052


class Plan(NamedTuple):
    move: Move
    replace_after_s: float = math.inf
    """When to cut or replace it. By default it ends by itself."""
    is_open: bool = False
    """That moment is to be worked out again as sightings come."""
    doing: str = DRIVING


class Outlook:
    def __init__(
        self, now: float, timeline: Timeline, track: Track, route: Route, tolerance: float, *, can_cut: bool
    ) -> None:
        self._trust = track.trust if can_cut and track.knows_spin else None
        self.now, self.timeline, self.route, self.tolerance = now, timeline, route, tolerance
        self.is_settled = len(track.at_rest) >= 2 and track.beliefs[0].time > timeline.still_since
        """Every move has been seen, so waiting would teach nothing."""
        self.beliefs = track.beliefs_at(
            max(now + timeline.link.one_way_s, timeline.last.start), with_trail=True
        )
        self.belief = self.beliefs[0]
        self.unseen_s = self.belief.time - track.beliefs[0].time
        self.estimate = self.belief.estimate()
        self.position: Point = self.estimate[:2]
        self.mean: list[float] = self.belief.mean.tolist()
        offset_x, offset_y = self.belief.tag_offset(self.mean[state.HEADING])
        self.axle = (self.estimate.x - offset_x, self.estimate.y - offset_y)
        aim = route.aim(self.position)
        self.has_way, self.aim = aim is not None, aim or route.target
        self.speed = max(self.mean[state.SPEED], 1.0)

    @property
    def is_last_leg(self) -> bool:
        return self.aim == self.route.target

    @property
    def spread_px(self) -> float:
        """The position's standard deviation, in the direction where it is largest."""
        xx, xy, yy = self.estimate.spread
        return math.sqrt(abs((xx + yy) / 2 + math.hypot((xx - yy) / 2, xy)))

    def course(self, *, backward: bool = False) -> tuple[float, float]:
        """How far to turn on the spot, and then to drive straight, for the tag to lie on the aim."""
        dx, dy = self.aim[0] - self.axle[0], self.aim[1] - self.axle[1]
        right, from_axle = self.mean[state.TAG_RIGHT], max(math.hypot(dx, dy), 1e-6)
        aside = math.asin(min(max(right / from_axle, -1), 1))
        if backward:
            aside = math.pi - aside
        bearing = wrap(math.atan2(dy, dx) - aside - self.mean[state.HEADING])
        return bearing, from_axle * math.cos(aside) - self.mean[state.TAG_AHEAD]

    def aim_from_tag(self, turned_rad: float = 0.0) -> tuple[float, float]:
        """How far ahead of the tag and to its right the aim lies, after such a turn on the spot."""
        heading = self.mean[state.HEADING] + turned_rad
        dx, dy = self.aim[0] - self.axle[0], self.aim[1] - self.axle[1]
        cos, sin = math.cos(heading), math.sin(heading)
        return dx * cos + dy * sin - self.mean[state.TAG_AHEAD], dy * cos - dx * sin - self.mean[
            state.TAG_RIGHT
        ]

    def spin_rate(self, clockwise: bool) -> float:
        """Signed, like a change of heading."""
        return math.copysign(self.mean[state.SPIN], 1 if clockwise else -1) + self.mean[state.SPIN_BIAS]

    def is_right_turn(self, clockwise: bool) -> bool:
        """Whether the vehicle calls this a turn to the right."""
        return clockwise == (self.mean[state.SPIN] >= 0)

    def room_px(self, ahead_px: float) -> float:
        """The axle's clearance after driving that far, or back."""
        (x, y), heading = self.axle, self.mean[state.HEADING]
        return self.route.arena.clearance_at(
            (x + ahead_px * math.cos(heading), y + ahead_px * math.sin(heading))
        )

    def safe_for_s(self, move: Move, beyond_s: float = 0.0, sigmas: float | None = None) -> float:
        return self.run_safe_for_s(self.timeline.imagine(move, self.now), beyond_s, sigmas)

    def run_safe_for_s(self, run: Run, beyond_s: float, sigmas: float | None = None) -> float:
        safe_s = safe_for_s(self.beliefs, run, self.route.arena, beyond_s, sigmas)
        if not self._trust or safe_s <= 0:
            return safe_s
        leash = Leash(self.belief, self.route.arena, self._trust)
        if not run.phases[-2].gait[0]:
            return min(safe_s, leash.spin_s(run))
        least_s = max(_CREEP_PX / self.speed, _CREEP_S)
        if isinstance(run.command, Step):
            least_s += run.command.duration_s - FORWARD_S + self.timeline.link.lateness_s
            allowed_s = leash.drive_s(run, coasting_s=0.0)
        else:
            allowed_s = leash.drive_s(run, coasting_s=beyond_s)
        # Only travel shows the heading, so a vehicle that has been seen at rest may always creep.
        may_creep = self.is_settled or run is self.timeline.last
        return min(safe_s, max(allowed_s, least_s) if may_creep else allowed_s)
