"""The feature extractors. They take pixels from 0 to 1."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from torch import Tensor, nn

from rc_async.viewpoint.training.recipe import Recipe
from rc_async.viewpoint.view_forecast import FORECAST_SIZE

_FORECAST_UNIT = 0.6

_Conv = Callable[..., nn.Sequential]


class Extractor(nn.Module):
    """`light` is the paper's Figure 9. `deep` has ResNet-18's layers, with the same last four widths."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        # Batch normalisation would upset PPO's ratios, so only a supervised extractor has it.
        conv = partial(_conv, normalised=recipe.warm_start is not None)
        layers = _light(recipe, conv) if recipe.extractor == "light" else _deep(recipe.widths[1:], conv)
        self.layers = nn.Sequential(*layers)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.maps(pictures).mean((2, 3))

    def maps(self, pictures: Tensor) -> Tensor:
        maps: Tensor = self.layers(pictures * 4 - 1.6)
        return maps


class Forecaster(nn.Module):
    """An extractor whose outputs are the recalls that it expects in the scene's views."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.extractor, self.head = Extractor(recipe), nn.Linear(recipe.widths[-1], FORECAST_SIZE)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.from_features(self.extractor(pictures))

    def from_features(self, features: Tensor) -> Tensor:
        forecast: Tensor = self.head(features)
        return forecast * _FORECAST_UNIT


def _conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, *, normalised: bool) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2)
    nn.init.kaiming_normal_(conv.weight, nonlinearity="linear")
    return nn.Sequential(conv, nn.BatchNorm2d(outputs)) if normalised else nn.Sequential(conv)


def _light(recipe: Recipe, conv: _Conv) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for index, (inputs, outputs) in enumerate(pairwise((3, *recipe.widths))):
        stride = 1 if index else recipe.first_stride
        # Pooling before the ReLU gives the same result for less work.
        pools = [nn.MaxPool2d(2)] if recipe.pooled[index] else []
        layers += [conv(inputs, outputs, stride + 2, stride), *pools, nn.ReLU()]
    return layers


def _deep(widths: Sequence[int], conv: _Conv) -> list[nn.Module]:
    layers: list[nn.Module] = [conv(3, widths[0], 7, 2), nn.MaxPool2d(3, 2, 1), nn.ReLU()]
    for index, (inputs, outputs) in enumerate(pairwise((widths[0], *widths))):
        layers += [_Residual(inputs, outputs, 2 if index else 1, conv), _Residual(outputs, outputs, 1, conv)]
    return layers


class _Residual(nn.Module):
    """It starts as its shortcut."""

    def __init__(self, inputs: int, outputs: int, stride: int, conv: _Conv) -> None:
        super().__init__()
        last = conv(outputs, outputs)
        nn.init.zeros_(last[-1].get_parameter("weight"))
        self.block = nn.Sequential(conv(inputs, outputs, stride=stride), nn.ReLU(), last)
        self.shortcut = nn.Identity() if stride == 1 else conv(inputs, outputs, 1, stride)

    def forward(self, maps: Tensor) -> Tensor:
        total: Tensor = self.shortcut(maps) + self.block(maps)
        return total.relu()
