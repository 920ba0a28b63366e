"""Two sides, each with a DC motor on an H-bridge.

With a wheel's speed w as a share of its free speed, and its power u from -1 to 1:

    lag · dw/dt = u - (braking + (1 - braking) · |u|) · w - friction · sign(w) ∓ scrub · sign(left - right)

A bridge that brakes between pulses has `braking` 1, and a speed that is linear above the dead band. One that
coasts has 0, and a curved response. Friction is higher at rest, and tyres that skid add `scrub`. A centre of
mass off the axle couples turning to driving, and makes the vehicle understeer or oversteer.
"""

import math

import numpy as np

from hal.contracts.vehicle import TURN_S, Drive, Move
from rc_async.config.calibration import Calibration
from rc_async.geometry.arena import Floats
from rc_async.motion.model import (
    DISTURBANCES,
    LOG_SPEED,
    RATES,
    SHARED_PARAMETERS,
    TAG_AHEAD,
    TAG_RIGHT,
    TURN_RATE,
    MotionModel,
    Phase,
    Prior,
    Slip,
    turn_rate_of,
)

LOG_LAG, IMBALANCE, FRICTION, FRICTION_IMBALANCE, BREAKAWAY, BRAKING, IDLE_BRAKING, SCRUB, MASS_OFFSET = (
    range(SHARED_PARAMETERS, SHARED_PARAMETERS + 9)
)
_SIDES = np.array([[1.0], [-1.0]])
_STANDING = 0.02
"""The speed below which friction rises to its value at rest."""
_DISTURBANCE = np.array([[0.012, 0.005], [0.012, -0.005]])
"""Forces that the model lacks, such as a caster's: from two independent sources to the two wheels."""
_DISTURBANCE_MEMORY_S = 0.5
_CALIBRATION_POWER = 0.75
_PROBES = Drive(75, 75, 200), Drive(-100, -100, 200), Drive(100, 100, 300)


