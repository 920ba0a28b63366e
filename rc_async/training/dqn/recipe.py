"""Everything that decides how a training run goes."""

from dataclasses import dataclass, replace
from typing import Literal

from rc_async.policy.encoding import EncodingName
from sims.envs.courses import ANY_TARGET, OPEN_FLOOR, ROUND_TRIP, Course

PresetName = Literal["default", "thesis"]


@dataclass(frozen=True)
class Task:
    """One course of the mixture that is trained on."""

    course: Course
    vehicles: int
    exit_cost_steps: float = 0.0
    margin_steps: float = 0.0
    """Ending a step this near to a wall begins to count as an exit. The thesis's rewards use neither."""


@dataclass(frozen=True)
class Trial:
    """One course of the second-stage evaluation. Checkpoints rank by steps a trip, failures added."""

    name: str
    course: Course
    trips: int
    failure_cost_steps: float


@dataclass(frozen=True, kw_only=True)
class Recipe:
    inputs: EncodingName
    objective: Literal["wasted_steps", "thesis"]
    tasks: tuple[Task, ...]
    trials: tuple[Trial, ...]
    steps: int
    seed: int = 0
    cells: int = 128
    learning_rate: float
    anneal: bool
    """Whether the learning rate falls to zero along the run."""
    adam_beta2: float
    discount: float
    batch_size: int
    steps_per_update: int
    memory: int
    target_rate: float
    """The part of the way that the target network moves to the trained one at each update."""
    least_epsilon: float
    epsilon_decay: float
    """For each episode, from 1, once the random episodes are over."""
    random_episodes: int
    restart_chance: float
    """For each step, so that good driving does not hide the rest of the field."""

    def epsilon(self, episodes: int) -> float:
        return max(self.least_epsilon, self.epsilon_decay ** max(0, episodes - self.random_episodes))


_NOISY_VEHICLE = replace(
    ANY_TARGET,
    start=(20, 20, 620, 460),
    step_px=(46, 58),
    turn_deg=(27, 33),
    drift_sd_deg=4,  # Stands for the error of an estimated heading.
    arrival_steps=(0.35, 0.58),  # An uncertain radius teaches it to aim at the middle.
)
_ANY_VEHICLE = replace(_NOISY_VEHICLE, step_px=(25, 75), turn_deg=(22, 60), step_sd=0.1, turn_sd=0.1)
_WIDE_TURNS = replace(OPEN_FLOOR, turn_deg=(13, 22))
_ROUND_TRIP_TRIAL = Trial("round trip", ROUND_TRIP, trips=30_000, failure_cost_steps=15_000)

DEFAULT = Recipe(
    inputs="vehicle",
    objective="wasted_steps",
    tasks=(
        Task(replace(ROUND_TRIP, start=(0, 0, 640, 480)), 640, exit_cost_steps=130, margin_steps=0.17),
        Task(_NOISY_VEHICLE, 704, exit_cost_steps=150, margin_steps=0.35),
        Task(_ANY_VEHICLE, 192, exit_cost_steps=150, margin_steps=0.35),
        Task(replace(OPEN_FLOOR, turn_deg=(22, 65)), 256),
        Task(_WIDE_TURNS, 256),
    ),
    trials=(
        _ROUND_TRIP_TRIAL,
        Trial("real vehicle", ANY_TARGET, trips=10_000, failure_cost_steps=150),
        Trial("open floor", OPEN_FLOOR, trips=3_000, failure_cost_steps=150),
        Trial("wide turns", _WIDE_TURNS, trips=1_500, failure_cost_steps=150),
    ),
    steps=9_000_000,
    learning_rate=0.004,
    anneal=True,
    adam_beta2=0.99,
    discount=0.99,
    batch_size=256,
    steps_per_update=146,
    memory=131_072,
    target_rate=0.05,
    least_epsilon=0.05,
    epsilon_decay=0.999,
    random_episodes=0,
    restart_chance=0.005,
)

THESIS = Recipe(
    inputs="thesis",
    objective="thesis",
    tasks=(Task(ROUND_TRIP, 64),),
    trials=(_ROUND_TRIP_TRIAL,),
    steps=2_000_000,
    learning_rate=0.0005,
    anneal=False,
    adam_beta2=0.999,
    discount=0.98,
    batch_size=128,
    steps_per_update=4,
    memory=100_000,
    target_rate=0.005,
    least_epsilon=0.1,
    epsilon_decay=0.99995,
    random_episodes=8_000,
    restart_chance=0.0,
)
"""Table 3, with the best cells and learning rate of Table 4."""

PRESETS: dict[PresetName, Recipe] = {"default": DEFAULT, "thesis": THESIS}


def table_2(recipe: Recipe) -> list[Recipe]:
    rates = (0.0005, 0.001, 0.005, 0.01)
    return [replace(recipe, cells=cells, learning_rate=rate) for cells in (16, 32, 64, 128) for rate in rates]
