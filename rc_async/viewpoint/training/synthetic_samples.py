"""Thousands of further yards, each with a few small pictures and no detector: the warm start's samples.

Their recalls are estimated from how much of each vehicle shows, by a linear model that is fitted to
the detector's recalls on the training scenes. One costs a hundredth of what a whole scene does.
"""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hal.contracts.viewpoint import GRID, GRID_SHAPE
from rc_async.viewpoint.data.cache import Arrays, cached_arrays
from rc_async.viewpoint.preprocessing import Preprocessor
from rc_async.viewpoint.progress import tracked
from rc_async.viewpoint.training.warm_start import TrainingSamples
from sims.scenes3d import dataset
from sims.scenes3d.renderer import SceneRenderer
from sims.scenes3d.vehicles import CLASS_NAMES
from sims.scenes3d.visibility import places_in_view, visible_shares
from sims.scenes3d.yard import MOST_VEHICLES

_VIEWS_OF_EACH = 6
_IN_A_FILE = 250
_OVERSAMPLING = 3
_KNOTS = (0, 0.1, 0.3, 0.6, 0.85, 1)
_RIDGE = 0.05
_NO_VEHICLE = -1


def synthetic_samples(
    seed: int, count: int, preprocess: Preprocessor, training_recalls: NDArray[np.float64], cache: Path
) -> TrainingSamples:
    """`training_recalls` are those of the first training scenes of the same seed."""
    known = [dataset.yard(seed, "train", n) for n in range(len(training_recalls))]
    exposures = [_exposures(visible_shares(scene).T, np.array(scene.labels)).mean(axis=0) for scene in known]
    weights = _fit_weights(np.array(exposures), training_recalls).astype(np.float32)
    folder = cache / f"sketched-yards-v{dataset.VERSION}-seed{seed}-{preprocess.side_px}px"
    pictures = np.empty((count, _VIEWS_OF_EACH, preprocess.side_px, preprocess.side_px, 3), np.uint8)
    views = np.empty((count, _VIEWS_OF_EACH), np.intp)
    recalls = np.empty((count, MOST_VEHICLES, len(GRID)), np.float32)
    places = np.empty((count, _VIEWS_OF_EACH, MOST_VEHICLES, 2), np.float32)
    for first in tracked(range(0, count, _IN_A_FILE), "Rendering samples"):
        numbers = range(first, min(first + _IN_A_FILE, count))
        arrays = cached_arrays(
            folder / f"{first}-{numbers.stop}.npz", partial(_draw, seed, numbers, preprocess)
        )
        pictures[numbers], views[numbers], places[numbers] = (
            arrays[n] for n in ("pictures", "views", "places")
        )
        recalls[numbers] = np.einsum(
            "snvck,vck->snv", _exposures(arrays["shares"], arrays["labels"]), weights
        )
    # AP counts vehicles, not scenes, so a vehicle is worth the same however many stand beside it.
    return TrainingSamples(
        pictures, views, recalls / float(np.mean([len(scene.labels) for scene in known])), places
    )


def _draw(seed: int, numbers: range, preprocess: Preprocessor) -> Arrays:
    rng = np.random.default_rng([seed, numbers.start])
    views = np.array([rng.permutation(len(GRID))[:_VIEWS_OF_EACH] for _ in numbers])
    labels = np.full((len(numbers), MOST_VEHICLES), _NO_VEHICLE)
    shares = np.zeros((*labels.shape, len(GRID)), np.float32)
    places = np.zeros((*views.shape, MOST_VEHICLES, 2), np.float32)
    pictures = []
    with SceneRenderer(_OVERSAMPLING * preprocess.side_px) as renderer:
        for index, (number, chosen) in enumerate(zip(numbers, views, strict=True)):
            scene = dataset.yard(seed, "sketch", number)
            renderer.show(scene)
            zooms, vehicles = [preprocess.zoom(GRID[view]) for view in chosen], slice(len(scene.labels))
            pictures.append(
                [preprocess.shrink(renderer.picture(GRID[v], z)) for v, z in zip(chosen, zooms, strict=True)]
            )
            labels[index, vehicles], shares[index, vehicles] = scene.labels, visible_shares(scene).T
            places[index, :, vehicles] = places_in_view(scene)[chosen] * np.reshape(zooms, (-1, 1, 1))
    return {
        "pictures": np.array(pictures),
        "views": views,
        "labels": labels,
        "shares": shares,
        "places": places,
    }


def _exposures(shares: NDArray[np.float32], labels: NDArray[np.intp]) -> NDArray[np.float32]:
    """By vehicle, view, class and knot: if it is of the class, and shows about as much as the knot says."""
    nearness = np.stack([np.interp(shares, _KNOTS, hat) for hat in np.eye(len(_KNOTS))], axis=-1)
    classes = np.equal.outer(labels, range(len(CLASS_NAMES)))
    return np.asarray(classes[..., None, :, None] * nearness[..., None, :], np.float32)


def _fit_weights(exposures: NDArray[np.float32], recalls: NDArray[np.float64]) -> NDArray[np.float64]:
    """By view, class and knot. Each is a sum of terms for the class, the distance, and the yaw and pitch."""
    yaw, pitch, distance = np.unravel_index(np.arange(len(GRID)), GRID_SHAPE)
    direction = np.minimum(yaw, GRID_SHAPE[0] - 1 - yaw) * GRID_SHAPE[1] + pitch
    factors = np.broadcast_arrays(np.arange(len(CLASS_NAMES)), distance[:, None], direction[:, None])
    terms = np.concatenate([np.eye(factor.max() + 1)[factor] for factor in factors], axis=-1)
    # Only differences between a scene's views matter.
    design = np.einsum("svck,vct->svtk", exposures, terms).reshape(*recalls.shape, -1)
    design = (design - design.mean(axis=1, keepdims=True)).reshape(recalls.size, -1)
    solution = np.linalg.solve(
        design.T @ design + _RIDGE * np.eye(design.shape[1]), design.T @ recalls.ravel()
    )
    return np.asarray(terms @ solution.reshape(-1, len(_KNOTS)))
