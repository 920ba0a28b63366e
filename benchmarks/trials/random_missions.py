"""Missions over random vehicles, delays, starts and keep-out zones, judged by the simulator's truth."""

import math
import random
from dataclasses import dataclass

import cv2
import numpy as np

from rc_async.config.run import Config, FieldConfig
from rc_async.experiments.mission import Outcome
from rc_async.geometry.arena import Arena, Floats
from rc_async.geometry.floor import Floor
from rc_async.geometry.plane import Point
from rc_async.loop.field import make_arena
from sims.chassis import random_step_chassis, random_tt_chassis
from sims.pose import Pose
from sims.world import World

REACHABLE_CLEARANCE_PX = 20.0
_SIZE = (640, 480)
_TIMED_START_ROOM_PX = 70.0
_BODY_RADIUS_PX = 38.0
_CELL_PX = 4


@dataclass(frozen=True)
class RandomMission:
    world: World
    config: Config
    arena: Arena

    @property
    def is_reachable(self) -> bool:
        """Whether a path to the target clears every edge and zone by 20 px."""
        x, y = np.meshgrid(np.arange(0.0, _SIZE[0], _CELL_PX), np.arange(0.0, _SIZE[1], _CELL_PX))
        is_clear = (
            self.arena.clearance(x.ravel(), y.ravel()).reshape(x.shape)
            >= REACHABLE_CLEARANCE_PX - _CELL_PX / 2
        )
        regions = cv2.connectedComponents(is_clear.astype(np.uint8))[1]
        start, target = (
            regions[round(y / _CELL_PX), round(x / _CELL_PX)]
            for x, y in (self.world.start[:2], self.config.targets[0])
        )
        return (
            bool(start == target != 0)
            and self.arena.clearance_at(self.config.targets[0]) >= REACHABLE_CLEARANCE_PX
        )

    def least_clearance(self, outcome: Outcome) -> float:
        """Negative if the vehicle left the field or its body entered a zone."""
        return float(self._clearances(outcome).min())

    def breached_at(self, outcome: Outcome) -> float:
        """When it first did so, if ever."""
        (breaches,) = np.nonzero(self._clearances(outcome) < 0)
        return outcome.path[breaches[0]][0] if len(breaches) else math.inf

    def _clearances(self, outcome: Outcome) -> Floats:
        x, y, _ = np.array([pose for _, pose in outcome.path]).T
        return self.arena.clearance(x, y)

    def final_distance(self, outcome: Outcome) -> float:
        return math.dist(outcome.path[-1][1][:2], self.config.targets[0])


def random_mission(seed: int, *, timed: bool = False, most_zones: int = 4) -> RandomMission:
    """The start is two steps from every edge and zone, and the target anywhere that is allowed."""
    rng = random.Random(seed)
    chassis = random_tt_chassis(rng) if timed else random_step_chassis(rng)
    start_room = _TIMED_START_ROOM_PX if timed else 2 * chassis.step_px
    start = _point_with_room(rng, _arena(_field()), start_room)
    zones = [_random_zone(rng) for _ in range(rng.randint(0, most_zones))]
    field = _field(
        keep_out=tuple(
            zone for zone in zones if _arena(_field(keep_out=(zone,))).clearance_at(start) >= start_room
        )
    )
    arena = _arena(field)
    slowest_link_s = rng.uniform(0.03, 0.3)
    world = World(
        chassis,
        Pose(*start, rng.uniform(-math.pi, math.pi)),
        seed,
        delay_s=rng.uniform(0, 3),
        link_latency_s=(max(0.03, slowest_link_s * rng.random()), slowest_link_s) if timed else (0.01, 0.05),
        memory_s=math.inf,
    )
    return RandomMission(world, Config(field=field, targets=(_point_with_room(rng, arena, 10.0),)), arena)


def _field(keep_out: tuple[tuple[Point, ...], ...] = ()) -> FieldConfig:
    return FieldConfig(keep_out=keep_out, body_radius_px=_BODY_RADIUS_PX)


def _arena(field: FieldConfig) -> Arena:
    return make_arena(field, Floor(), _SIZE, None)


def _point_with_room(rng: random.Random, arena: Arena, room: float) -> Point:
    while arena.clearance_at(point := (rng.uniform(0, _SIZE[0]), rng.uniform(0, _SIZE[1]))) < room:
        pass
    return point


def _random_zone(rng: random.Random) -> tuple[Point, ...]:
    """A box or a thin wall at any angle, or a ragged polygon."""
    x, y, turned = rng.uniform(0, _SIZE[0]), rng.uniform(0, _SIZE[1]), rng.uniform(0, math.tau)
    if rng.random() < 0.6:
        corners = cv2.boxPoints(((x, y), (rng.uniform(20, 260), rng.uniform(4, 80)), math.degrees(turned)))
        return tuple(map(tuple, corners.tolist()))
    count = rng.randint(3, 7)
    spokes = [(rng.uniform(15, 80), turned + math.tau * index / count) for index in range(count)]
    return tuple((x + reach * math.cos(angle), y + reach * math.sin(angle)) for reach, angle in spokes)
