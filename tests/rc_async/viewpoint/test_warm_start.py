from dataclasses import replace

import numpy as np
import pytest
import torch

from hal.contracts.viewpoint import GRID, View
from rc_async.viewpoint.training.networks import Forecaster
from rc_async.viewpoint.training.recipe import PRESETS
from rc_async.viewpoint.training.warm_start import TrainingSamples, warm_start
from rc_async.viewpoint.view_forecast import FORECAST_SLOTS

CAMERA = GRID.index(View(90, 60, 30))


@pytest.mark.parametrize("located", [True, False])
def test_a_sample_teaches_its_mirror_image_too(located, tmp_path):
    """A bright patch on the right says that more yaw is better."""
    picture = np.zeros((16, 16, 3), np.uint8)
    picture[4:12, 10:] = 255
    recalls = np.array([view.yaw_deg / 900 for view in GRID], np.float32)
    places = np.array([[[[0.6, 0]]]], np.float32) if located else None
    samples = TrainingSamples(picture[None, None], np.array([[CAMERA]]), recalls[None, None], places)
    torch.manual_seed(0)
    forecaster = Forecaster(replace(PRESETS["forecast"], widths=(16, 16)))
    warm_start(forecaster, samples, 120, 0, tmp_path / "warm.pt")
    with torch.no_grad():
        both = forecaster(torch.from_numpy(np.stack([picture, picture[:, ::-1]])).permute(0, 3, 1, 2) / 255)
    forecasts = both.numpy()[:, FORECAST_SLOTS[CAMERA]]
    forecasts -= forecasts.mean(axis=1, keepdims=True)
    np.testing.assert_allclose(forecasts, [recalls - 0.1, 0.1 - recalls], atol=0.03)
