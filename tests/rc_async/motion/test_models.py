"""The two motion models, without noise, against the closed forms of their equations."""

import math

import numpy as np
import pytest

from hal.contracts.vehicle import Drive, Step
from rc_async.config.calibration import Calibration
from rc_async.motion import differential, step
from rc_async.motion.model import LOG_SPEED, POSE, RATES, STATE_ROWS, TAG_AHEAD, TAG_RIGHT, TURN_RATE
from rc_async.motion.sampling import MEMBERS, Noise

TAG_PX = 38.0
SPEED, TURN, LAG = 200.0, 10.0, 0.1


class Vehicle:
    def __init__(self, model, figures):
        self.model, self.state = model, np.zeros((STATE_ROWS, MEMBERS))
        self.parameters = np.zeros((len(model.priors(None)), MEMBERS))
        for row, value in ({LOG_SPEED: math.log(SPEED), TURN_RATE: TURN} | figures).items():
            self.parameters[row] = value
        self.coefficients = model.coefficients(self.parameters)

    def run(self, move, tick_s=0.01):
        begin = 0.0
        for first, second, until in self.model.phases(move):
            self._advance((first, second, 1.0), until - begin, tick_s)
            begin = until
        return self

    def coast(self):
        self._advance((0.0, 0.0, 0.0), 2.0, 0.005)
        return self

    def _advance(self, inputs, duration_s, tick_s):
        ticks, inputs = math.ceil(duration_s / tick_s), np.array(inputs)[:, None]
        for _ in range(ticks):
            self.state = self.model.propagate(
                self.state, self.coefficients, inputs, duration_s / ticks, Noise(), 0.0
            )

    @property
    def pose(self):
        return tuple(self.state[POSE, 0])

    @property
    def velocity(self):
        return tuple(rate[0] for rate in self.model.velocity(self.state, self.coefficients))

    @property
    def stop(self):
        return tuple(self.model.stopped(self.state, self.coefficients)[:, 0])


def stepper(figures=None):
    return Vehicle(step.StepModel(TAG_PX), figures or {})


def wheeled(figures=None):
    usual = {differential.LOG_LAG: math.log(LAG), differential.BRAKING: 1, differential.IDLE_BRAKING: 1}
    return Vehicle(differential.DifferentialModel(TAG_PX), usual | (figures or {}))


def test_a_step_with_lag_falls_short_by_what_it_then_coasts():
    vehicle = stepper({step.LAG: LAG}).run(Step("F"))
    assert vehicle.pose == pytest.approx((SPEED * (1 - LAG * (1 - math.exp(-1 / LAG))), 0, 0))
    assert vehicle.stop == pytest.approx((SPEED, 0, 0))
    assert vehicle.coast().pose == pytest.approx((SPEED, 0, 0))


@pytest.mark.parametrize(("kind", "side"), [("R", 1), ("L", -1)])
def test_a_turn_comes_before_the_step_and_swings_the_tag_about_the_axle(kind, side):
    offset, turned = complex(10, -4), side * TURN * 0.1
    x, y, heading = stepper({TAG_AHEAD: offset.real, TAG_RIGHT: offset.imag}).run(Step(kind), 0.002).stop
    assert complex(x, y) == pytest.approx((SPEED + offset) * np.exp(1j * turned) - offset, abs=0.1)
    assert heading == pytest.approx(turned)


@pytest.mark.parametrize("tick_s", [0.01, 0.34])
def test_a_pull_makes_an_arc_at_any_step_of_time(tick_s):
    pull, radius = 0.5, SPEED / 0.5
    stop = stepper({step.PULL: pull}).run(Step("F"), tick_s).stop
    assert stop == pytest.approx((radius * math.sin(pull), radius * (1 - math.cos(pull)), pull), abs=0.1)


def test_wheels_come_up_to_speed_exponentially():
    vehicle = wheeled().run(Drive(50, 50, 200), 0.002)
    reached = 1 - math.exp(-0.2 / LAG)
    assert vehicle.velocity == pytest.approx((SPEED / 2 * reached, 0), rel=0.01)
    assert vehicle.pose == pytest.approx((SPEED / 2 * (0.2 - LAG * reached), 0, 0), rel=0.01)


