"""First-run routes on robots with their own firmware, each simulated at the byte level on wheel physics."""

import math
import random
import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from benchmarks.trials.route_cases import Route, build_route
from benchmarks.trials.route_table import COLUMNS, format_figures, list_findings, summarise
from benchmarks.trials.run_log import Summary, run_all
from hal.robots.codec import Codec
from hal.robots.elegoo import Elegoo
from hal.robots.lego import Lego
from hal.robots.letters import Letters
from hal.robots.mbot import Mbot
from hal.robots.ros2 import Ros2
from hal.robots.toio import Toio
from sims.physics.chassis import Layout, random_physical_chassis
from sims.robots import lego, ros2, toio
from sims.robots.elegoo import SimulatedElegoo
from sims.robots.firmware import RobotFirmware, RobotLink, Wheels
from sims.robots.letters import SimulatedLetters
from sims.robots.mbot import SimulatedMbot

_RADIO_S, _WIFI_S = (0.01, 0.05), (0.003, 0.02)


@dataclass(frozen=True)
class Robot:
    codec: Callable[[], Codec]
    firmware: Callable[[Wheels], RobotFirmware]
    layout: Layout = "caster"
    regulated_rad_s: float | None = None
    """The top speed of regulated wheels, which are modelled as strong motors with little friction."""
    latency_s: tuple[float, float] = _RADIO_S


ROBOTS = {
    "mbot": Robot(Mbot, SimulatedMbot),
    "toio": Robot(Toio, toio.SimulatedToio, regulated_rad_s=toio.TOP_RAD_S),
    "lego": Robot(Lego, lego.SimulatedLego, regulated_rad_s=15.0),
    "lego-plain": Robot(Lego, partial(lego.SimulatedLego, devices=lego.CITY)),
    "ros2": Robot(Ros2, ros2.SimulatedRos2, regulated_rad_s=ros2.TOP_RAD_S, latency_s=_WIFI_S),
    "elegoo": Robot(Elegoo, SimulatedElegoo, "skid", latency_s=_WIFI_S),
    "letters": Robot(Letters, SimulatedLetters),
    "letters-slow": Robot(Letters, partial(SimulatedLetters, loop_s=0.05)),
    "letters-pivot": Robot(Letters, partial(SimulatedLetters, pivots=True)),
}


def build_robot_route(name: str, delay_s: float, seed: int) -> Route:
    """The start and the targets are those of the case `steady`."""
    robot, steady = ROBOTS[name], build_route("steady", "step", delay_s, seed)
    chassis = random_physical_chassis(random.Random(f"chassis {seed}"), robot.layout)
    if top := robot.regulated_rad_s:
        stall_n_m = 2 * chassis.stall_n_m * top / chassis.free_rad_s
        chassis = replace(chassis, free_rad_s=top, stall_n_m=stall_n_m, friction=0.02, gains=(1.0, 1.0))
    world = replace(steady.world, chassis=chassis)
    world.link = RobotLink(robot.firmware(world.body), seed=seed, latency_s=robot.latency_s)
    return replace(
        steady, world=world, source=world.sightings(with_heading=seed % 2 == 1), dialect=robot.codec()
    )


def robots(
    count: int,
    *,
    names: str = ",".join(ROBOTS),
    delays: str = "0.25,1",
    first_seed: int = 100_000,
    processes: int = 2,
    log: Path | None = None,
) -> None:
    """Routes of three random targets, on each robot's own firmware. Times include connecting."""
    if unknown := set(names.split(",")) - set(ROBOTS):
        raise SystemExit(f"Unknown: {', '.join(sorted(unknown))}. Choose from {', '.join(ROBOTS)}.")
    rows = [(name, float(delay_s)) for name in names.split(",") for delay_s in delays.split(",")]
    seeds = range(first_seed, first_seed + count)
    done = run_all(_judge, [(*row, seed) for seed in seeds for row in rows], log, processes)
    print(COLUMNS)
    for name, delay_s in rows:
        runs = {seed: done[name, delay_s, seed] for seed in seeds if (name, delay_s, seed) in done}
        median_s = statistics.median(
            [run["duration_s"] for run in runs.values() if not run["failure"]] or [math.nan]
        )
        kind = "timed" if ROBOTS[name].codec().proportional else "step"
        print(f"{name:17} {kind:5} {delay_s:5.2f} {format_figures(list(runs.values()), median_s, math.nan)}")
        print(*list_findings(runs, on_target=False), sep="", end="")


def _judge(name: str, delay_s: float, seed: int) -> Summary:
    return summarise(build_robot_route(name, delay_s, seed))
