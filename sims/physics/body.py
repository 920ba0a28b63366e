"""A vehicle's wheels, motors and H-bridge, stepped by MuJoCo."""

import math

import mujoco

from hal.contracts.vehicle import TURN_S, StepKind
from sims.history import PoseHistory
from sims.physics.chassis import PhysicalChassis
from sims.physics.mjcf import CAR_WHEELBASE_M, TRACK_M, chassis_xml
from sims.pose import Pose

PX_PER_M = 380.0
"""A 10 cm tag is 38 px wide."""
_STEP_S = 0.0125
_TICK_S = 0.025
"""Between recorded poses, and between looks at whether each wheel stands or turns."""
_STANDING_RAD_S = 0.1
_STILL = 2e-3
_SETTLING_S = 0.3


class PhysicalBody:
    """Used as `Body` is. A vehicle at rest with no power costs no steps."""

    def __init__(
        self, chassis: PhysicalChassis, start: Pose, memory_s: float = 30.0, step_s: float = _STEP_S
    ) -> None:
        self.chassis = chassis
        self.strength = 1.0
        """Scales the battery's voltage: less when it sags, 0 for a vehicle that is stuck."""
        self._step_s = step_s
        model = self._model = mujoco.MjModel.from_xml_string(chassis_xml(chassis))
        data = self._data = mujoco.MjData(model)
        motors = 4 if chassis.layout == "skid" else 2
        self._wheels: list[int] = model.jnt_dofadr[model.actuator_trnid[:motors, 0]].tolist()
        # Looking these up in the bindings takes as long as a step, and memory views are quicker than numpy.
        self._options, self._bias = model.opt, model.actuator_biasprm
        self._position, self._velocity = data.qpos.data, data.qvel.data
        self._controls, self._friction = data.ctrl.data, model.dof_frictionloss.data
        self._duties = (0.0, 0.0)
        self._applied_strength = 1.0
        self._next: tuple[float, tuple[float, float]] | None = None

        self._pose: Pose
        self._simulate(_SETTLING_S)
        self._parked = data.qpos.copy()
        self._set_pose(start)
        self._history = PoseHistory(self._pose, memory_s)

    @property
    def powered(self) -> bool:
        return self._duties != (0.0, 0.0)

    def step(self, kind: StepKind, now: float) -> None:
        forward, turn = self.chassis.step_percent, self.chassis.turn_percent
        if kind == "F":
            self.drive(forward, forward, now)
        else:
            self.drive(*((turn, -turn) if kind == "R" else (-turn, turn)), now)
            self._next = (now + TURN_S, (forward / 100, forward / 100))

    def drive(self, left_percent: float, right_percent: float, now: float) -> None:
        self._advance(now)
        left, right = left_percent / 100, right_percent / 100
        self._next = None
        self._apply((right, left) if self.chassis.swapped_motors else (left, right))

    def steer(self, throttle_percent: int, steer_percent: int, now: float) -> None:
        """A car's front wheels follow Ackermann's geometry, and stay as they are when it halts."""
        self.drive(throttle_percent, throttle_percent, now)
        tangent = -math.tan(math.radians(self.chassis.lock_deg) * steer_percent / 100)
        for servo, y in (2, TRACK_M / 2), (3, -TRACK_M / 2):
            self._controls[servo] = math.atan(tangent / (1 - tangent * y / CAR_WHEELBASE_M))
        self._is_at_rest = False

    def halt(self, now: float) -> None:
        self.drive(0, 0, now)

    def put_down(self, pose: Pose, now: float) -> None:
        """Someone has picked it up and put it elsewhere."""
        self._advance(now)
        self._set_pose(pose)
        self._history.append(now, self._pose)

    def pose_at(self, time: float) -> Pose:
        self._advance(time)
        return self._history.at(time)

    def track(self, until: float) -> list[tuple[float, Pose]]:
        """The remembered path, as finely as it was computed."""
        self._advance(until)
        return self._history.all()

    def _apply(self, duties: tuple[float, float]) -> None:
        """Averaged over the pulses. A bridge that coasts damps the motor only while a pulse lasts."""
        chassis = self.chassis
        self._duties, self._applied_strength = duties, self.strength
        self._is_at_rest &= not self.powered
        for motor in range(len(self._wheels)):
            duty, gain = duties[motor % 2], chassis.gains[motor % 2]
            self._controls[motor] = duty * gain * self.strength * chassis.stall_n_m
            connected = abs(duty) if chassis.coasts else 1.0
            self._bias[motor, 2] = -connected * chassis.stall_n_m / chassis.free_rad_s

    def _advance(self, until: float) -> None:
        history = self._history
        if self.strength != self._applied_strength:
            self._apply(self._duties)
        while (time := history.latest) < until:
            if self._is_at_rest:
                history.append(until, self._pose)
                return
            if self._next and self._next[0] <= time:
                self._apply(self._next[1])
                self._next = None
            end = min(until, time + _TICK_S, self._next[0] if self._next else until)
            self._simulate(end - time)
            self._pose = self._tag_pose()
            history.append(end, self._pose)
            self._is_at_rest = not self.powered and max(map(abs, self._velocity)) < _STILL

    def _simulate(self, duration_s: float) -> None:
        running = self.chassis.friction * self.chassis.stall_n_m
        standing = running * self.chassis.breakaway
        for wheel in self._wheels:
            self._friction[wheel] = standing if abs(self._velocity[wheel]) < _STANDING_RAD_S else running
        steps = math.ceil(duration_s / self._step_s - 1e-6)
        if steps:
            self._options.timestep = duration_s / steps
            mujoco.mj_step(self._model, self._data, steps)

    def _set_pose(self, pose: Pose) -> None:
        """`pose` is the tag's centre, and the way that the vehicle faces. MuJoCo's y is up the picture."""
        self._heading = pose.heading_rad
        offset_x, offset_y = self._tag_offset()
        position, yaw = self._data.qpos, -pose.heading_rad
        position[:] = self._parked
        position[:2] = (pose.x - offset_x) / PX_PER_M, -(pose.y - offset_y) / PX_PER_M
        mujoco.mju_mulQuat(position[3:7], [math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)], self._parked[3:7])
        self._data.qvel[:] = 0
        self._is_at_rest = not self.powered
        self._pose = Pose(pose.x, pose.y, pose.heading_rad + math.radians(self.chassis.tag_angle_deg))

    def _tag_offset(self) -> tuple[float, float]:
        ahead, right = self.chassis.tag_offset_px
        cos, sin = math.cos(self._heading), math.sin(self._heading)
        return ahead * cos - right * sin, ahead * sin + right * cos

    def _tag_pose(self) -> Pose:
        x, y, _, qw, qx, qy, qz = self._position[:7]
        yaw = math.atan2(2 * (qw * qz + qx * qy), 1 - 2 * (qy * qy + qz * qz))
        self._heading += math.remainder(-yaw - self._heading, math.tau)
        offset_x, offset_y = self._tag_offset()
        heading = self._heading + math.radians(self.chassis.tag_angle_deg)
        return Pose(x * PX_PER_M + offset_x, -y * PX_PER_M + offset_y, heading)
