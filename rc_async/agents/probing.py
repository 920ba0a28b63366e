"""The first move, with neither heading nor delay known: short enough to be safe in any direction."""

import math
from collections.abc import Sequence

import numpy as np

from hal.contracts.vehicle import FORWARD_S, Abilities, Drive, Step
from rc_async.agents.contract import CALIBRATING, STUCK
from rc_async.agents.outlook import Plan
from rc_async.errors import TripFailed
from rc_async.estimation.predictive import PredictiveEstimator
from rc_async.estimation.rest import RestingPlace
from rc_async.geometry.arena import Arena

_FASTEST_STEP_PX_S = 178.0
"""The longest step that is served, with 3σ of noise and a tenth to spare, in a picture 640 px wide."""
_FASTEST_DRIVE_PX_S = 222.0
_POWERS = (60, 60, 75, 90)
_LONGEST_S, _LONGEST_DRIVE_S, _SHORTEST_S = 0.6, 0.3, 0.08
_GROWTH = 1.3
_LEAST_ROOM_PX = 4.0
_ROOM_TO_DOUBLE_PX = 12.0
_LIKELY_SHARE = 0.7
"""Of the fastest speed. A vehicle that was lost near an edge probably faces it."""
_USABLE_SHARE = 0.6
_LATE_CUT_S = 0.03
_MOST_UNSEEN = 4
_TOO_NEAR = "The vehicle is outside the field, at its very edge or in a keep-out zone. Move it clear."


class Prober:
    def __init__(self, estimator: PredictiveEstimator, abilities: Abilities, scale: float) -> None:
        """`scale` is the picture's width over 640 px."""
        self._estimator = estimator
        self._abilities = abilities
        self._scale = scale
        self._forgiven = 0

    def plan(self, arena: Arena) -> Plan | None:
        estimator, finder = self._estimator, self._estimator.finder
        if not finder.is_ready:
            return None
        self._forgiven = min(self._forgiven, len(finder.failed_probes))
        # One that the link lost says nothing of the vehicle.
        failed = [probe for probe in finder.failed_probes[self._forgiven :] if probe.run.has_run]
        unseen = sum(not probe.stirred for probe in failed)
        if unseen >= _MOST_UNSEEN or len(failed) >= 2 * _MOST_UNSEEN:
            self._forgiven = len(finder.failed_probes)
            raise TripFailed(STUCK)
        room = _room(finder.places, arena)
        if not self._abilities.can_cut:
            return self._whole_step(arena, room, self._fastest_px_s * FORWARD_S)
        # A move too small to measure went a few pixels at most, so one twice as long needs little room.
        if failed and failed[-1].stirred and room < min(_ROOM_TO_DOUBLE_PX, _room(failed[-1].places, arena)):
            raise TripFailed(_TOO_NEAR)
        for effort in range(unseen, -1, -1):
            power, duration_s, likely_px = self._size_up(room, effort)
            if likely_px < room or not estimator.lost_at:
                duration_s = min(duration_s * 2 ** (len(failed) - unseen), 0.9 * FORWARD_S)
                if self._abilities.timed:
                    return Plan(Drive(power, power, round(1000 * duration_s)), doing=CALIBRATING)
                return Plan(Step("F"), duration_s, doing=CALIBRATING)
        raise TripFailed(_TOO_NEAR)

    def _size_up(self, room: float, effort: int) -> tuple[int, float, float]:
        """A probe's power and duration, and how far it may well go. Effort grows while nothing moves."""
        known, timed, speed = self._estimator.known, self._abilities.timed, self._fastest_px_s
        usual_power = (known and known.power_percent) or _POWERS[0]
        power = _POWERS[effort] if effort else usual_power
        if timed:
            speed *= max(power / usual_power, 1) ** 2
        # One that was lost keeps some room to turn in.
        usable = _USABLE_SHARE * room if self._estimator.lost_at else room
        safe_s = usable / speed - (0.0 if timed else self._estimator.timeline.link.lateness_s)
        usual_s = (_LONGEST_DRIVE_S if timed else _LONGEST_S) * _GROWTH**effort
        duration_s = max(min(safe_s, usual_s), _SHORTEST_S * _GROWTH ** min(effort, 1 if timed else 3))
        return power, duration_s, _LIKELY_SHARE * speed * (duration_s + (0.0 if timed else _LATE_CUT_S))

    def safe_for_s(self, arena: Arena) -> float:
        """Of a forward step, in any direction."""
        safe_s = _room(self._estimator.finder.places, arena) / self._fastest_px_s
        return safe_s if safe_s < FORWARD_S else math.inf

    @property
    def _fastest_px_s(self) -> float:
        if known := self._estimator.known:
            return 1.7 * known.step_px / FORWARD_S
        return self._scale * (_FASTEST_DRIVE_PX_S if self._abilities.timed else _FASTEST_STEP_PX_S)

    def _whole_step(self, arena: Arena, room: float, length: float) -> Plan:
        """With no room all round, the tag's top edge is trusted to be forward, as the tag's page says."""
        estimator = self._estimator
        place, seen, heading = estimator.finder.places[0], estimator.last_seen, estimator.start_heading_rad
        if heading is None and seen and seen.heading_rad is not None:
            heading = seen.heading_rad - math.radians(
                (estimator.known and estimator.known.tag_angle_deg) or 0.0
            )
        if room < length and heading is not None:
            reach, angles = np.meshgrid(np.linspace(0, length, 20), heading + np.linspace(-0.25, 0.25, 5))
            x, y = place.x + reach * np.cos(angles), place.y + reach * np.sin(angles)
            room = length if arena.clearance(x.ravel(), y.ravel()).min() > 0 else room
        if room < length:
            raise TripFailed(
                f"This firmware cannot be stopped mid-move, and its first step may be {length:.0f} px long"
                " in any direction. Put the vehicle that far from every edge and zone,"
                " or set start_heading_deg."
            )
        return Plan(Step("F"), doing=CALIBRATING)


def _room(places: Sequence[RestingPlace], arena: Arena) -> float:
    rooms = [room for place in places if (room := arena.clearance_at(place[:2])) >= _LEAST_ROOM_PX]
    if not rooms:
        raise TripFailed(_TOO_NEAR)
    return min(rooms)
