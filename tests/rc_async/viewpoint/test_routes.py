from itertools import pairwise

import numpy as np
import pytest

from hal.contracts.viewpoint import GRID, GRID_SHAPE, Action, View
from rc_async.viewpoint.evaluation.baselines import oracle_paths, random_paths
from rc_async.viewpoint.routes import Routes
from rc_async.viewpoint.view_forecast import (
    FORECAST_SIZE,
    FORECAST_SLOTS,
    MIRRORED,
    ViewForecast,
    forecast_both_ways,
)

CELLS = np.argwhere(np.ones(GRID_SHAPE))
STEPS = abs(CELLS[:, None] - CELLS).sum(axis=2)


def test_the_oracle_goes_straight_to_the_best_view_within_five_steps():
    scores = np.random.default_rng(0).random((3, 75))
    for scene, paths in zip(scores, oracle_paths(scores), strict=True):
        for start, path in enumerate(paths):
            assert scene[path[-1]] == scene[STEPS[start] <= 5].max()
            assert all(STEPS[step] <= 1 for step in pairwise(path))
            assert np.count_nonzero(np.diff(path)) == STEPS[start, path[-1]]


def test_a_random_walk_takes_legal_steps_from_every_start():
    paths = random_paths(4)
    assert (paths[..., 0] == np.arange(75)).all()
    assert STEPS[paths[..., :-1], paths[..., 1:]].max() == 1


@pytest.mark.parametrize("steps_left", [1, 3, 5])
def test_prospects_are_the_best_values_left_in_reach(steps_left):
    routes, values = Routes(), np.random.default_rng(1).random(75)
    for view in range(75):
        moving = [values[STEPS[there] < steps_left].max() for there in routes.moves[view, : Action.STOP]]
        assert routes.prospects(values, view, steps_left).tolist() == [*moving, values[view]]


def test_a_sparse_rig_has_no_prospect_where_it_has_no_camera():
    rig = [View(0, 90, 30), View(90, 30, 50)]
    values = np.where([view in rig for view in GRID], np.arange(75), 1000.0)
    assert Routes(rig).prospects(values, GRID.index(rig[0]), 5).max() == GRID.index(rig[1])


def test_a_forecast_turns_with_the_camera():
    def slot(here, there):
        return FORECAST_SLOTS[GRID.index(View(*here)), GRID.index(View(*there))]

    assert slot((0, 60, 30), (45, 30, 50)) == slot((90, 60, 70), (135, 30, 50))
    assert all(len(set(slots)) == 75 for slots in FORECAST_SLOTS)
    assert GRID[MIRRORED[GRID.index(View(45, 30, 50))]] == View(135, 30, 50)


def test_the_view_forecast_remembers_earlier_views():
    first, second, goal = (GRID.index(View(yaw, 60, 30)) for yaw in (0, 45, 180))
    promising, silent = np.zeros((2, FORECAST_SIZE), np.float32)
    promising[FORECAST_SLOTS[first, goal]] = 1
    view_forecast = ViewForecast(Routes())
    view_forecast.after_seeing(first, promising)
    by_action = view_forecast.after_seeing(second, silent)[: len(Action)]
    assert by_action[Action.YAW_UP] > by_action[Action.YAW_DOWN] == by_action[Action.STOP]


def test_a_mirrored_picture_forecasts_the_mirrored_views():
    rng = np.random.default_rng(0)
    picture, weights = rng.integers(256, size=(1, 2, 3, 3)), rng.normal(size=(18, FORECAST_SIZE))
    seen, mirrored = (
        forecast_both_ways(lambda pictures: pictures.reshape(1, -1) @ weights, each)[0]
        for each in (picture, picture[:, :, ::-1])
    )
    np.testing.assert_allclose(seen[FORECAST_SLOTS], mirrored[FORECAST_SLOTS[MIRRORED][:, MIRRORED]])
    assert seen.std() > 100
