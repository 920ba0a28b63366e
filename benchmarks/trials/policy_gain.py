"""How much the DQN adds, in the predictive agent, over a rule that faces the target."""

import math
import statistics

from benchmarks.trials.route_cases import build_route
from benchmarks.trials.route_run import run_route
from rc_async.assembly.run import make_policy
from rc_async.config.run import Config
from rc_async.policy.contract import Situation


class FacingRule:
    def values(self, situation: Situation) -> list[float]:
        bearing = math.atan2(situation.target[1] - situation.y, situation.target[0] - situation.x)
        return [math.cos(situation.heading_rad + side * situation.turn_rad - bearing) for side in (0, -1, 1)]


def policy_gain(count: int, *, delay: float = 1.0, first_seed: int = 100_000) -> None:
    """Routes of three random targets on random step vehicles, each driven with both policies."""
    policies, times = {"DQN": make_policy(Config()), "Rule": FacingRule()}, []
    for name, policy in policies.items():
        seeds = range(first_seed, first_seed + count)
        runs = [run_route(build_route("steady", "step", delay, seed), policy) for seed in seeds]
        times.append([run.duration_s for run in runs])
        print(
            f"{name}: mean {statistics.fmean(times[-1]):.1f} s, {sum(bool(r.failure) for r in runs)} failed"
        )
    gains = [rule_s - dqn_s for dqn_s, rule_s in zip(*times, strict=True)]
    error = statistics.stdev(gains) / math.sqrt(count)
    print(f"The DQN saves {statistics.fmean(gains):.2f} s a route, with a standard error of {error:.2f} s")
