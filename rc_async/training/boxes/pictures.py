"""The pictures that `learn` leaves beside a model."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from hal.contracts.vision import Detection, Image
from hal.detectors.boxes import letterbox
from hal.files.atomic_file import replacing

_GREEN = (60, 255, 60)


def draw_losses(path: Path, history: Mapping[str, Sequence[float]]) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, values in history.items():
        if any(values):
            window = math.ceil(len(values) / 100)
            means = np.convolve(values, np.full(window, 1 / window), "valid")
            axes.plot(np.arange(len(means)) + (window + 1) / 2, means, label=name)
    axes.set(xlabel="step", ylabel="training loss, smoothed", yscale="log")
    axes.legend()
    with replacing(path) as unfinished:
        figure.savefig(unfinished)


def draw_tile(image: Image, boxes: Sequence[tuple[Detection, str]], size: tuple[int, int]) -> Image:
    """The image at `size`, with each box and its caption."""
    tile, (zoom, _) = letterbox(image, size)
    for box, caption in boxes:
        left, top = round((box.x - box.width / 2) * zoom), round((box.y - box.height / 2) * zoom)
        cv2.rectangle(tile, (left, top, round(box.width * zoom) + 1, round(box.height * zoom) + 1), _GREEN)
        cv2.putText(tile, caption, (left, max(top - 3, 10)), cv2.FONT_HERSHEY_SIMPLEX, 0.4, _GREEN)
    return tile


def write_sheet(path: Path, tiles: Sequence[Image], columns: int) -> None:
    blanks = [np.zeros_like(tiles[0])] * (-len(tiles) % columns)
    framed = [np.pad(tile, ((2, 2), (2, 2), (0, 0))) for tile in (*tiles, *blanks)]
    sheet = np.vstack(
        [np.hstack(framed[first : first + columns]) for first in range(0, len(framed), columns)]
    )
    with replacing(path) as unfinished:
        cv2.imencode(path.suffix, sheet)[1].tofile(unfinished)
