"""The paper's Tables 3 and 4, from every test image as a start."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hal.contracts.viewpoint import EPISODE_STEPS, GRID, Action
from rc_async.viewpoint.data.detections import ViewDetections
from rc_async.viewpoint.evaluation import baselines
from rc_async.viewpoint.evaluation.baselines import Paths
from rc_async.viewpoint.progress import tracked
from rc_async.viewpoint.routes import Routes
from rc_async.viewpoint.selector import Selector
from sims.scenes3d.dataset import seed_of, yard
from sims.scenes3d.visibility import visible_shares


@dataclass(frozen=True)
class Result:
    """APs are in percent."""

    ap_by_step: list[float]
    ap_by_class: dict[str, float]
    ap_by_scene: list[float]
    ap50: float
    mean_score: float
    hidden_percent: float | None
    """Of each vehicle, on average. Only made scenes know it."""

    @property
    def ap(self) -> float:
        return self.ap_by_step[-1]


def all_paths(detections: ViewDetections, selector: Selector) -> dict[str, Paths]:
    scenes = len(detections.scores)
    return {
        "passive": baselines.passive_paths(scenes),
        "random": baselines.random_paths(scenes),
        "fixed": baselines.fixed_paths(np.array(selector.settings.fixed_rule), scenes),
        "selector": selector_paths(detections, selector),
        "oracle": baselines.oracle_paths(detections.scores),
    }


def selector_paths(detections: ViewDetections, selector: Selector) -> Paths:
    routes, picture = Routes(), detections.pictures(selector.preprocess)
    paths = baselines.passive_paths(len(detections.scores))
    for scene in tracked(range(len(paths)), "Selecting"):
        features = [selector.extract(picture(scene, view)) for view in range(len(GRID))]
        for path in paths[scene]:
            decide = selector.begin_on_features(routes)
            for step in range(EPISODE_STEPS):
                if (action := decide(path[step], features[path[step]])) is Action.STOP:
                    break
                path[step + 1 :] = routes.moves[path[step], action]
    return paths


def results_of(detections: ViewDetections, paths: Mapping[str, Paths]) -> dict[str, Result]:
    """All but `ap_by_step` are of the last step."""
    scenes, seed = range(len(detections.scores)), seed_of(detections.photos.folder)
    shown = (
        None if seed is None else np.array([visible_shares(yard(seed, "test", n)).mean(1) for n in scenes])
    )
    results = {}
    for name in tracked(list(paths), "Scoring"):
        steps, last = paths[name].transpose(2, 0, 1), paths[name][..., -1]
        distinct = {views.tobytes(): views for views in steps}
        precisions = {key: detections.precision(views) for key, views in distinct.items()}
        final = precisions[last.tobytes()]
        results[name] = Result(
            ap_by_step=[precisions[views.tobytes()].ap for views in steps],
            ap_by_class=final.by_class,
            ap_by_scene=[detections.precision(last, [scene]).ap for scene in scenes],
            ap50=final.ap50,
            mean_score=float(np.take_along_axis(detections.scores, last, 1).mean()),
            hidden_percent=None
            if shown is None
            else 100 - 100 * float(np.take_along_axis(shown, last, 1).mean()),
        )
    return results


def share_of_gain(ap: float, results: Mapping[str, Result]) -> float | None:
    """In percent of the oracle's gain over passive, if it has any."""
    gain = results["oracle"].ap - results["passive"].ap
    return 100 * (ap - results["passive"].ap) / gain if gain > 0 else None
