"""The ensemble's random numbers. They come from a fixed table, so that a replay is exact."""

import numpy as np

from rc_async.geometry.arena import Floats

MEMBERS = 128
_ROWS, _MOST_AT_ONCE = 1009, 32


def _table() -> Floats:
    table = np.random.default_rng(0).standard_normal((_ROWS + _MOST_AT_ONCE, MEMBERS))
    table -= table.mean(axis=1, keepdims=True)
    # The first rows make the prior, whose parameters must not be correlated by chance.
    table[:_MOST_AT_ONCE] = np.linalg.qr(table[:_MOST_AT_ONCE].T)[0].T
    return np.asarray(table / table.std(axis=1, keepdims=True))


_TABLE = _table()
_WEIGHTS = np.full(MEMBERS, 1 / MEMBERS)


def normals(index: int, rows: int) -> Floats:
    """Rows of one standard normal number for each member. Each row's mean is 0 and its variance 1."""
    first = index % _ROWS
    return _TABLE[first : first + rows]


def mean(members: Floats) -> Floats:
    """Over the last axis. Several times quicker than numpy's own, on arrays this small."""
    return members @ _WEIGHTS  # type: ignore[no-any-return]


def variance(members: Floats) -> Floats:
    deviations = members - mean(members)[..., None]
    return mean(deviations * deviations)


class Noise:
    """Gives new rows at each call."""

    def __init__(self, index: int = 0) -> None:
        self.index = index

    def __call__(self, rows: int) -> Floats:
        self.index += rows
        return normals(self.index - rows, rows)
