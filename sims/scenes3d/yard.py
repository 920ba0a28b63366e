"""A parking yard from a seed: two rows of bays, with roofs, trees and buildings in the way."""

from itertools import product

import numpy as np

from sims.scenes3d.parts import SCENERY, Part, Scene, shaded
from sims.scenes3d.scenery import make_building, make_clutter, make_roof, make_tree
from sims.scenes3d.vehicles import CLASS_NAMES, CLASS_SHARES, make_vehicle

MOST_VEHICLES = 9

_GROUNDS = ((0.36, 0.48, 0.24), (0.55, 0.5, 0.36), (0.45, 0.38, 0.28), (0.5, 0.5, 0.48))
_PAVINGS = ((0.25, 0.25, 0.27), (0.42, 0.42, 0.42), (0.62, 0.6, 0.56))
_BAYS_IN_A_ROW = 5
_BAY_LENGTH = 7.0


def make_yard(rng: np.random.Generator) -> Scene:
    """The vehicles' average heading lies along x, which is the paper's yaw 0."""
    row_x, bay_width = rng.uniform(4.3, 5.8), rng.uniform(3.3, 3.9)
    slots = (np.arange(_BAYS_IN_A_ROW) - (_BAYS_IN_A_ROW - 1) / 2) * bay_width
    bays = np.array(list(product((-row_x, row_x), slots)))
    taken = bays[rng.permutation(len(bays))[: rng.integers(5, MOST_VEHICLES + 1)]]
    labels = rng.choice(len(CLASS_NAMES), len(taken), p=CLASS_SHARES).tolist()
    half_size = (row_x + _BAY_LENGTH / 2 + 0.8, _BAYS_IN_A_ROW * bay_width / 2 + 0.5)

    parts: list[Part] = []
    for number, ((x, y), label) in enumerate(zip(taken, labels, strict=True)):
        heading = rng.integers(2) * np.pi + rng.uniform(-0.13, 0.13)
        place = x + rng.uniform(-0.5, 0.5), y + rng.uniform(-0.15, 0.15)
        parts += _placed(make_vehicle(label, rng), *place, heading, number)
    parts += _bay_lines(row_x, bay_width) if rng.random() < 0.7 else []
    parts += _overhead(rng, taken, bay_width)
    parts += _sides(rng, half_size)
    parts += _surroundings(rng)

    sun_yaw, sun_slant = rng.uniform(0, 2 * np.pi), rng.uniform(0.2, 0.9)
    return Scene(
        tuple(parts),
        tuple(labels),
        ground_colour=shaded(rng, _GROUNDS, 0.02),
        paving=Part(
            "box", (0, 0, 0), (2 * half_size[0], 2 * half_size[1], 0.02), shaded(rng, _PAVINGS, 0.01)
        ),
        sunlight=(sun_slant * np.cos(sun_yaw), sun_slant * np.sin(sun_yaw), -1.0),
        sun_strength=rng.uniform(0.35, 0.7),
    )


def _placed(parts: list[Part], x: float, y: float, heading: float, owner: int = SCENERY) -> list[Part]:
    return [part.placed(x, y, heading, owner) for part in parts]


def _bay_lines(row_x: float, bay_width: float) -> list[Part]:
    edges = (np.arange(_BAYS_IN_A_ROW + 1) - _BAYS_IN_A_ROW / 2) * bay_width
    return [
        Part("box", (x, y, 0.02), (_BAY_LENGTH, 0.14, 0.02), (0.85, 0.85, 0.8), bulky=False)
        for x, y in product((-row_x, row_x), edges.tolist())
    ]


def _overhead(rng: np.random.Generator, taken: np.ndarray, bay_width: float) -> list[Part]:
    """Roofs and crowns above occupied bays, so that straight down is seldom the answer."""
    parts = []
    for x, y in taken[rng.permutation(len(taken))[: rng.choice(4, p=(0.1, 0.35, 0.35, 0.2))]]:
        if rng.random() < 0.5:
            bays = int(rng.integers(1, 3))
            roof = make_roof(rng, rng.uniform(4.5, _BAY_LENGTH), bays * bay_width)
            parts += _placed(roof, x + rng.uniform(-1, 1), y - np.sign(y) * (bays - 1) * bay_width / 2, 0)
        else:
            tree = make_tree(rng, rng.uniform(2.2, 3.4), rng.uniform(3.2, 4.5))
            parts += _placed(tree, x + rng.uniform(-3, 3), y + rng.choice((-0.5, 0.5)) * bay_width, 0)
    return parts


def _sides(rng: np.random.Generator, half_size: tuple[float, float]) -> list[Part]:
    """Each side of the yard is open, or has a row of trees or a building."""
    parts = []
    for side in range(4):
        reach, span = half_size[side % 2], half_size[1 - side % 2]
        kind = rng.choice(("open", "trees", "building"), p=(0.4, 0.35, 0.25))
        beside: list[Part] = []
        if kind == "trees":
            for y in np.linspace(-span, span, 5)[rng.permutation(5)[: rng.integers(2, 5)]]:
                tree = make_tree(rng, rng.uniform(2.2, 3.6), rng.uniform(2, 4))
                beside += _placed(tree, reach + rng.uniform(0.5, 3), y + rng.uniform(-1, 1), 0)
        elif kind == "building":
            depth, width = rng.uniform(5, 8), rng.uniform(7, 16)
            x, y = reach + depth / 2 + rng.uniform(0.5, 3), rng.uniform(-1, 1) * (span - width / 2)
            beside = _placed(make_building(rng, depth, width), x, y, 0)
        parts += _placed(beside, 0, 0, side * np.pi / 2)
    return parts


def _surroundings(rng: np.random.Generator) -> list[Part]:
    parts = []
    for number in range(12):
        tree = number < 4
        thing = make_tree(rng, rng.uniform(1.5, 3), 2) if tree else make_clutter(rng)
        away, bearing = rng.uniform(22 if tree else 17, 42), rng.uniform(0, 2 * np.pi)
        parts += _placed(thing, away * np.cos(bearing), away * np.sin(bearing), rng.uniform(0, np.pi))
    return parts
