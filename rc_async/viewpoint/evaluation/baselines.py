"""The ways of moving that a selector is compared with.

Paths go by scene, starting view and step from 0 to 5, and hold indices into `GRID`.
"""

import numpy as np
from numpy.typing import NDArray

from hal.contracts.viewpoint import EPISODE_STEPS, GRID, Action
from rc_async.viewpoint.data.detections import ViewDetections
from rc_async.viewpoint.routes import Routes, Values
from rc_async.viewpoint.view_forecast import MIRRORED

Paths = NDArray[np.intp]


def passive_paths(scenes: int) -> Paths:
    return np.tile(np.arange(len(GRID))[:, None], (scenes, 1, EPISODE_STEPS + 1))


def random_paths(scenes: int) -> Paths:
    rng, moves, paths = np.random.default_rng(0), Routes().moves, passive_paths(scenes)
    actions = rng.integers(len(Action), size=(scenes, len(GRID), EPISODE_STEPS))
    actions[np.cumsum(actions == Action.STOP, axis=2) > 0] = Action.STOP
    for step in range(EPISODE_STEPS):
        paths[..., step + 1] = moves[paths[..., step], actions[..., step]]
    return paths


def fixed_paths(rule: Values, scenes: int) -> Paths:
    return np.tile(oracle_paths(rule[None]), (scenes, 1, 1))


def oracle_paths(scores: NDArray[np.floating]) -> Paths:
    routes = Routes()
    return np.array([[routes.walk_to_best(scene, start) for start in range(len(GRID))] for scene in scores])


def best_fixed_rule(training: ViewDetections) -> Values:
    """Each view's worth, by whichever measure gives the best final AP on these scenes.

    A rule that never looks can do no better than to go from each start to one view, the best in reach.
    """
    scenes = len(training.scores)
    precisions = np.array([training.precision(np.full((scenes, 1), view)).ap for view in range(len(GRID))])
    measures: list[Values] = [training.scores.mean(axis=0), precisions / 100]
    measures += [(measure + measure[MIRRORED]) / 2 for measure in measures]
    return max(measures, key=lambda rule: training.precision(fixed_paths(rule, scenes)[..., -1]).ap)