class DifferentialModel(MotionModel):
    """The inputs are the two powers, and the rates the two wheels' speeds."""

    can_reverse = True
    fastest_tags_s = 12.0
    most_noise_scale = 3.0
    slip = Slip(0.007, 0.009, 0.02)

    def phases(self, move: Move) -> tuple[Phase, ...]:
        assert isinstance(move, Drive)
        return (Phase(move.left / 100, move.right / 100, move.duration_s),)

    def probe(self, attempt: int) -> Move:
        return _PROBES[min(attempt, len(_PROBES) - 1)]

    def coefficients(self, parameters: Floats) -> Floats:
        rows = np.empty((14, parameters.shape[1]))
        rows[:2], rows[3] = parameters[TAG_AHEAD : TAG_RIGHT + 1], parameters[TURN_RATE]
        rows[2], rows[4] = np.exp(parameters[LOG_SPEED]), np.exp(parameters[LOG_LAG])
        rows[5:9] = np.maximum(parameters[BREAKAWAY : SCRUB + 1], 0.0)
        rows[6] = np.minimum(rows[6], 1.0)
        # With no friction and no braking it would never stop.
        rows[7] = np.maximum(rows[7], np.minimum(0.4 - 3 * parameters[FRICTION], 0.4))
        rows[9:11] = 1 + _SIDES * parameters[IMBALANCE]
        rows[11:13] = np.maximum(parameters[FRICTION] + _SIDES * parameters[FRICTION_IMBALANCE], 0.0)
        rows[13] = parameters[MASS_OFFSET]
        return rows

    def velocity(self, state: Floats, coefficients: Floats) -> tuple[Floats, Floats]:
        left, right = state[RATES]
        return coefficients[2] * (left + right) / 2, coefficients[3] * (left - right) / 2

    def top_velocity(self, coefficients: Floats, power: float) -> tuple[float, float]:
        """The speed straight ahead and the rate of a spin, at this power. For one member."""
        _, _, speed, turn_rate, _, _, braking, _, scrub, _, _, *frictions, _ = coefficients.tolist()
        force, damping = power - sum(frictions) / 2, braking + (1 - braking) * power
        return speed * max(force, 0.05) / damping, abs(turn_rate) * max(force - scrub, 0.05) / damping

    def powers(
        self, state: Floats, coefficients: Floats, velocity: tuple[float, float], in_s: float
    ) -> tuple[int, int]:
        """The inverse model, for one member: what reaches this speed and rate of turn in that time."""
        _, _, speed, turn_rate, lag, breakaway, braking, _, scrub, *sides, mass_offset = coefficients.tolist()
        forward, turning = velocity[0] / speed, velocity[1] / turn_rate
        wheels, pushes = state[RATES].tolist(), state[DISTURBANCES].tolist()
        scrubbing = scrub * math.tanh(turning / _STANDING * 2)
        typical_damping = braking + (1 - braking) / 2
        response = -math.expm1(-typical_damping * in_s / lag) / typical_damping
        powers = []
        for side, wheel, push, gain, friction in zip(
            (1, -1), wheels, pushes, sides[:2], sides[2:], strict=True
        ):
            wanted = forward + side * turning
            friction *= (1 + breakaway / (1 + (wheel / _STANDING) ** 2)) * math.tanh(wanted / _STANDING * 2)
            force = braking * wheel + (wanted - wheel) / response + friction + side * scrubbing - push
            force += side * mass_offset * (forward - side * turning) * turning
            back_emf = (1 - braking) * wheel * math.copysign(1, force)
            powers.append(force / max(gain - back_emf, 0.15))
        # Steering comes before speed when the power runs out.
        difference = min(max((powers[0] - powers[1]) / 2, -1.0), 1.0)
        common = min(max(sum(powers) / 2, abs(difference) - 1), 1 - abs(difference))
        return round(100 * (common + difference)), round(100 * (common - difference))

    def calibration(self, parameters: Floats) -> dict[str, float]:
        coefficients = self.coefficients(parameters[:, None])[:, 0]
        speed, spin = self.top_velocity(coefficients, _CALIBRATION_POWER)
        _, _, _, turn_rate, lag, _, braking, idle_braking, scrub = coefficients[:9].tolist()
        damping = braking + (1 - braking) * _CALIBRATION_POWER
        veer = parameters[IMBALANCE] * _CALIBRATION_POWER - parameters[FRICTION_IMBALANCE]
        return {
            "power_percent": round(100 * _CALIBRATION_POWER),
            "step_px": speed,
            "turn_deg": math.degrees(spin) * TURN_S,
            "pull_deg": math.degrees(turn_rate * veer / damping),
            "power_slope": 1 / max(_CALIBRATION_POWER - max(float(parameters[FRICTION]), 0.0), 0.05),
            "lag_ms": 1000 * lag,
            "overrun_ms": min(1000 * lag * (1 / max(idle_braking, 0.05) - 1), 1000),
            "braking_percent": 100 * braking,
            "scrub_percent": 100 * scrub,
        }

    def _priors(self, known: Calibration | None) -> dict[int, Prior]:
        """Centred on a hobby chassis with TT motors, and wide enough for its kin."""
        priors = {
            LOG_SPEED: Prior(math.log(6 * self.tag_side), 0.4),
            TURN_RATE: Prior(9.5, 3.0),
            LOG_LAG: Prior(math.log(0.11), 0.45),
            IMBALANCE: Prior(0.0, 0.045),
            FRICTION: Prior(0.24, 0.11),
            FRICTION_IMBALANCE: Prior(0.0, 0.012),
            BREAKAWAY: Prior(0.3, 0.15),
            BRAKING: Prior(0.7, 0.45),
            IDLE_BRAKING: Prior(0.6, 0.5),
            SCRUB: Prior(0.03, 0.1),
            MASS_OFFSET: Prior(0.0, 0.2),
        }
        if not (known and known.power_percent):
            return priors
        power, scrub = known.power_percent / 100, known.scrub_percent / 100
        force, braking = min(1 / known.power_slope, power), known.braking_percent / 100
        damping, lag = braking + (1 - braking) * power, max((known.lag_ms or 60.0) / 1000, 0.01)
        turn_rate = turn_rate_of(known) * damping / max(force - scrub, 0.05)
        pull = math.radians(-known.pull_deg if known.turns_reversed else known.pull_deg)
        means = {
            LOG_SPEED: math.log(known.step_px * damping / force),
            TURN_RATE: turn_rate,
            LOG_LAG: math.log(lag),
            IMBALANCE: pull * damping / turn_rate / power,
            FRICTION: power - force,
            BRAKING: braking,
            IDLE_BRAKING: lag / max(lag + known.overrun_ms / 1000, lag),
            SCRUB: scrub,
        }
        return priors | {row: Prior(mean, 0.4 * priors[row].sigma, 0.05) for row, mean in means.items()}

    def _roll(
        self, state: Floats, coefficients: Floats, inputs: Floats, duration_s: float
    ) -> tuple[Floats, Floats]:
        _, _, speed, turn_rate, lag, breakaway, braking, idle_braking, scrub = coefficients[:9]
        powers, powered, wheels = inputs[:2], inputs[2], state[RATES]
        damping = idle_braking + powered * (braking - idle_braking) + (1 - braking) * np.abs(powers) + 1e-3
        response = -np.expm1(damping * (-duration_s / lag)) / damping
        push = powers * coefficients[9:11] + powered * state[DISTURBANCES] - damping * wheels
        push += _SIDES * wheels[::-1] * (coefficients[13] * (wheels[1] - wheels[0]) / 2)
        after = wheels + response * push
        # A wheel at rest meets more friction, but only while it is pushed.
        standing = 1 / (1 + (wheels / _STANDING) ** 2)
        resisting = 1 + standing * ((powered + (powered == 0)) * (1 + breakaway) - 1)
        grip = response * coefficients[11:13] * resisting
        after -= np.minimum(np.maximum(after, -grip), grip)
        grip = (response[0] + response[1]) * scrub / 2
        after -= _SIDES * np.minimum(np.maximum((after[0] - after[1]) / 2, -grip), grip)
        left, right = (wheels + after) * (duration_s / 4)
        wheels[:] = after
        return speed * (left + right), turn_rate * (left - right)

    def _coast(self, state: Floats, coefficients: Floats) -> tuple[Floats, Floats]:
        """A rational approximation, to 2 %, of the distance under viscous and dry friction together."""
        _, _, speed, turn_rate, lag, _, _, idle_braking, scrub, _, _, *frictions, _ = coefficients
        left, right = state[RATES]
        turning = np.abs(left - right)
        resisting = (
            frictions[0] + frictions[1] + 2 * scrub * turning / (turning + np.abs(left + right) + 1e-9)
        )
        sizes = np.abs(state[RATES])
        left, right = state[RATES] * sizes * (lag / 2) / (resisting + 1.2 * idle_braking * sizes + 1e-9)
        return speed * (left + right), turn_rate * (left - right)

    def _disturb(self, disturbances: Floats, noise: Floats, duration_s: float, is_new_move: bool) -> None:
        kept = math.exp(-duration_s / _DISTURBANCE_MEMORY_S)
        disturbances *= kept
        disturbances += (_DISTURBANCE * math.sqrt(1 - kept * kept)).dot(noise)
