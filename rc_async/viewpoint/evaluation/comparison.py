"""One episode of each method, as rows of pictures: the paper's Figure 12."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hal.contracts.viewpoint import GRID
from hal.video.footage import read_image
from rc_async.training.boxes.pictures import write_sheet
from rc_async.viewpoint.data.detections import ViewDetections
from rc_async.viewpoint.strip import tile


def write_comparison(path: Path, detections: ViewDetections, paths: Mapping[str, NDArray[np.intp]]) -> None:
    """A row for each method. Of the selector's longest episodes, it is the one with the median gain."""
    chosen = paths["selector"]
    scores = np.take_along_axis(detections.scores[:, None], chosen, axis=2)
    moves = np.count_nonzero(np.diff(chosen), axis=2)
    longest = np.argwhere(moves == moves.max())
    gains = (scores[..., -1] - scores[..., 0])[*longest.T]
    scene, start = longest[np.argsort(gains)[len(gains) // 2]]
    tiles = [
        tile(
            read_image(detections.photos.scenes[scene][view].path),
            GRID[view],
            detections.found[scene][view],
            f"{name}, step {step}: F = {detections.scores[scene, view]:.2f}",
        )
        for name, method in paths.items()
        for step, view in enumerate(method[scene, start])
    ]
    write_sheet(path, tiles, columns=chosen.shape[2])