@pytest.mark.parametrize("braking", [0.0, 0.5, 1.0])
@pytest.mark.parametrize("power", [0.4, 0.7, -1.0])
def test_the_steady_speed_is_linear_under_braking_and_curved_without(braking, power):
    vehicle = wheeled({differential.FRICTION: 0.2, differential.BRAKING: braking})
    speed = SPEED * (abs(power) - 0.2) / (braking + (1 - braking) * abs(power))
    percent = round(100 * power)
    vehicle.run(Drive(percent, percent, 1000)).run(Drive(percent, percent, 1000))
    assert vehicle.velocity[0] == pytest.approx(math.copysign(speed, power), rel=0.01)
    assert vehicle.model.top_velocity(vehicle.coefficients[:, 0], abs(power))[0] == pytest.approx(speed)


def test_a_power_that_keeps_a_wheel_turning_may_not_start_it():
    sticky, weak = {differential.FRICTION: 0.25, differential.BREAKAWAY: 0.4}, Drive(32, 32, 1000)
    assert wheeled(sticky).run(weak).pose == (0, 0, 0)
    running = wheeled(sticky).run(Drive(80, 80, 300)).run(weak)
    assert running.velocity[0] == pytest.approx(SPEED * 0.07, rel=0.15)


def test_scrub_slows_a_spin_and_not_a_straight_run():
    skids = {differential.SCRUB: 0.3}
    assert wheeled(skids).run(Drive(70, -70, 1000)).velocity == pytest.approx((0, TURN * 0.4), rel=0.01)
    assert wheeled(skids).run(Drive(70, 70, 1000)).velocity == pytest.approx((SPEED * 0.7, 0), rel=0.01)


@pytest.mark.parametrize(("friction", "braking"), [(0.15, 1.0), (0.25, 0.5), (0.2, 0.02)])
@pytest.mark.parametrize("wheel", [0.3, 0.8])
def test_the_stopping_distance_is_that_of_dry_and_viscous_friction(friction, braking, wheel):
    vehicle = wheeled({differential.FRICTION: friction, differential.IDLE_BRAKING: braking})
    vehicle.state[RATES] = wheel
    distance = SPEED * LAG / braking * (wheel - friction / braking * math.log1p(braking * wheel / friction))
    assert vehicle.stop[0] == pytest.approx(distance, rel=0.03)
    assert vehicle.coast().pose[0] == pytest.approx(distance, rel=0.03)


@pytest.mark.parametrize("seed", range(10))
def test_the_inverse_model_reaches_the_velocity_asked_for(seed):
    rng = np.random.default_rng(seed)
    rows = differential.FRICTION, differential.BRAKING, differential.SCRUB, differential.IMBALANCE
    vehicle = wheeled(dict(zip(rows, rng.uniform((0.1, 0, 0, -0.05), (0.25, 1, 0.1, 0.05)), strict=True)))
    wanted = rng.choice([-1, 1], 2) * rng.uniform((60, 0.5), (90, 1.2))
    for _ in range(15):
        powers = vehicle.model.powers(vehicle.state[:, 0], vehicle.coefficients[:, 0], tuple(wanted), 0.16)
        vehicle.run(Drive(*powers, 100))
    assert vehicle.velocity == pytest.approx(tuple(wanted), rel=0.06)


@pytest.mark.parametrize(
    ("model", "figures"),
    [
        (step.StepModel, {"turn_bias_deg": 2, "overrun_ms": 15}),
        (differential.DifferentialModel, {"power_percent": 75, "power_slope": 2, "overrun_ms": 120}),
        (
            differential.DifferentialModel,
            {"power_percent": 75, "power_slope": 1.8, "braking_percent": 10, "scrub_percent": 20},
        ),
    ],
)
def test_a_calibration_comes_back_from_the_prior_that_it_makes(model, figures):
    known = Calibration(delay_ms=0, step_px=90, turn_deg=25, pull_deg=-4, lag_ms=80, **figures)
    found = model(TAG_PX).calibration(np.array([prior.mean for prior in model(TAG_PX).priors(known)]))
    assert found == pytest.approx({key: getattr(known, key) for key in found})
