"""The second stage: a selector, from frozen scenes and a frozen detector."""

import hashlib
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch
from torch import nn

from hal.contracts.viewpoint import GRID
from hal.graphs.folder_writer import check_free
from rc_async.training.export import export_model
from rc_async.viewpoint.data.detections import ViewDetections
from rc_async.viewpoint.data.score import average_recall
from rc_async.viewpoint.environment import Forecasting
from rc_async.viewpoint.evaluation.baselines import best_fixed_rule
from rc_async.viewpoint.preprocessing import Preprocessor
from rc_async.viewpoint.progress import tracked
from rc_async.viewpoint.routes import Routes
from rc_async.viewpoint.selector import ACTOR, EXTRACTOR, KIND, SelectorSettings
from rc_async.viewpoint.training.networks import Extractor, Forecaster
from rc_async.viewpoint.training.ppo import train_actor
from rc_async.viewpoint.training.recipe import Recipe, WarmStart
from rc_async.viewpoint.training.synthetic_samples import synthetic_samples
from rc_async.viewpoint.training.warm_start import TrainingSamples, warm_start
from rc_async.viewpoint.view_forecast import OBSERVATION_SIZE, forecast_both_ways
from sims.envs.viewpoint import ViewpointEnv
from sims.scenes3d.dataset import seed_of


class SelectorTrainer:
    """Selectors that it trains share whatever work they can. Each resumes from `checkpoints`."""

    def __init__(self, detections: ViewDetections, checkpoints: Path) -> None:
        self._detections, self._checkpoints = detections, checkpoints

    def train(self, recipe: Recipe, out: Path) -> None:
        check_free(out)
        torch.manual_seed(recipe.seed)
        preprocess = Preprocessor(recipe.side_px, zoomed=recipe.warm_start is not None)
        make_env = partial(
            ViewpointEnv, self._detections.scores, self._detections.pictures(preprocess), recipe.reward
        )
        checkpoint = self._checkpoint("ppo", repr(recipe))
        if recipe.warm_start is None:
            extractor: nn.Module = Extractor(recipe)
            actor, curve = train_actor(make_env, extractor, recipe, checkpoint)
        else:
            extractor, outputs = self._forecaster(recipe, recipe.warm_start, preprocess)
            routes = Routes()
            actor, curve = train_actor(
                lambda: Forecasting(make_env(), outputs, routes), None, recipe, checkpoint
            )

        settings = SelectorSettings(
            side_px=recipe.side_px,
            features=recipe.widths[-1],
            forecasts=recipe.warm_start is not None,
            fixed_rule=self._fixed_rule,
            trained={**asdict(recipe), "scenes": len(self._detections.scores), "final_scores": curve},
        )
        networks = {
            EXTRACTOR: (extractor, (1, 3, recipe.side_px, recipe.side_px)),
            ACTOR: (actor, (1, OBSERVATION_SIZE if settings.forecasts else settings.features)),
        }
        export_model(out, KIND, networks, settings.model_dump())

    @cached_property
    def _fixed_rule(self) -> tuple[float, ...]:
        return tuple(best_fixed_rule(self._detections).round(5).tolist())

    def _forecaster(
        self, recipe: Recipe, warm: WarmStart, preprocess: Preprocessor
    ) -> tuple[nn.Module, np.ndarray]:
        """With its outputs for every view of the training scenes."""
        recalls, picture = self._detections.measure(average_recall), self._detections.pictures(preprocess)
        scenes, views = range(len(recalls)), range(len(GRID))
        pictures = np.array(
            [[picture(scene, view) for view in views] for scene in tracked(scenes, "Reading")]
        )
        if (seed := seed_of(self._detections.photos.folder)) is None:
            samples = TrainingSamples(
                pictures, np.tile(views, (len(scenes), 1)), recalls[:, None].astype(np.float32)
            )
        else:
            samples = synthetic_samples(seed, warm.sketches, preprocess, recalls, self._checkpoints)

        forecaster = Forecaster(recipe)
        # The wording is part of the file's name, so it must stay for stored checkpoints to be found.
        picture_settings = f"Glance(side_px={preprocess.side_px}, zoomed={preprocess.zoomed})"
        checkpoint = self._checkpoint("warm", f"({warm}, {picture_settings}, {forecaster}, {recipe.seed})")
        warm_start(forecaster, samples, warm.steps, recipe.seed, checkpoint)

        @torch.no_grad()
        def forecast(scene: np.ndarray) -> np.ndarray:
            return np.asarray(forecaster(torch.from_numpy(scene.copy()).permute(0, 3, 1, 2) / 255))

        return forecaster, np.array([forecast_both_ways(forecast, scene) for scene in pictures])

    def _checkpoint(self, stage: str, settings: str) -> Path:
        """Named for all that it depends on, so that no run resumes from another's."""
        digest = hashlib.sha256(settings.encode() + self._detections.scores.tobytes()).hexdigest()
        return self._checkpoints / f"{stage}-{digest[:16]}.pt"
