"""The box detector's networks, and its model folder."""

import math
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from hal.detectors import boxes, close_up
from hal.runtimes.model_folder import ModelFolder, Shape
from rc_async.training.export import export_model
from rc_async.training.layers import conv_block

_CLOSE_UP_WIDTHS = (16, 32, 48, 64)


class BoxNet(nn.Module):
    """`widths` are the channels at strides of 4, 8, 16 and so on."""

    def __init__(self, classes: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.coarsest_stride_px: int = 2 ** (len(widths) + 1)
        self.stem = nn.Sequential(conv_block(3, widths[0], kernel=6, stride=4), _Residual(widths[0]))
        self.pyramid = _Pyramid(widths)
        self.mix = conv_block(widths[1], 2 * widths[1], kernel=1)
        self.head = nn.Conv2d(2 * widths[1], boxes.CLASSES.start + classes, 1)
        assert self.head.bias is not None
        nn.init.normal_(self.head.weight, std=0.02)
        nn.init.constant_(self.head.bias[boxes.CENTRE], -3.5)  # Few cells hold an object.
        nn.init.constant_(self.head.bias[boxes.REACH], 1)

    def forward(self, images: Tensor) -> Tensor:
        features = self.mix(self.pyramid(self.stem(images))[0])
        with torch.autocast(images.device.type, enabled=False):  # Half precision would round the boxes.
            cells: Tensor = self.head(features.float())
        return cells

    def input_size(self, width: float, height: float) -> tuple[int, int]:
        """The smallest size that it takes, and that holds such a picture."""
        step = self.coarsest_stride_px
        return step * math.ceil(round(width) / step) or step, step * math.ceil(round(height) / step) or step

    def export(
        self, out: Path, size: tuple[int, int], class_names: Sequence[str], second: nn.Module | None = None
    ) -> ModelFolder:
        """`second` is a `CloseUpNet`."""
        networks: dict[str, tuple[nn.Module, Shape]] = {boxes.NETWORK: (self, (1, 3, size[1], size[0]))}
        if second is not None:
            networks[close_up.NETWORK] = second, (1, 3, close_up.SIDE_PX, close_up.SIDE_PX)
        return export_model(out, boxes.KIND, networks, {"class_names": list(class_names)})


class CloseUpNet(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        first, fine, _, coarse = _CLOSE_UP_WIDTHS
        self.stem = nn.Sequential(nn.Conv2d(3, first, 4, 2, 1), nn.ReLU(inplace=True))
        self.pyramid = _Pyramid(_CLOSE_UP_WIDTHS)
        self.edges = nn.Conv2d(fine, 8, 1)
        self.verdict = nn.Sequential(conv_block(coarse, 96, 1), nn.Conv2d(96, 1 + classes, 1))
        nn.init.normal_(self.edges.weight, std=0.02)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        fine, coarse = self.pyramid(self.stem(pictures))
        return self.edges(fine), self.verdict(coarse)


class _Pyramid(nn.Module):
    """Each level halves the one before. Gives the first, with the coarser ones added to it, and the last."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(conv_block(fine, coarse, stride=2), _Residual(coarse))
            for fine, coarse in pairwise(widths)
        )
        self.narrow = nn.ModuleList(conv_block(coarse, fine, 1) for fine, coarse in pairwise(widths[1:]))
        self.merge = nn.ModuleList(_Residual(fine) for fine in widths[1:-1])

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        levels = [features]
        for down in self.down:
            levels.append(down(levels[-1]))
        features = coarsest = levels.pop()
        for narrow, merge in zip(self.narrow[::-1], self.merge[::-1], strict=True):
            features = merge(levels.pop() + interpolate(narrow(features), scale_factor=2))
        return features, coarsest


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.block = conv_block(channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        total: Tensor = features + self.block(features)
        return total
