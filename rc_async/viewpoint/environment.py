"""The viewpoint environment on real scenes and a real detector. Importing this registers it."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from hal.contracts.inference import Tensor
from hal.contracts.vision import Image
from hal.runtimes.choice import open_runtime
from rc_async.models import VIEWPOINT_DETECTOR
from rc_async.viewpoint.data.detections import ViewDetections
from rc_async.viewpoint.data.photos import read_scenes
from rc_async.viewpoint.data.scenes import cached_scenes
from rc_async.viewpoint.preprocessing import Preprocessor
from rc_async.viewpoint.routes import Routes
from rc_async.viewpoint.view_forecast import OBSERVATION_SIZE, ViewForecast
from sims.envs.viewpoint import Reward, ViewpointEnv

ENV_ID = "rc_async/Viewpoint-v0"


def make_environment(
    dataset: Path | str | None = None,
    detector: Path | str = VIEWPOINT_DETECTOR,
    scenes: int = 24,
    side_px: int = 640,
    reward: Reward = "single-step",
) -> ViewpointEnv:
    """On the dataset's first training scenes. Without a dataset, they are made in the user's cache."""
    folder = cached_scenes("train", scenes) if dataset is None else Path(dataset)
    detections = ViewDetections(read_scenes(folder, "train", scenes), Path(detector), open_runtime())
    return ViewpointEnv(detections.scores, detections.pictures(Preprocessor(side_px, zoomed=False)), reward)


class Forecasting(gymnasium.Wrapper[Tensor, np.int64, Image, np.int64]):
    """Shows the actor the view forecast in place of the picture."""

    def __init__(self, env: gymnasium.Env[Any, np.int64], outputs: Tensor, routes: Routes) -> None:
        """`outputs` are the frozen extractor's, by scene and view."""
        super().__init__(env)
        self._outputs, self._routes = outputs, routes
        self.observation_space = gymnasium.spaces.Box(-2, 2, (OBSERVATION_SIZE,))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Tensor, dict[str, Any]]:
        _, info = self.env.reset(seed=seed, options=options)
        self._view_forecast = ViewForecast(self._routes)
        return self._observe(info), info

    def step(self, action: np.int64) -> tuple[Tensor, float, bool, bool, dict[str, Any]]:
        _, reward, ended, cut, info = self.env.step(action)
        observation = np.zeros(OBSERVATION_SIZE, np.float32) if ended else self._observe(info)
        return observation, float(reward), ended, cut, info

    def _observe(self, info: dict[str, Any]) -> Tensor:
        return self._view_forecast.after_seeing(info["view"], self._outputs[info["scene"], info["view"]])


gymnasium.register(ENV_ID, entry_point=f"{__name__}:make_environment")
