"""Routes of three targets under one named difficulty, with nothing configured but what the case is about.

One seed gives the same start, targets and vehicle in every case that does not change them.
"""

import math
import random
from dataclasses import dataclass
from typing import Literal

from hal.contracts.vision import SightingSource
from hal.robots.codec import Codec
from hal.vehicle.dialects import NUMBERED, Dialect
from rc_async.config.calibration import Calibration
from rc_async.config.run import Config, FieldConfig
from rc_async.geometry.plane import Point
from sims.chassis import Chassis, random_step_chassis
from sims.physics.chassis import Layout, PhysicalChassis, random_physical_chassis
from sims.pose import Pose
from sims.timing import STEADY, Timing
from sims.view import View
from sims.world import World

Kind = Literal["step", "timed"]

KINDS: tuple[Kind, ...] = ("step", "timed")
TOLERANCE_PX = {"step": 20.0, "timed": 3.0}
_MARGIN_PX = 70.0
"""Starts and targets keep this far from the picture's edge."""
_SHORTEST_LEG_PX = 100.0
_LARGE_BOUNDARY = ((-300.0, -300.0), (940.0, -300.0), (940.0, 780.0), (-300.0, 780.0))
_BOX_NOISE = {"noise_px": 3.0, "noise_correlation": 0.9}
_SAVED_STEP_PX, _REAL_STEP_PX = 30.0, 100.0


@dataclass(frozen=True)
class Case:
    kinds: tuple[Kind, ...] = KINDS
    timing: Timing = STEADY
    layout: Layout = "caster"
    coasts: bool = False
    stiff: bool = False
    saved_slower: bool = False
    corner_px: float | None = None
    """It starts this far from both edges at the top left, facing the corner."""
    on_target: bool = False
    box_noise: bool = False
    link_drops: bool = False
    large_boundary: bool = False
    delay_s: float | None = None
    """Takes the place of the delays asked for."""
    width: int = 640


CASES = {
    "steady": Case(),
    "bursts": Case(timing=Timing("bursts")),
    "steps-queued": Case(timing=Timing("steps")),
    "steps-dropping": Case(timing=Timing("steps", drops_frames=True)),
    "steps-stamped": Case(timing=Timing("steps", drops_frames=True, stamped=True)),
    "wander-queued": Case(timing=Timing("wander")),
    "wander-dropping": Case(timing=Timing("wander", drops_frames=True)),
    "stalls-queued": Case(timing=Timing("stalls")),
    "stalls-dropping": Case(timing=Timing("stalls", drops_frames=True)),
    "coasting": Case(("timed",), coasts=True),
    "skid": Case(("timed",), layout="skid"),
    "skid-coasting": Case(("timed",), layout="skid", coasts=True),
    "stiff": Case(("timed",), stiff=True),
    "saved-slower": Case(saved_slower=True),
    "corner-50": Case(corner_px=50),
    "corner-40": Case(corner_px=40),
    "on-target": Case(on_target=True),
    "box-noise": Case(box_noise=True),
    "link-drops": Case(link_drops=True),
    "large-boundary": Case(large_boundary=True),
    "delay-4s": Case(delay_s=4.0),
    "size-320": Case(width=320),
    "size-1920": Case(width=1920),
}
POOLS = {
    "steps": ("steps-queued", "steps-dropping"),
    "wander": ("wander-queued", "wander-dropping"),
    "stalls": ("stalls-queued", "stalls-dropping"),
    "corner": ("corner-50", "corner-40"),
}


def case_of(name: str, seed: int) -> str:
    """A pool's cases take turns by pairs of seeds, so that each is run with and without headings."""
    return POOLS[name][seed // 2 % 2] if name in POOLS else name


@dataclass(frozen=True)
class Route:
    case: Case
    world: World
    config: Config
    source: SightingSource
    dialect: Dialect | Codec = NUMBERED


def build_route(name: str, kind: Kind, delay_s: float, seed: int) -> Route:
    """Odd seeds have headings in their sightings, unless the detector gives boxes."""
    case, rng = CASES[name], random.Random(f"route {seed}")
    view, places = View.of_width(case.width), _places(rng)
    start = Pose(*places[0], rng.uniform(-math.pi, math.pi))
    if case.corner_px:
        start = Pose(case.corner_px, case.corner_px, math.radians(-135))
    chassis = _chassis(case, kind, random.Random(f"chassis {seed}"))
    world = World(
        chassis,
        start,
        seed,
        view,
        case.delay_s or delay_s,
        memory_s=math.inf,
        timing=case.timing,
        **(_BOX_NOISE if case.box_noise else {}),
    )
    targets = places[:3] if case.on_target else places[1:]
    settings: dict[str, object] = {"targets": [view.show(Pose(*target, 0))[:2] for target in targets]}
    if view.scale != 1:
        settings["tolerance_px"] = TOLERANCE_PX[kind] * view.scale
    if case.large_boundary:
        settings["field"] = FieldConfig(boundary=_LARGE_BOUNDARY)
    if case.saved_slower:
        settings["calibration"] = Calibration(
            delay_ms=1000 * world.delay_s,
            step_px=_SAVED_STEP_PX,
            turn_deg=30,
            frame_size=view.size,
            power_percent=60 if kind == "timed" else None,
        )
    source = world.sightings(with_heading=seed % 2 == 1 and not case.box_noise)
    return Route(case, world, Config.model_validate(settings), source)


def _chassis(case: Case, kind: Kind, rng: random.Random) -> Chassis | PhysicalChassis:
    """At 60 % a timed one makes about 100 px in a second, as a step does where a slower vehicle was saved."""
    if kind == "timed":
        return random_physical_chassis(rng, case.layout, coasts=case.coasts, stiff=case.stiff)
    return random_step_chassis(rng, _REAL_STEP_PX if case.saved_slower else None)


def _places(rng: random.Random) -> list[Point]:
    places: list[Point] = []
    while len(places) < 4:
        place = rng.uniform(_MARGIN_PX, 639 - _MARGIN_PX), rng.uniform(_MARGIN_PX, 479 - _MARGIN_PX)
        if not places or math.dist(place, places[-1]) >= _SHORTEST_LEG_PX:
            places.append(place)
    return places
