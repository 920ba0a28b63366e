"""What all motion models share: the layout of the state, and the geometry of a tag on a rolling body.

An ensemble's state and its parameters are arrays with a row for each quantity and a column for each member.
"""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from hal.contracts.vehicle import TURN_S, Move
from rc_async.config.calibration import Calibration
from rc_async.geometry.arena import Floats
from rc_async.motion.sampling import Noise

X, Y, HEADING = range(3)
"""The tag's centre, and the way that the vehicle faces."""
POSE, RATES, DISTURBANCES = slice(0, 3), slice(3, 5), slice(5, 7)
STATE_ROWS = 7
_TAGS_PER_RAD = 5.0
"""Tyres slip as much in a turn of one radian as in this much travel."""

DELAY, TAG_ANGLE, TAG_AHEAD, TAG_RIGHT, LOG_SPEED, TURN_RATE = range(6)
"""The parameters of every model. The turn rate is negative if the motors are swapped."""
SHARED_PARAMETERS = 6


class Phase(NamedTuple):
    """A model's two inputs, each from -1 to 1, until so long after the command's start."""

    first: float
    second: float
    until_s: float


class Prior(NamedTuple):
    mean: float
    sigma: float
    drift: float = 0.02
    """The share of `sigma` by which the parameter may wander in a second of driving."""


class Slip(NamedTuple):
    """Standard deviations, which grow with the square root of the motion."""

    tags_per_tag: float
    rad_per_tag: float
    rad_per_rad: float


class MotionModel(ABC):
    can_reverse: bool
    fastest_tags_s: float
    """No vehicle of this kind is expected to be faster. It sizes the moves made before any is seen."""
    slip: Slip
    most_noise_scale: float
    """With more process noise than this, a wrong delay or a stall could pass for noise."""

    def __init__(self, tag_side: float) -> None:
        self.tag_side = tag_side
        """The unit of every length that is assumed, so that the picture's size changes nothing."""

    @abstractmethod
    def phases(self, move: Move) -> tuple[Phase, ...]: ...

    @abstractmethod
    def probe(self, attempt: int) -> Move:
        """A straight move that shows the delay and the heading. Later attempts are stronger."""

    @abstractmethod
    def coefficients(self, parameters: Floats) -> Floats:
        """Derived from the parameters. The rows begin with the tag's offset and the speed."""

    @abstractmethod
    def velocity(self, state: Floats, coefficients: Floats) -> tuple[Floats, Floats]:
        """The axle's speed, and the rate of turn."""

    @abstractmethod
    def calibration(self, parameters: Floats) -> dict[str, float]:
        """The keys of a `Calibration` that are particular to this model, from one member's parameters."""

    @abstractmethod
    def _priors(self, known: Calibration | None) -> dict[int, Prior]: ...

    @abstractmethod
    def _roll(
        self, state: Floats, coefficients: Floats, inputs: Floats, duration_s: float
    ) -> tuple[Floats, Floats]:
        """Update the rates in place, and give the distance and the angle covered."""

    @abstractmethod
    def _coast(self, state: Floats, coefficients: Floats) -> tuple[Floats, Floats]:
        """The distance and the angle that it takes to stop."""

    @abstractmethod
    def _disturb(self, disturbances: Floats, noise: Floats, duration_s: float, is_new_move: bool) -> None: ...

    def priors(self, known: Calibration | None) -> list[Prior]:
        """One for each parameter. The turn rate's is for its size, and the delay's is left to the caller."""
        ahead, right = known.tag_offset_px if known else (0.0, 0.0)
        tag_sigma = self.tag_side * (0.06 if known else 0.2)
        priors = {
            DELAY: Prior(0.0, 0.0),
            TAG_ANGLE: Prior(0.0, 0.0),
            TAG_AHEAD: Prior(ahead, tag_sigma, 0.01),
            TAG_RIGHT: Prior(right, 0.6 * tag_sigma, 0.01),
        } | self._priors(known)
        return [priors[row] for row in range(len(priors))]

    def propagate(
        self,
        state: Floats,
        coefficients: Floats,
        inputs: Floats,
        duration_s: float,
        noise: Noise,
        noise_scale: float,
        *,
        is_new_move: bool = False,
    ) -> Floats:
        """The rows of `inputs` are the two inputs' means over that time, and the share of it under power."""
        state, draws = state.copy(), noise(5) * noise_scale
        self._disturb(state[DISTURBANCES], draws[3:], duration_s, is_new_move)
        distance, angle = self._roll(state, coefficients, inputs, duration_s)
        tags, radians = np.abs(distance) / self.tag_side, np.abs(angle)
        slip = self.slip
        angle += draws[2] * np.sqrt(slip.rad_per_tag**2 * tags + slip.rad_per_rad**2 * radians)
        state[:2] += draws[:2] * (slip.tags_per_tag * self.tag_side * np.sqrt(tags + _TAGS_PER_RAD * radians))
        _carry_tag(state, coefficients, distance, angle)
        return state

    def stopped(self, state: Floats, coefficients: Floats) -> Floats:
        """The pose in which it comes to rest if the power ends now. Axes may come between the usual two."""
        pose = state[POSE].copy()
        _carry_tag(pose, coefficients, *self._coast(state, coefficients))
        return pose


def _carry_tag(pose: Floats, coefficients: Floats, distance: Floats, angle: Floats) -> None:
    """The axle follows an arc, and the tag swings about it."""
    midway, chord = pose[HEADING] + angle / 2, 1 - angle * angle / 24
    ahead, right = (distance - angle * coefficients[1]) * chord, angle * coefficients[0] * chord
    cos, sin = np.cos(midway), np.sin(midway)
    pose[X] += ahead * cos - right * sin
    pose[Y] += ahead * sin + right * cos
    pose[HEADING] += angle


def turn_rate_of(known: Calibration) -> float:
    return math.radians(known.turn_deg) / TURN_S
