"""The captioned pictures of which a strip, one episode, is made."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from hal.contracts.viewpoint import View
from hal.contracts.vision import Detection, Image
from hal.detectors.box_follower import MIN_SCORE
from hal.files.new_file import check_new
from rc_async.training.boxes.pictures import draw_tile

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
