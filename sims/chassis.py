"""What kind of vehicle is simulated."""

import math
import random
from dataclasses import dataclass, replace

CUT_OFF_SIGMAS = 3.0


@dataclass(frozen=True)
class Wheels:
    """How a timed vehicle answers `M`. Pairs are left, right."""

    top_speed_px_s: float = 80.0
    top_spin_deg_s: float = 300.0
    dead_band_percent: tuple[float, float] = (0.0, 0.0)
    gains: tuple[float, float] = (1.0, 1.0)
    spread: float = 0.03
    """Each wheel's relative error, drawn anew for every command."""


@dataclass(frozen=True)
class Chassis:
    """By default the thesis's vehicle (eqns 5-1 to 5-3)."""

    step_px: float = 51.9
    step_sd_px: float = math.sqrt(109.1)
    turn_deg: float = 29.8
    turn_sd_deg: float = math.sqrt(17.3)
    pull_deg: float = 0.0
    """How far one forward step veers to the right."""
    tag_offset_px: tuple[float, float] = (0.0, 0.0)
    """Ahead of and to the right of the middle of the axle."""
    tag_angle_deg: float = 0.0
    swapped_motors: bool = False
    lag_s: float = 0.0
    """Time constant of a powered wheel."""
    coast_s: float = 0.0
    """Time constant of an unpowered one."""
    slip: float = 0.0
    """Relative, slowly wandering loss of grip."""
    wheels: Wheels | None = None
    """Makes it a timed vehicle."""

    @property
    def timed(self) -> bool:
        return self.wheels is not None


PRESETS = {
    "thesis": Chassis(),
    "timed": Chassis(wheels=Wheels(), lag_s=0.03, coast_s=0.03),
    "tt": Chassis(
        wheels=Wheels(180.0, 480.0, (36.0, 39.0), (1.04, 0.96)), lag_s=0.06, coast_s=10 / 180, slip=0.02
    ),
}


def bounded_gauss(rng: random.Random) -> float:
    while abs(value := rng.gauss(0, 1)) > CUT_OFF_SIGMAS:
        pass
    return value


def random_step_chassis(rng: random.Random, step_px: float | None = None) -> Chassis:
    """Any step vehicle that the product claims to drive, as noisy for its size as the thesis's."""
    thesis = Chassis()
    drawn_px, turn_deg, lag_s = rng.uniform(25, 100), rng.uniform(15, 60), rng.uniform(0, 0.08)
    step_px = step_px or drawn_px
    return Chassis(
        step_px=step_px,
        step_sd_px=thesis.step_sd_px * step_px / thesis.step_px,
        turn_deg=turn_deg,
        turn_sd_deg=thesis.turn_sd_deg * turn_deg / thesis.turn_deg,
        pull_deg=rng.uniform(-6, 6),
        tag_offset_px=(rng.uniform(-12, 12), rng.uniform(-6, 6)),
        tag_angle_deg=rng.uniform(-180, 180),
        swapped_motors=rng.random() < 0.5,
        lag_s=lag_s,
        coast_s=lag_s * rng.uniform(0.7, 1.3),
        slip=rng.uniform(0, 0.04),
    )


def random_tt_chassis(rng: random.Random) -> Chassis:
    """The common hobby chassis with TT motors."""
    top_speed, dead_band, imbalance = rng.uniform(100, 260), rng.uniform(32, 43), rng.uniform(-0.08, 0.08)
    wheels = Wheels(
        top_speed_px_s=top_speed,
        top_spin_deg_s=rng.uniform(250, 600),
        dead_band_percent=(dead_band + rng.uniform(-2, 2), dead_band + rng.uniform(-2, 2)),
        gains=(1 + imbalance, 1 - imbalance),
    )
    return replace(
        random_step_chassis(rng),
        wheels=wheels,
        lag_s=rng.uniform(0.03, 0.12),
        coast_s=rng.uniform(5, 15) / top_speed,
    )
