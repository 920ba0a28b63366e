"""Chapter 5's places and set-ups, and the cells that an experiment is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from rc_async.config.choices import AgentName, SimTiming, SimVehicle
from rc_async.geometry.plane import Point

SP0, SP1 = (60.0, 240.0), (70.0, 400.0)
TARGETS: dict[str, Point] = {
    "P1": (480.0, 100.0),
    "P2": (80.0, 100.0),
    "P3": (580.0, 240.0),
    "P4": (480.0, 380.0),
}

AgentVariant = Literal[AgentName, "predictive-first", "predictive-aimed"]
"""`predictive` has an earlier run's calibration, `-aimed` its heading too, and `-first` knows nothing."""
SetupName = Literal[
    "overhead", "figure-16", "half-lost", "tilted", "filmed", "filmed-tilted", "filmed-tilted-calibrated"
]


@dataclass(frozen=True)
class Setup:
    description: str
    delay_ms: int | None = None
    """None for each of the experiment's delays."""
    start: Point = SP1
    targets: tuple[str, ...] = ("P1", "P2", "P3")
    lost_fraction: float = 0.02
    tilt_deg: float = 0.0
    is_filmed: bool = False
    """Through rendered frames and the detector. Its places and lengths are the floor's, not the picture's."""
    has_floor: bool = False


SETUPS: dict[str, Setup] = {
    "overhead": Setup("From SP1, under a camera straight overhead"),
    "figure-16": Setup("Figure 16: from SP0, where the thesis trained", 250, SP0, ("P1", "P3", "P4")),
    "half-lost": Setup("Half of the sightings are lost", 500, lost_fraction=0.5),
    "tilted": Setup("The camera is tilted by 45° and not calibrated, as in the thesis", 250, tilt_deg=45),
    "filmed": Setup("Rendered frames from overhead", is_filmed=True),
    "filmed-tilted": Setup("Rendered frames at 45°, measured on the floor", tilt_deg=45, is_filmed=True),
    "filmed-tilted-calibrated": Setup(
        "Rendered frames at 45°, calibrated from the sheet, measured on the floor",
        tilt_deg=45,
        is_filmed=True,
        has_floor=True,
    ),
}
FROM_SP1, FROM_ELSEWHERE = "recorded", "recorded-elsewhere"
"""The set-ups of recorded trips."""
PATH, WITH_ESTIMATOR = "path", " + "
"""The name of a path's target, and what joins a user's estimator to an agent's name."""


@dataclass(frozen=True)
class Rig:
    """What all of an experiment's runs share."""

    vehicle: SimVehicle = "thesis"
    timing: SimTiming = "steady"
    drops_frames: bool = False
    path: Path | None = None
    """It takes the place of the set-up's targets."""

    def targets(self, setup: Setup) -> tuple[str, ...]:
        return (PATH,) if self.path else setup.targets


THESIS_RIG = Rig()


class Condition(NamedTuple):
    """With a target, it makes a cell."""

    setup: str
    agent: str
    """An `AgentVariant` or a user's FILE.py:NAME, and then any estimator of the user's."""
    delay_ms: int


def conditions(setups: Sequence[str], agents: Sequence[str], delays_ms: Sequence[int]) -> list[Condition]:
    crossed = (
        Condition(setup, agent, SETUPS[setup].delay_ms or delay_ms)
        for setup in setups
        for agent in agents
        for delay_ms in sorted(delays_ms)
    )
    return list(dict.fromkeys(crossed))
