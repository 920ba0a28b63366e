"""Hobby chassis with TT motors. The figures are plausible for such kits, and were not measured on one."""

import random
from dataclasses import dataclass
from typing import Literal

Layout = Literal["caster", "skid", "car"]

_BREAKAWAY = (1.2, 1.5)
_FRICTION = (0.14, 0.26)
_STIFF_START = (0.30, 0.38)


@dataclass(frozen=True)
class PhysicalChassis:
    """Pairs are left, right."""

    layout: Layout = "caster"
    """Two driven wheels and a swivel caster, four driven wheels, or front wheels that steer."""
    coasts: bool = False
    """The H-bridge lets the motors run free between pulses and after a stop. Otherwise it brakes them."""
    timed: bool = True
    """Its firmware knows `M`, or `D` for a car."""
    mass_kg: float = 0.5
    grip: float = 0.8
    free_rad_s: float = 21.0
    stall_n_m: float = 0.08
    gains: tuple[float, float] = (1.0, 1.0)
    rotor_kg_m2: float = 3.75e-4
    """As felt at the wheel."""
    friction: float = 0.21
    """Of a running motor, as a share of the stall torque."""
    breakaway: float = 1.3
    """A standing motor has this many times the friction."""
    lock_deg: float = 30.0
    """How far a car's front wheels steer."""
    step_percent: int = 50
    """The power of `F`, as in the example firmware's settings."""
    turn_percent: int = 80
    """The power of the turn in `L` and `R`, likewise."""
    tag_offset_px: tuple[float, float] = (0.0, 0.0)
    """Ahead of and to the right of the middle of the driven wheels."""
    tag_angle_deg: float = 0.0
    swapped_motors: bool = False


PHYSICAL_PRESETS = {
    "caster": PhysicalChassis(),
    "caster-coast": PhysicalChassis(coasts=True),
    "skid": PhysicalChassis("skid"),
    "skid-coast": PhysicalChassis("skid", coasts=True),
}


def random_physical_chassis(
    rng: random.Random, layout: Layout = "caster", *, coasts: bool = False, stiff: bool = False
) -> PhysicalChassis:
    """Stiff motors need 30 to 38 % duty to start."""
    friction, breakaway = rng.uniform(*_FRICTION), rng.uniform(*_BREAKAWAY)
    if stiff:
        start = rng.uniform(*_STIFF_START)
        breakaway = rng.uniform(max(_BREAKAWAY[0], start / _FRICTION[1]), _BREAKAWAY[1])
        friction = start / breakaway
    imbalance = rng.uniform(-0.06, 0.06)
    return PhysicalChassis(
        layout,
        coasts,
        mass_kg=rng.uniform(0.45, 0.55),
        grip=rng.uniform(0.6, 1.0),
        free_rad_s=rng.uniform(15, 24),
        gains=(1 + imbalance, 1 - imbalance),
        rotor_kg_m2=rng.uniform(1e-4, 4e-4),
        friction=friction,
        breakaway=breakaway,
        lock_deg=rng.uniform(25, 35),
        tag_offset_px=(rng.uniform(-12, 12), rng.uniform(-6, 6)),
        tag_angle_deg=rng.uniform(-180, 180),
        swapped_motors=rng.random() < 0.5,
    )
