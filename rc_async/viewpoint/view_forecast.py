"""What a forecasting selector's actor is told: the same in training and in use.

Its extractor forecasts, from one picture, how well the detector does in every view. It does so around the
camera's own yaw, so that what it learns at one yaw serves at all.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from hal.contracts.inference import Tensor
from hal.contracts.viewpoint import EPISODE_STEPS, GRID, GRID_SHAPE, Action
from hal.contracts.vision import Image
from rc_async.viewpoint.routes import Routes

_YAWS_IN_A_TURN = 8
_LAYOUT = (GRID_SHAPE[1], _YAWS_IN_A_TURN, *GRID_SHAPE[1:])
"""The camera's pitch; then the other view's yaw from the camera's, its pitch and its distance."""
_YAW, _PITCH, _DISTANCE = np.unravel_index(np.arange(len(GRID)), GRID_SHAPE)
_NOTABLE_GAIN = 0.03

FORECAST_SIZE = int(np.prod(_LAYOUT))
OBSERVATION_SIZE = 2 * len(Action) + EPISODE_STEPS + GRID_SHAPE[1]
FORECAST_SLOTS: NDArray[np.intp] = np.ravel_multi_index(
    (_PITCH[:, None], (_YAW - _YAW[:, None]) % _YAWS_IN_A_TURN, _PITCH, _DISTANCE), _LAYOUT
)
"""By the camera's view and another view: which of the extractor's outputs speaks of the latter."""
MIRRORED: NDArray[np.intp] = np.arange(len(GRID)).reshape(GRID_SHAPE)[::-1].ravel()
"""The view that gives each view's picture, flipped left to right, in the scene's mirror image."""
MERITS: Tensor = np.eye(len(Action), OBSERVATION_SIZE, dtype=np.float32)
MERITS += 0.1 * np.roll(MERITS, len(Action), axis=1)
"""From an observation to each action's merit: the best forecast still in reach. The gain breaks ties."""
BEST_MERIT = 2


def forecast_both_ways(forecast: Callable[[Image], Tensor], pictures: Image) -> Tensor:
    """The mean of the forecasts from some pictures and from their mirror images."""
    mirrored = forecast(pictures[:, :, ::-1]).reshape(-1, *_LAYOUT)[:, :, -np.arange(_YAWS_IN_A_TURN)]
    return (forecast(pictures) + mirrored.reshape(-1, FORECAST_SIZE)) / 2


class ViewForecast:
    """One episode's memory: the mean of the forecasts from the views seen so far."""

    def __init__(self, routes: Routes) -> None:
        self._routes = routes
        self._forecasts: dict[int, Tensor] = {}
        self._steps_left = EPISODE_STEPS

    def after_seeing(self, view: int, output: Tensor) -> Tensor:
        """Call it once a step, with the extractor's output."""
        self._forecasts[view] = output[FORECAST_SLOTS[view]]
        expected = np.add.reduce(list(self._forecasts.values())) / len(self._forecasts)
        prospects = self._routes.prospects(expected, view, self._steps_left)
        regrets = (prospects.max() - prospects) / _NOTABLE_GAIN
        gains = (expected[self._routes.moves[view]] - expected[view]) / _NOTABLE_GAIN

        observation = np.zeros(OBSERVATION_SIZE, np.float32)
        by_action, rest = np.split(observation, [2 * len(Action)])
        by_action[:] = np.concatenate([4 / (1 + regrets) - 2, np.tanh(gains / 4)])
        rest[[EPISODE_STEPS - self._steps_left, EPISODE_STEPS + _PITCH[view]]] = 1
        self._steps_left -= 1
        return observation
