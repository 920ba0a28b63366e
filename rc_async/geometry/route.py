"""The way to a target around keep-out zones, keeping well clear wherever there is room."""

import heapq
import math

import numpy as np
from numpy.typing import NDArray

from rc_async.geometry.arena import Arena, Floats
from rc_async.geometry.plane import Point

_COMFORT_TAGS = 1.2
_NARROWEST_TAGS = 0.29
"""No route passes nearer than this to an edge or a zone, except at its two ends."""

_CELLS = 5000
_LINE_SHARES = np.linspace(0, 1, 40)
_NEIGHBOURS = [(dx, dy, math.hypot(dx, dy)) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
_AIMS_TRIED = 16
_SHORTCUT_SLACK = 1.03


def _cost_per_length(clearance: Floats, arena: Arena) -> Floats:
    return np.asarray(1 + 4 * np.maximum(1 - clearance / (_COMFORT_TAGS * arena.tag_side), 0) ** 2)


class _CostMap:
    """Dijkstra's search over a grid, outwards from the target."""

    def __init__(self, arena: Arena, target: Point) -> None:
        left, top, right, bottom = arena.bounds
        self.cell = cell = math.sqrt((right - left) * (bottom - top) / _CELLS)
        # The outermost cells lie outside the field, so that no neighbour is off the grid.
        grid_x, grid_y = np.meshgrid(
            np.arange(left - cell / 2, right + cell, cell), np.arange(top - cell / 2, bottom + cell, cell)
        )
        self.shape = grid_x.shape
        self.x, self.y = grid_x.ravel(), grid_y.ravel()
        self.clearance = np.concatenate([arena.clearance(*row) for row in zip(grid_x, grid_y, strict=True)])
        self._arena = arena
        self._open = self.clearance >= max(_NARROWEST_TAGS * arena.tag_side, 0.71 * cell)
        self.to_go = [math.inf] * len(self.x)
        self.next = [-1] * len(self.x)
        self._search(self.cells_in_reach(target))

    def cells_in_reach(self, point: Point) -> list[tuple[float, int]]:
        """The nearest open cells to which a straight line from the point gets no tighter than it starts."""
        tag_side = self._arena.tag_side
        distances = np.where(self._open, np.hypot(self.x - point[0], self.y - point[1]), np.inf)
        nearest = np.argpartition(distances, 6)[:6]
        nearest = nearest[distances[nearest] < 2 * _COMFORT_TAGS * tag_side + self.cell]
        lines = _lines(point, self.x[nearest], self.y[nearest], _LINE_SHARES[::8])
        clearances = self._arena.clearance(lines[0].ravel(), lines[1].ravel()).reshape(lines[0].shape)
        clear = clearances.min(axis=1) >= np.minimum(
            clearances[:, 0] - tag_side / 40, _NARROWEST_TAGS * tag_side / 2
        )
        return [(float(distances[cell]), int(cell)) for cell in nearest[clear]]

    def cell_at(self, x: Floats, y: Floats) -> NDArray[np.int64]:
        columns = np.rint((x - self.x[0]) / self.cell).astype(int)
        rows = np.rint((y - self.y[0]) / self.cell).astype(int)
        return np.asarray(np.clip(rows * self.shape[1] + columns, 0, len(self.x) - 1))

    def _search(self, frontier: list[tuple[float, int]]) -> None:
        costs = np.where(
            self._open, _cost_per_length(self.clearance, self._arena) * self.cell, np.inf
        ).tolist()
        moves = [(dy * self.shape[1] + dx, length) for dx, dy, length in _NEIGHBOURS]
        to_go = self.to_go
        for distance, cell in frontier:
            to_go[cell] = distance
        heapq.heapify(frontier)
        while frontier:
            so_far, cell = heapq.heappop(frontier)
            if so_far > to_go[cell]:
                continue
            for offset, length in moves:
                neighbour = cell + offset
                if (total := so_far + length * costs[neighbour]) < to_go[neighbour]:
                    to_go[neighbour], self.next[neighbour] = total, cell
                    heapq.heappush(frontier, (total, neighbour))


class Route:
    def __init__(self, arena: Arena, target: Point) -> None:
        self.arena = arena
        self.target = target
        self._costs: _CostMap | None = None
        self._aimed: tuple[Point, Point | None] | None = None

    @property
    def _map(self) -> _CostMap:
        self._costs = self._costs or _CostMap(self.arena, self.target)
        return self._costs

    def to_go(self, start: Point) -> float:
        """Roughly how far it still is, a tight place counting for more."""
        direct = math.dist(start, self.target)
        if self._costs is None or (direct < _COMFORT_TAGS * self.arena.tag_side and self.is_plain(start)):
            return direct
        return self._costs.to_go[int(self._costs.cell_at(np.array(start[0]), np.array(start[1])))]

    def aim(self, start: Point) -> Point | None:
        """The furthest point of the route that is worth heading straight for, if there is a route."""
        if not self._aimed or math.dist(start, self._aimed[0]) > self.arena.tag_side / 4:
            self._aimed = start, self._find_aim(start)
        return self._aimed[1]

    def _find_aim(self, start: Point) -> Point | None:
        if self.is_plain(start):
            return self.target
        if not (cells := self._cells(start)):
            return None
        costs = self._map
        tried = [cells[index] for index in np.geomspace(1, len(cells), _AIMS_TRIED).astype(int) - 1]
        x, y = np.append(costs.x[tried], self.target[0]), np.append(costs.y[tried], self.target[1])
        clearances = costs.clearance[costs.cell_at(*_lines(start, x, y, _LINE_SHARES))]
        straight = np.hypot(x - start[0], y - start[1]) * _cost_per_length(clearances, self.arena).mean(
            axis=1
        )
        winding = straight[0] + costs.to_go[cells[0]] - np.array([*(costs.to_go[c] for c in tried), 0.0])
        ends = np.minimum(clearances[:, 0], clearances[:, -1])
        clear = clearances.min(axis=1) >= np.minimum(
            ends - costs.cell / 2, 1.35 * _NARROWEST_TAGS * self.arena.tag_side
        )
        (good,) = np.nonzero(clear & (straight <= _SHORTCUT_SLACK * winding + costs.cell))
        best = good[-1] if len(good) else 0
        return self.target if best == len(tried) else (float(x[best]), float(y[best]))

    def path(self, start: Point) -> list[Point]:
        """The whole way from here, or nothing if there is none."""
        if self.is_plain(start):
            return [start, self.target]
        points = [(float(self._map.x[cell]), float(self._map.y[cell])) for cell in self._cells(start)]
        return [start, *points[2::3], self.target] if points else []

    def is_plain(self, start: Point) -> bool:
        """Whether the straight line is as roomy as a way from here can be."""
        (x,), (y,) = _lines(start, np.array([self.target[0]]), np.array([self.target[1]]), _LINE_SHARES)
        clearance = self.arena.clearance(x, y)
        spacing = math.dist(start, self.target) / len(_LINE_SHARES)
        tag_side = self.arena.tag_side
        needed = min(clearance[0], clearance[-1], _COMFORT_TAGS * tag_side) - tag_side / 40
        return bool(clearance.min() >= needed and (clearance[1:] + clearance[:-1]).min() > spacing)

    def is_open(self, start: Point) -> bool:
        """Whether the straight line touches nothing."""
        (x,), (y,) = _lines(start, np.array([self.target[0]]), np.array([self.target[1]]), _LINE_SHARES)
        return bool(self.arena.clearance(x, y).min() > 0)

    def _cells(self, start: Point) -> list[int]:
        costs = self._map
        entries = [(distance + costs.to_go[cell], cell) for distance, cell in costs.cells_in_reach(start)]
        to_go, cell = min(entries, default=(math.inf, -1))
        cells = []
        while to_go < math.inf and cell >= 0:
            cells.append(cell)
            cell = costs.next[cell]
        return cells


def _lines(start: Point, x: Floats, y: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """One row of points for each end."""
    return start[0] + (x[:, None] - start[0]) * shares, start[1] + (y[:, None] - start[1]) * shares
