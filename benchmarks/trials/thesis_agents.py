"""Why the thesis's agents come out as they do: the same runs, with one of the policy's inputs changed.

python -m benchmarks.trials.thesis_agents [POLICY_FOLDER]
"""

import asyncio
import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rc_async.assembly.run import make_policy
from rc_async.config.choices import AgentName
from rc_async.config.run import Config
from rc_async.experiments.approach import first_approach
from rc_async.experiments.grid import TARGETS
from rc_async.experiments.mission import run_mission
from rc_async.geometry.plane import wrap
from rc_async.policy.contract import Policy, Situation
from sims.world import World

SEEDS = range(40)
CASES: tuple[tuple[AgentName, int, str], ...] = (
    ("wait", 250, ""),
    ("wait", 250, "no walls"),
    ("naive", 1000, ""),
    ("kalman", 1000, ""),
    ("kalman", 1000, "true position"),
    ("kalman", 1000, "true heading"),
)


class Meddler:
    """A policy that notes how wrong its inputs are, and changes one."""

    def __init__(self, policy: Policy, world: World, change: str) -> None:
        self._policy, self._world, self._change = policy, world, change
        self.decisions: list[tuple[float, float, float]] = []
        """The position's error, the heading that it was given, and the true one."""

    def values(self, told: Situation, /) -> Sequence[float]:
        x, y, heading = self._world.body.pose_at(asyncio.get_running_loop().time())
        self.decisions.append((math.dist((told.x, told.y), (x, y)), told.heading_rad, heading))
        changed = {
            "": told,
            "no walls": replace(told, field=None),
            "true position": replace(told, x=x, y=y),
            "true heading": replace(told, heading_rad=heading),
        }
        return self._policy.values(changed[self._change])


def row(policy: Policy, agent: AgentName, delay_ms: int, change: str) -> str:
    misses, failures, paths, offsets, decisions, turns = [], 0, [], [], [], []
    for target in (TARGETS[name] for name in ("P1", "P2", "P3")):
        approaches = []
        for seed in SEEDS:
            world = World(seed=seed, delay_s=delay_ms / 1000, memory_s=math.inf)
            meddler = Meddler(policy, world, change)
            outcome = run_mission(world, Config(agent=agent, delay_ms=delay_ms, targets=(target,)), meddler)
            path = [(time, pose[:2]) for time, pose in outcome.path]
            approaches.append(first_approach(path, target, 0.0, pauses=agent == "wait"))
            failures += bool(outcome.failure)
            decisions += [(off, wrap(told - true)) for off, told, true in meddler.decisions]
            turns += [
                (wrap(before[2] - earlier[2]), wrap(now[2] - before[2]), wrap(now[1] - earlier[2]))
                for earlier, before, now in zip(
                    *(meddler.decisions[skip:] for skip in range(3)), strict=False
                )
            ]
        misses += [approach.miss_px for approach in approaches]
        paths.append(f"{np.mean([approach.travelled_px for approach in approaches]):.0f}")
        offsets.append(
            f"{math.dist(np.mean([approach.point for approach in approaches], axis=0), target):.0f}"
        )
    position_px, heading_rad = np.sqrt(np.mean(np.square(decisions), axis=0))
    older, newest = np.linalg.lstsq(np.array(turns)[:, :2], np.array(turns)[:, 2])[0]
    return (
        f"| {agent} | {delay_ms} | {change} | {np.mean(misses):.0f} | {failures} | {'/'.join(offsets)} "
        f"| {'/'.join(paths)} | {position_px:.0f} | {math.degrees(heading_rad):.0f} "
        f"| {newest:.2f}, {older:.2f} |"
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else None
    chosen = make_policy(Config(policy=folder))
    print("| Agent | ms | Change | Miss | Failed | d_min | S_dmin | Position | Heading | Turns seen |")
    # A policy with the thesis's inputs reads neither the walls nor the heading.
    for case in (case for case in CASES if not (folder and case[2])):
        print(row(chosen, *case), flush=True)
