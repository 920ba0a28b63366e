"""How much of each vehicle shows from each place, by lines of sight and without rendering."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from hal.contracts.viewpoint import GRID
from sims.scenes3d.parts import FIELD_OF_VIEW_DEG, Part, Scene, camera_axes

Array = NDArray[np.float32]

_POINTS_PER_VEHICLE = 24
_PLASTIC_NUMBER = 1.2207440846


def visible_shares(scene: Scene) -> Array:
    """Views × vehicles: the share of points, spread through its bulk, that the camera has in sight."""
    points, (_, cameras) = _points(scene).reshape(-1, 3), _cameras()
    owners = np.repeat(range(len(scene.labels)), _POINTS_PER_VEHICLE)
    seen = (abs(_project(points)) < 1).all(axis=2)
    for part in (part for part in scene.parts if part.bulky):
        inward = np.linalg.inv(part.matrix).astype(np.float32)
        starts, ends = (
            inward @ (places - np.array(part.centre, np.float32)).T for places in (points, cameras)
        )
        crosses = _crosses_ball if part.shape == "blob" else _crosses_cube
        seen &= ~crosses(starts[:, None], ends[:, :, None] - starts[:, None]) | (owners == part.owner)
    return np.asarray(seen.reshape(len(GRID), len(scene.labels), -1).mean(axis=2), np.float32)


def places_in_view(scene: Scene) -> Array:
    """Views × vehicles × 2: where its middle is in the picture, across and down, from -1 to 1."""
    return _project(_points(scene).mean(axis=1))


def _points(scene: Scene) -> Array:
    bulk = [part for part in scene.parts if part.bulky]
    return np.array([_spread([part for part in bulk if part.owner == n]) for n in range(len(scene.labels))])


def _project(points: Array) -> Array:
    axes, cameras = _cameras()
    right, up, ahead = np.einsum("vij,vpj->ivp", axes, points - cameras[:, None])
    half_width = ahead * np.tan(np.radians(FIELD_OF_VIEW_DEG / 2))
    return np.stack([right / half_width, -up / half_width], axis=-1, dtype=np.float32)


@cache
def _cameras() -> tuple[Array, Array]:
    axes = np.array([camera_axes(view) for view in GRID], np.float32)
    return axes, -axes[:, 2] * np.array([[view.distance_m] for view in GRID], np.float32)


def _spread(parts: list[Part]) -> Array:
    """Evenly, by Roberts's low-discrepancy sequence."""
    numbers = np.arange(_POINTS_PER_VEHICLE) + 0.5
    inside = 2 * (numbers[:, None] / _PLASTIC_NUMBER ** np.arange(1, 4) % 1) - 1
    volumes = np.cumsum([np.prod(part.size) for part in parts])
    chosen = np.searchsorted(volumes / volumes[-1], numbers / _POINTS_PER_VEHICLE)
    matrices, centres = np.array([part.matrix for part in parts]), np.array([part.centre for part in parts])
    return np.asarray(centres[chosen] + np.einsum("pij,pj->pi", matrices[chosen], inside), np.float32)


def _crosses_ball(starts: Array, lines: Array) -> NDArray[np.bool_]:
    nearest = np.clip(-(starts * lines).sum(axis=0) / (lines * lines).sum(axis=0), 0, 1)
    return np.asarray(((starts + nearest * lines) ** 2).sum(axis=0) < 1)


def _crosses_cube(starts: Array, lines: Array) -> NDArray[np.bool_]:
    with np.errstate(divide="ignore", invalid="ignore"):
        middle, half = -starts / lines, 1 / abs(lines)
        enters, leaves = (middle - half).max(axis=0), (middle + half).min(axis=0)
    return np.asarray(np.maximum(enters, 0) < np.minimum(leaves, 1))
