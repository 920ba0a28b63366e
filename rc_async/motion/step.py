"""A vehicle that knows only `F`, `L` and `R`. Each move has an error of its own, as in the thesis."""

import math

import numpy as np

from hal.contracts.vehicle import FORWARD_S, TURN_S, Move, Step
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

TURN_BIAS, PULL, LAG, OVERRUN = range(SHARED_PARAMETERS, SHARED_PARAMETERS + 4)
_MOVE_ERRORS = np.array([[math.sqrt(109.1) / 51.9], [math.sqrt(17.3) / 29.8]])
"""Relative, of a step and of a turn: the thesis's eqns 5-1 to 5-3."""
_SHORTEST_LAG_S = 0.002


class StepModel(MotionModel):
    """The inputs are forward and right. The rates are the speed and the rate of turn."""

    can_reverse = False
    fastest_tags_s = 4.2
    most_noise_scale = 1.8
    slip = Slip(0.012, 0.012, 0.03)

    def phases(self, move: Move) -> tuple[Phase, ...]:
        assert isinstance(move, Step)
        forward = Phase(1.0, 0.0, move.duration_s)
        return (
            (forward,) if move.kind == "F" else (Phase(0.0, 1 if move.kind == "R" else -1, TURN_S), forward)
        )

    def probe(self, attempt: int) -> Move:
        return Step("F")

    def coefficients(self, parameters: Floats) -> Floats:
        lag = np.maximum(parameters[LAG], _SHORTEST_LAG_S)
        coast = np.maximum(lag + parameters[OVERRUN], _SHORTEST_LAG_S)
        ahead, right, turn, bias, pull = parameters[[TAG_AHEAD, TAG_RIGHT, TURN_RATE, TURN_BIAS, PULL]]
        return np.array([ahead, right, np.exp(parameters[LOG_SPEED]), turn, bias, pull, lag, coast])

    def velocity(self, state: Floats, coefficients: Floats) -> tuple[Floats, Floats]:
        return state[RATES][0], state[RATES][1]

    def calibration(self, parameters: Floats) -> dict[str, float]:
        return {
            "step_px": math.exp(parameters[LOG_SPEED]) * FORWARD_S,
            "turn_deg": abs(math.degrees(parameters[TURN_RATE])) * TURN_S,
            "turn_bias_deg": math.degrees(parameters[TURN_BIAS]) * TURN_S,
            "pull_deg": math.degrees(parameters[PULL]) * FORWARD_S,
            "lag_ms": 1000 * max(float(parameters[LAG]), 0.0),
            "overrun_ms": 1000 * float(parameters[OVERRUN]),
        }

    def _priors(self, known: Calibration | None) -> dict[int, Prior]:
        if not known:
            return {
                LOG_SPEED: Prior(math.log(1.45 * self.tag_side), 0.45),
                TURN_RATE: Prior(math.radians(350), math.radians(140)),
                TURN_BIAS: Prior(0.0, math.radians(20)),
                PULL: Prior(0.0, math.radians(4.5)),
                LAG: Prior(0.035, 0.03),
                OVERRUN: Prior(0.0, 0.015),
            }
        turn_rate = turn_rate_of(known)
        return {
            LOG_SPEED: Prior(math.log(known.step_px / FORWARD_S), 0.1, 0.09),
            TURN_RATE: Prior(turn_rate, 0.1 * turn_rate, 0.08),
            TURN_BIAS: Prior(math.radians(known.turn_bias_deg) / TURN_S, 0.04 * turn_rate),
            PULL: Prior(math.radians(known.pull_deg) / FORWARD_S, math.radians(1.5), 0.06),
            LAG: Prior((known.lag_ms or 0.0) / 1000, 0.02),
            OVERRUN: Prior(known.overrun_ms / 1000, 0.01),
        }

    def _roll(
        self, state: Floats, coefficients: Floats, inputs: Floats, duration_s: float
    ) -> tuple[Floats, Floats]:
        _, _, speed, turn, bias, pull, lag, coast = coefficients
        (forward, right, powered), rates = inputs, state[RATES]
        wanted = np.maximum(1 + state[DISTURBANCES], 0.0)
        wanted[0] *= speed * forward
        wanted[1] = wanted[1] * turn * right + bias * np.abs(right) + pull * forward
        lag = coast + powered * (lag - coast)
        change = (wanted - rates) * -np.expm1(-duration_s / lag)
        rates += change
        distance, angle = wanted * duration_s - change * lag
        return distance, angle

    def _coast(self, state: Floats, coefficients: Floats) -> tuple[Floats, Floats]:
        distance, angle = state[RATES] * coefficients[-1]
        return distance, angle

    def _disturb(self, disturbances: Floats, noise: Floats, duration_s: float, is_new_move: bool) -> None:
        if is_new_move:
            disturbances[:] = _MOVE_ERRORS * noise
