"""The DQN: one decision, and the CPU time to train to the thesis's best, beside stable-baselines3."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN

from benchmarks.program import cost_of, scratch_folder
from benchmarks.timing import Row, median_ms
from hal.runtimes.choice import open_runtime
from rc_async import models
from rc_async.policy.dqn import DqnPolicy
from rc_async.policy.encoding import thesis_inputs, vehicle_inputs
from rc_async.training.dqn.evaluation import Driver, Score, evaluate, greedy, one_by_one, situations
from rc_async.training.dqn.learner import Learner
from rc_async.training.dqn.recipe import DEFAULT, THESIS
from sims.envs.courses import MISSIONS, ROUND_TRIP
from sims.envs.fleet import Fleet
from sims.envs.round_trip import ENV_ID

THESIS_BEST_TRIPS = 3298
PEER_TIME_FACTOR = 10
_CALLS = 100
_RANDOM_EPISODE_STEPS = 8


def _score(driver: Driver, seed: int) -> Score:
    """A quick look first, so that only a promising policy gets the 30 times 3,298 trips that settle it."""
    quick = evaluate(driver, ROUND_TRIP, 2000, seed)
    return quick if quick.failures > 1 else evaluate(driver, ROUND_TRIP, 30 * THESIS_BEST_TRIPS, seed + 1)


def _time_to_goal(train: Callable[[], object], driver: Driver, limit_s: float) -> tuple[float, Score]:
    """The training time, without the evaluations between its pieces, and the best score by then."""
    taken_s, best = 0.0, Score()
    while best.trips_per_failure < THESIS_BEST_TRIPS and taken_s < limit_s:
        started = time.process_time()
        train()
        taken_s += time.process_time() - started
        score = _score(driver, seed=round(1000 * taken_s))
        best = max(best, score, key=lambda score: score.trips_per_failure)
    return taken_s, best


def _peer() -> DQN:
    """Table 3, on the same environment, with the positions scaled as in our thesis preset."""
    scale = np.array([320, 240] * 3 + [1] * 6, np.float32)
    shift = np.array([1] * 6 + [0] * 6, np.float32)
    space = gymnasium.spaces.Box(-2, 2, (12,))
    env = gymnasium.wrappers.TransformObservation(gymnasium.make(ENV_ID), lambda o: o / scale - shift, space)
    return DQN(
        "MlpPolicy",
        env,
        learning_rate=THESIS.learning_rate,
        buffer_size=THESIS.memory,
        learning_starts=THESIS.random_episodes * _RANDOM_EPISODE_STEPS,
        batch_size=THESIS.batch_size,
        gamma=THESIS.discount,
        train_freq=THESIS.steps_per_update,
        policy_kwargs={"net_arch": [THESIS.cells] * 2},
        seed=0,
        device="cpu",
    )


def _train_peer(peer: DQN) -> None:
    """It has no exploration that decays by episodes, so that is set from outside."""
    peer.exploration_schedule = lambda _: THESIS.epsilon(peer._episode_num)
    peer.learn(20_000, reset_num_timesteps=False)


def measure() -> Iterator[Row]:
    torch.set_num_threads(1)
    peer = _peer()
    yield from _decisions(peer)
    yield from _missions()
    yield from _training(peer)
    yield from _train_command()


def _decisions(peer: DQN) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    asked = situations(Fleet(replace(ROUND_TRIP, start=(0, 0, 640, 480)), _CALLS, rng).state)
    observations = rng.random((_CALLS, 12), np.float32)
    for runtime in ("litert", "openvino"):
        policy = DqnPolicy(models.POLICY, open_runtime(runtime))
        ours, theirs = median_ms(
            lambda policy=policy: [policy.values(situation) for situation in asked],
            lambda: [peer.predict(observation, deterministic=True) for observation in observations],
        )
        to_us = 1000 / _CALLS
        yield Row(f"One decision on {runtime}", ours * to_us, "µs", "stable-baselines3", theirs * to_us)


def _missions() -> Iterator[Row]:
    driver = one_by_one(DqnPolicy(models.POLICY, open_runtime()))
    for name, course in MISSIONS.items():
        score = evaluate(driver, course, 5000, seed=3)
        failed = 100 * score.failures / (score.trips + score.failures)
        yield Row(f"The real vehicle to {name}, at {score.steps_per_trip:.1f} steps: failures", failed, "%")


def _training(peer: DQN) -> Iterator[Row]:
    times = []
    for seed in (11, 12, 13):
        learner = Learner(replace(DEFAULT, seed=seed))
        driver = greedy(learner.policy, vehicle_inputs)
        taken_s, best = _time_to_goal(lambda ours=learner: [ours.advance() for _ in range(50)], driver, 120)
        times.append(taken_s if best.trips_per_failure >= THESIS_BEST_TRIPS else math.inf)
        yield Row(
            f"Training seed {seed} to {best.trips_per_failure:,.0f} round trips per failure", taken_s, "s"
        )
    limit_s = min(PEER_TIME_FACTOR * max(times), 1200)
    peer_s, best = _time_to_goal(lambda: _train_peer(peer), greedy(peer.q_net.q_net, thesis_inputs), limit_s)
    name = f"stable-baselines3, stopped at {best.trips_per_failure:,.2f} after {peer.num_timesteps:,} steps"
    yield Row(
        f"Training to {THESIS_BEST_TRIPS:,} round trips per failure, worst seed",
        max(times),
        "s",
        name,
        peer_s,
        goal=f"{PEER_TIME_FACTOR}× sooner",
    )


def _train_command() -> Iterator[Row]:
    with scratch_folder() as folder:
        cost = cost_of(folder, "train", "--steps", 900_000, "--test-trips", 30_000, "--seed", 14)
    yield from cost.rows("`train` for a tenth of its steps, with choosing the checkpoint")
