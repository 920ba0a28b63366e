"""The supervised warm start: from one picture, forecast the average recall in every view of its scene."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from rc_async.training.fit import Batch, Schedule, fit
from rc_async.viewpoint.training.networks import Forecaster
from rc_async.viewpoint.view_forecast import FORECAST_SLOTS, MIRRORED

_BATCH = 64
_TYPICAL_ERROR = 0.1
_WEIGHT_OF_CELLS = 3


@dataclass(frozen=True)
class TrainingSamples:
    """Each goes by scene first."""

    pictures: NDArray[np.uint8]
    views: NDArray[np.intp]
    """From which each picture was taken."""
    recalls: NDArray[np.float32]
    """By vehicle and view: its part of the view's recall. Without `places`, one row holds the whole."""
    places: NDArray[np.float32] | None = None
    """By picture and vehicle: where it is, across and down, from -1 to 1."""


def warm_start(
    forecaster: Forecaster, samples: TrainingSamples, steps: int, seed: int, checkpoint: Path
) -> None:
    def batch_at(step: int) -> Batch:
        rng = np.random.default_rng([seed, step])
        drawn = tuple(rng.integers(count, size=_BATCH) for count in samples.views.shape)
        pictures, views, recalls = samples.pictures[drawn], samples.views[drawn], samples.recalls[drawn[0]]
        half = slice(_BATCH // 2)
        pictures[half], views[half] = pictures[half, :, ::-1], MIRRORED[views[half]]
        recalls[half] = recalls[half][..., MIRRORED]
        targets: list[NDArray[np.generic]] = [FORECAST_SLOTS[views], recalls]
        if samples.places is not None:
            places = samples.places[drawn]
            places[half, :, 0] *= -1
            targets.append(places)
        return torch.from_numpy(pictures).permute(0, 3, 1, 2) / 255, *map(torch.from_numpy, targets)

    schedule = Schedule(steps, learning_rate=8e-3, weight_decay=0.1)
    fit(_ByCell(forecaster), batch_at, _loss, schedule, checkpoint=checkpoint, description="Warm start")


class _ByCell(nn.Module):
    """Each cell's part of the forecast, by row and column."""

    def __init__(self, forecaster: Forecaster) -> None:
        super().__init__()
        self.forecaster = forecaster

    def forward(self, pictures: Tensor) -> Tensor:
        maps = self.forecaster.extractor.maps(pictures).permute(0, 2, 3, 1)
        return self.forecaster.from_features(maps) / (maps.shape[1] * maps.shape[2])


def _loss(cells: Tensor, slots: Tensor, recalls: Tensor, places: Tensor | None = None) -> dict[str, Tensor]:
    """Variances, since an error that all views share changes no choice."""
    side = cells.shape[1]
    said = cells.flatten(1, 2).gather(2, slots[:, None].expand(-1, side * side, -1))
    terms = {"forecast": _variance(said.sum(1) - recalls.sum(1)).mean()}
    if places is not None:
        # Telling each cell what the vehicles in it are worth teaches faster than the sum alone.
        spots = ((places + 1) * side / 2 - 0.5).clamp(0, side - 1)[:, None]
        across, down = (1 - (spots - torch.arange(side).to(spots)[:, None, None]).abs()).relu().unbind(3)
        wanted = (down[:, :, None] * across[:, None]).flatten(1, 2) @ recalls
        terms["cells"] = _WEIGHT_OF_CELLS * _variance(said - wanted).sum(1).mean()
    return terms


def _variance(errors: Tensor) -> Tensor:
    return (errors - errors.mean(-1, keepdim=True)).square().mean(-1) / _TYPICAL_ERROR**2
