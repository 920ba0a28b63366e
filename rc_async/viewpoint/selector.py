"""The next-view selector, from its model folder. It needs no torch."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from hal.contracts.inference import Runtime, Tensor
from hal.contracts.viewpoint import GRID, Action, View
from hal.contracts.vision import Image
from hal.runtimes.model_folder import MANIFEST, ModelFolder, Signature
from rc_async.config.loading import checked
from rc_async.config.section import Section
from rc_async.viewpoint.preprocessing import Preprocessor
from rc_async.viewpoint.routes import Routes
from rc_async.viewpoint.view_forecast import FORECAST_SIZE, OBSERVATION_SIZE, ViewForecast, forecast_both_ways

KIND = "viewpoint-selector"
EXTRACTOR, ACTOR = "extractor", "actor"


class SelectorSettings(Section):
    side_px: Annotated[int, Field(gt=0)]
    features: Annotated[int, Field(gt=0)]
    forecasts: bool
    """Otherwise the actor reads the extractor's features of the present picture alone, as in the paper."""
    fixed_rule: Annotated[tuple[float, ...], Field(min_length=len(GRID), max_length=len(GRID))]
    """Each view's worth on the training scenes, which is all that the fixed rule knows."""
    trained: dict[str, object]


class Selector:
    def __init__(self, path: Path, runtime: Runtime) -> None:
        model = ModelFolder.open(path, KIND)
        settings = self.settings = checked(SelectorSettings, model.settings, str(path / MANIFEST))
        self.preprocess = Preprocessor(settings.side_px, zoomed=settings.forecasts)
        given, taken = (FORECAST_SIZE, OBSERVATION_SIZE) if settings.forecasts else (settings.features,) * 2
        picture = (1, settings.side_px, settings.side_px, 3)
        self._extractor = model.load(EXTRACTOR, runtime, Signature(picture, ((1, given),)))
        self._actor = model.load(ACTOR, runtime, Signature((1, taken), ((1, len(Action)),)))

    def extract(self, small: Image) -> Tensor:
        """From a picture that `preprocess` has made."""

        def run(pictures: Image) -> Tensor:
            return self._extractor(np.divide(pictures, 255, dtype=np.float32, order="C"))[0]

        return (forecast_both_ways(run, small[None]) if self.settings.forecasts else run(small[None])).ravel()

    def begin_on_features(self, routes: Routes) -> Callable[[int, Tensor], Action]:
        """An episode, for a caller that keeps each view's `extract`."""
        view_forecast = ViewForecast(routes)

        def decide(view: int, features: Tensor) -> Action:
            told = view_forecast.after_seeing(view, features) if self.settings.forecasts else features
            return Action(int(self._actor(told[None])[0].argmax()))

        return decide

    def begin(self, routes: Routes) -> Callable[[View, Image], Action]:
        """An episode: call the result with each place and its picture, five times at most."""
        decide = self.begin_on_features(routes)
        return lambda view, image: decide(GRID.index(view), self.extract(self.preprocess(image, view)))
