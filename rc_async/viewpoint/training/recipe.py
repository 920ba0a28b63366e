"""How a selector is built and trained."""

from dataclasses import dataclass, replace
from typing import Literal

Preset = Literal["forecast", "small", "paper"]


@dataclass(frozen=True)
class WarmStart:
    steps: int
    sketches: int
    """How many further yards give synthetic samples. Used only with made scenes."""


@dataclass(frozen=True)
class Recipe:
    """The defaults are the paper's, sections 3.3 and 4.2.1. It does not give its epochs."""

    side_px: int = 640
    widths: tuple[int, ...] = (32, 64, 128, 256, 512)
    first_stride: int = 1
    pooled: tuple[bool, ...] = (True,) * 5
    """Which layers halve their map. A small picture would leave none to average if all did."""
    extractor: Literal["light", "deep"] = "light"
    head_widths: tuple[int, ...] = (512, 1024)
    reward: Literal["single-step", "end-of-episode"] = "single-step"
    steps: int = 30_000
    rollout: int = 1024
    minibatch: int = 32
    epochs: int = 10
    learning_rate: float = 1e-5
    anneal: bool = False
    entropy_bonus: float = 0.0
    warm_start: WarmStart | None = None
    """With one, the extractor learns to forecast recalls, and PPO then trains only the actor and critic."""
    seed: int = 0


_SMALL = Recipe(
    side_px=64,
    widths=(32, 48, 64, 64, 96),
    first_stride=4,
    pooled=(False, True, False, False, False),
    head_widths=(64, 128),
    minibatch=64,
    epochs=2,
    learning_rate=1e-3,
    anneal=True,
    entropy_bonus=0.01,
)
PRESETS: dict[Preset, Recipe] = {
    "paper": Recipe(),
    "small": _SMALL,
    "forecast": replace(
        _SMALL,
        steps=131_072,
        rollout=4096,
        minibatch=512,
        epochs=3,
        learning_rate=1e-5,
        entropy_bonus=0.0,
        warm_start=WarmStart(steps=12_000, sketches=20_000),
    ),
}
