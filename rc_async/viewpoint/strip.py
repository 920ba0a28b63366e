"""Episodes as rows of pictures: the paper's Figure 12."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from hal.contracts.viewpoint import GRID, View
from hal.contracts.vision import Detection, Image
from hal.detectors.box_follower import MIN_SCORE
from hal.footage import read_image
from rc_async.new_file import check_new
from rc_async.training.boxes.pictures import draw_tile, write_sheet

if TYPE_CHECKING:
    from rc_async.viewpoint.survey import Survey

_TILE_PX = 320
_CAPTION_PX = 40
_WHITE = (255, 255, 255)


def check_strip_path(path: Path | None) -> None:
    if path:
        check_new(path, ".png", ".jpg", ".jpeg")


def tile(image: Image, view: View, boxes: Sequence[Detection], caption: str) -> Image:
    picture = draw_tile(image, [(box, "") for box in boxes if box.score >= MIN_SCORE], (_TILE_PX, _TILE_PX))
    framed = np.pad(picture, ((_CAPTION_PX, 0), (0, 0), (0, 0)))
    place = f"yaw {view.yaw_deg}, pitch {view.pitch_deg}, {view.distance_m} m"
    for line, y in (caption, 16), (place, 34):
        cv2.putText(framed, line, (4, y), cv2.FONT_HERSHEY_SIMPLEX, 0.5, _WHITE, lineType=cv2.LINE_AA)
    return framed


def write_comparison(path: Path, survey: "Survey", paths: Mapping[str, NDArray[np.intp]]) -> None:
    """A row for each method. Of the selector's longest episodes, it is the one with the median gain."""
    chosen = paths["selector"]
    scores = np.take_along_axis(survey.scores[:, None], chosen, axis=2)
    moves = np.count_nonzero(np.diff(chosen), axis=2)
    longest = np.argwhere(moves == moves.max())
    gains = (scores[..., -1] - scores[..., 0])[*longest.T]
    scene, start = longest[np.argsort(gains)[len(gains) // 2]]
    tiles = [
        tile(
            read_image(survey.photos.scenes[scene][view].path),
            GRID[view],
            survey.found[scene][view],
            f"{name}, step {step}: F = {survey.scores[scene, view]:.2f}",
        )
        for name, method in paths.items()
        for step, view in enumerate(method[scene, start])
    ]
    write_sheet(path, tiles, columns=chosen.shape[2])
