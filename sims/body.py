"""The simulated vehicle's physics."""

import math
import random

from hal.contracts.vehicle import FORWARD_S, TURN_S, StepKind
from sims.chassis import Chassis, bounded_gauss
from sims.history import PoseHistory
from sims.pose import Pose

_TICK_S = 0.025
_SLIP_MEMORY_S = 0.5
_SLIP_VEER_RAD_PER_PX = 0.01
_STILL = 1e-2


class Body:
    """Integrates lazily, and remembers where the tag was for the last `memory_s`."""

    def __init__(self, chassis: Chassis, start: Pose, seed: int, memory_s: float = 30.0) -> None:
        self.chassis = chassis
        self.strength = 1.0
        """Scales every later move: less for a sagging battery, 0 when stuck."""
        self._rng = random.Random(f"body {seed}")
        self._slip_rng = random.Random(f"slip {seed}")
        self._speed = self._spin = 0.0
        self._wanted = (0.0, 0.0)
        self._next: tuple[float, tuple[float, float]] | None = None
        self._slips = (0.0, 0.0)
        self._set_pose(start)
        self._history = PoseHistory(self._tag_pose(), memory_s)

    @property
    def powered(self) -> bool:
        return self._wanted != (0.0, 0.0)

    def step(self, kind: StepKind, now: float) -> None:
        chassis = self.chassis
        # Both are always drawn, so that agents compared on one seed meet the same luck at each step.
        distance = chassis.step_px + chassis.step_sd_px * bounded_gauss(self._rng)
        angle = math.radians(chassis.turn_deg + chassis.turn_sd_deg * bounded_gauss(self._rng))
        forward = (max(distance, 0.0) / FORWARD_S, math.radians(chassis.pull_deg) / FORWARD_S)
        if kind == "F":
            self._want(forward, now)
        else:
            clockwise = (kind == "R") != chassis.swapped_motors
            self._want((0.0, (angle if clockwise else -angle) / TURN_S), now)
            self._next = (now + TURN_S, forward)

    def drive(self, left_percent: int, right_percent: int, now: float) -> None:
        wheels = self.chassis.wheels
        assert wheels is not None, "a step vehicle's firmware refuses M"
        powers = (
            (right_percent, left_percent) if self.chassis.swapped_motors else (left_percent, right_percent)
        )
        left, right = (
            math.copysign(max(abs(power) - dead, 0) / (100 - dead), power)
            * gain
            * (1 + wheels.spread * bounded_gauss(self._rng))
            for power, dead, gain in zip(powers, wheels.dead_band_percent, wheels.gains, strict=True)
        )
        spin = math.radians(wheels.top_spin_deg_s) * (left - right) / 2
        self._want((wheels.top_speed_px_s * (left + right) / 2, spin), now)

    def halt(self, now: float) -> None:
        self._want((0.0, 0.0), now)

    def put_down(self, pose: Pose, now: float) -> None:
        """Someone has picked it up and put it elsewhere."""
        self._advance(now)
        self._set_pose(pose)
        self._remember(now)

    def pose_at(self, time: float) -> Pose:
        self._advance(time)
        return self._history.at(time)

    def track(self, until: float) -> list[tuple[float, Pose]]:
        """The remembered path, as finely as it was computed."""
        self._advance(until)
        return self._history.all()

    def _want(self, velocity: tuple[float, float], now: float) -> None:
        self._advance(now)
        self._wanted, self._next = velocity, None

    def _advance(self, until: float) -> None:
        while (time := self._history.latest) < until:
            if self._next and self._next[0] <= time:
                self._wanted, self._next = self._next[1], None
            if not (self.powered or self._next) and abs(self._speed) + abs(self._spin) < _STILL:
                self._speed = self._spin = 0.0
                self._remember(until)
                return
            end = min(until, time + _TICK_S, self._next[0] if self._next else until)
            self._move(end - time)
            self._remember(end)

    def _move(self, duration: float) -> None:
        chassis = self.chassis
        speed, spin = self._wanted[0] * self.strength, self._wanted[1] * self.strength
        lag = chassis.lag_s if self.powered else chassis.coast_s
        left_over = math.exp(-duration / lag) if lag else 0.0
        distance = speed * duration + (self._speed - speed) * lag * (1 - left_over)
        angle = spin * duration + (self._spin - spin) * lag * (1 - left_over)
        self._speed = speed + (self._speed - speed) * left_over
        self._spin = spin + (self._spin - spin) * left_over
        if chassis.slip:
            kept = math.exp(-duration / _SLIP_MEMORY_S)
            fresh = chassis.slip * math.sqrt(1 - kept * kept)
            both, uneven = self._slips = (
                kept * self._slips[0] + fresh * bounded_gauss(self._slip_rng),
                kept * self._slips[1] + fresh * bounded_gauss(self._slip_rng),
            )
            distance *= 1 + both
            angle = angle * (1 + both) + uneven * distance * _SLIP_VEER_RAD_PER_PX
        self._x += distance * math.cos(self._heading + angle / 2)
        self._y += distance * math.sin(self._heading + angle / 2)
        self._heading += angle

    def _tag_offset(self) -> tuple[float, float]:
        ahead, right = self.chassis.tag_offset_px
        cos, sin = math.cos(self._heading), math.sin(self._heading)
        return ahead * cos - right * sin, ahead * sin + right * cos

    def _set_pose(self, pose: Pose) -> None:
        """`pose` is the tag's centre, and the way that the vehicle faces."""
        self._heading = pose.heading_rad
        offset_x, offset_y = self._tag_offset()
        self._x, self._y = pose.x - offset_x, pose.y - offset_y

    def _remember(self, time: float) -> None:
        self._history.append(time, self._tag_pose())

    def _tag_pose(self) -> Pose:
        offset_x, offset_y = self._tag_offset()
        heading = self._heading + math.radians(self.chassis.tag_angle_deg)
        return Pose(self._x + offset_x, self._y + offset_y, heading)
