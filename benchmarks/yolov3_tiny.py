"""The thesis's detector as a peer: YOLOv3-Tiny at 416 with one class. Weights do not affect its speed."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from hal.contracts.inference import Runtime
from hal.contracts.vision import Image
from hal.detectors.yolo.darknet_convert import convert_darknet
from hal.runtimes.model_folder import ModelFolder

CFG = "yolov3-tiny.cfg"
_SIZE_PX = 416
_ANCHORS_PX = np.array([[[81, 82], [135, 169], [344, 319]], [[10, 14], [23, 27], [37, 58]]])
_VALUES_PER_BOX = 6


def write_yolov3_tiny(folder: Path) -> ModelFolder:
    """As Darknet's two files, and converted."""
    rng, numbers = np.random.default_rng(0), [np.array([0, 2, 0, 0, 0], "<i4")]

    def conv(channels: int, filters: int, size: int = 3, activation: str = "leaky") -> str:
        fan_in = channels * size * size
        weights = rng.standard_normal(filters * fan_in, np.float32) / np.float32(fan_in**0.5)
        # As after training, few of a head's boxes score anything.
        numbers.extend([np.full(filters, -5 if activation == "linear" else 0, np.float32), weights])
        return f"[convolutional] filters={filters} size={size} pad=1 activation={activation}"

    def head(channels: int, anchors: np.ndarray) -> list[str]:
        sizes = ",".join(map(str, anchors.ravel()))
        return [conv(channels, 3 * _VALUES_PER_BOX, 1, "linear"), f"[yolo] classes=1 anchors={sizes}"]

    layers = [f"[net] width={_SIZE_PX} height={_SIZE_PX}"]
    for channels, filters in pairwise((3, 16, 32, 64, 128, 256, 512)):
        layers += [conv(channels, filters), f"[maxpool] size=2 stride={2 if filters < 512 else 1}"]
    layers += [conv(512, 1024), conv(1024, 256, 1), conv(256, 512), *head(512, _ANCHORS_PX[0])]
    layers += ["[route] layers=-4", conv(256, 128, 1), "[upsample] stride=2", "[route] layers=-1,8"]
    layers += [conv(384, 256), *head(256, _ANCHORS_PX[1])]
    cfg, weights = folder / CFG, (folder / CFG).with_suffix(".weights")
    cfg.write_text("\n".join(" ".join(layers).split()))
    weights.write_bytes(b"".join(part.tobytes() for part in numbers))
    return convert_darknet(cfg, weights, folder / "yolo")


def load_yolov3_tiny(model: ModelFolder, runtime: Runtime) -> Callable[[Image], object]:
    """With the least post-processing that a one-vehicle user could have: the best box, and no NMS."""
    network = model.load("yolo", runtime)

    def best_box(image: Image) -> object:
        rgb = cv2.cvtColor(cv2.resize(image, (_SIZE_PX, _SIZE_PX)), cv2.COLOR_BGR2RGB)
        boxes = []
        for head, anchors in zip(network(rgb[None] * np.float32(1 / 255)), _ANCHORS_PX, strict=True):
            raw = head.reshape(*head.shape[1:3], 3, _VALUES_PER_BOX)
            squashed = 1 / (1 + np.exp(-raw))
            scores = squashed[..., 4] * squashed[..., 5]
            row, column, anchor = best = np.unravel_index(scores.argmax(), scores.shape)
            centre = np.add(squashed[best][:2], (column, row)) / len(raw)
            boxes.append((scores[best], *centre, *np.exp(raw[best][2:4]) * anchors[anchor] / _SIZE_PX))
        return max(boxes)

    return best_box
