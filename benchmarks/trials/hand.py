"""Random hand commands aimed at edges and zones, with breaches counted by the simulator's truth."""

import asyncio
import cmath
import math
import random
import statistics
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from benchmarks.trials.random_missions import RandomMission, random_mission
from benchmarks.trials.run_log import Summary, crash_of, run_all
from rc_async.assembly.run import make_policy
from rc_async.assembly.simulated import true_pose
from rc_async.config.run import Config
from rc_async.experiments.mission import run_mission
from rc_async.loop.controller import Controller
from sims.physics.chassis import random_physical_chassis

KINDS = ("step", "timed", "mujoco")
_DRIVING_S, _FINDING_S, _KEY_REPEAT_S = 12.0, 30.0, 0.1
_STYLES = {"aim": 4, "hold": 2, "reverse": 1, "random": 2, "let go": 0.5}
_policy = cache(lambda: make_policy(Config()))


def hand(count: int, *, first_seed: int = 100_000, processes: int = 2, log: Path | None = None) -> None:
    """Runs of 12 s by hand, from when the vehicle is found, with delays of 0 to 3 s and up to four zones.

    Step, kinematic timed and MuJoCo vehicles take turns. With `log`, runs are added to that file, and those
    that it holds are skipped.
    """
    jobs = [(KINDS[seed % len(KINDS)], seed) for seed in range(first_seed, first_seed + count)]
    done = run_all(run_by_hand, jobs, log, processes)
    print("kind     runs  breaches  least px  median least px  median driven px  filter acted  never found")
    for kind in KINDS:
        runs = {seed: run for (its_kind, seed), run in done.items() if its_kind == kind}
        if judged := [run for run in runs.values() if not run["failure"]]:
            least, driven = ([run[figure] for run in judged] for figure in ("clearance_px", "driven_px"))
            print(
                f"{kind:7} {len(judged):5} {sum(px < 0 for px in least):9} {min(least):9.1f} "
                f"{statistics.median(least):16.1f} {statistics.median(driven):17.0f} "
                f"{sum(run['interventions'] > 0 for run in judged):13} "
                f"{sum(not run['found'] for run in judged):12}"
            )
        for seed, run in runs.items():
            if run["failure"]:
                print(f"    Seed {seed}: {run['failure']}")
            elif run["clearance_px"] < 0:
                print(
                    f"    Seed {seed} breached by {-run['clearance_px']:.1f} px, {run['delay_s']:.2f} s late"
                )


def run_by_hand(kind: str, seed: int) -> Summary:
    mission, rng = random_mission(seed, timed=kind != "step"), random.Random(f"hand {seed}")
    if kind == "mujoco":
        chassis = random_physical_chassis(rng, rng.choice(("caster", "skid")), coasts=rng.random() < 0.5)
        mission = replace(mission, world=replace(mission.world, chassis=chassis))
    world, found = mission.world, []

    async def job(controller: Controller) -> None:
        clock = asyncio.get_running_loop().time
        while clock() < (found[0] + _DRIVING_S if found else _FINDING_S):
            (style,) = rng.choices(list(_STYLES), list(_STYLES.values())) if found else ["hold"]
            aim, until = _forbidden_place(mission, rng), clock() + rng.uniform(0.3, 4) * bool(found)
            speed, turn = rng.choice((60, 150, 300, 1000)), rng.uniform(-360, 360)
            while True:
                x, y, heading = true_pose(world, clock())
                bearing = math.degrees(cmath.phase(aim - complex(x, y)) - heading)
                controller.drive(*_command(style, bearing, speed, turn))
                await asyncio.sleep(_KEY_REPEAT_S)
                if not found and (pose := controller.pose) and pose.heading_rad is not None:
                    found.append(clock())
                if clock() >= (min(until, found[0] + _DRIVING_S) if found else until):
                    break
        await asyncio.sleep(1.0)  # The last command lapses by itself.

    try:
        source = world.sightings(with_heading=seed // len(KINDS) % 2 == 1)
        outcome = run_mission(world, mission.config, _policy(), sightings=source, job=job)
    except Exception as error:  # One crash must not cost the other runs.
        return {"failure": crash_of(error)}
    return {
        "failure": "",
        "found": bool(found),
        "delay_s": world.delay_s,
        "clearance_px": mission.least_clearance(outcome),
        "driven_px": sum(math.dist(one[:2], two[:2]) for (_, one), (_, two) in pairwise(outcome.path)),
        "interventions": outcome.interventions,
    }


def _forbidden_place(mission: RandomMission, rng: random.Random) -> complex:
    """A zone's corner, or a place beyond the picture's edge."""
    if (zones := mission.config.field.keep_out) and rng.random() < 0.6:
        return complex(*rng.choice(rng.choice(zones)))
    return 320 + 240j + cmath.rect(450, rng.uniform(0, math.tau))


def _command(style: str, bearing_deg: float, speed: float, turn_deg_s: float) -> tuple[float, float]:
    error = math.remainder(bearing_deg + 180 * (style == "reverse"), 360)
    steering = 3 * error if abs(error) > 15 else 0.0
    return {
        "aim": (speed if abs(error) < 60 else 0.0, steering),
        "hold": (speed, 0.0),
        "reverse": (-speed, steering),
        "random": (speed, turn_deg_s),
        "let go": (0.0, 0.0),
    }[style]
