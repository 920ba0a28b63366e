"""The filter is as sure as it should be, judged by the truth (NEES) and by its innovations (NIS)."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.trials.route_cases import build_route
from benchmarks.trials.route_run import run_route
from rc_async.estimation.ensemble import Ensemble
from sims.chassis import random_tt_chassis

SEEDS = range(4)


def route_of(vehicle, seed):
    delay_s = 0.25 if seed < len(SEEDS) / 2 else 1.0
    if vehicle != "kinematic":
        case = "steady" if vehicle in ("step", "caster") else vehicle
        return build_route(case, "step" if vehicle == "step" else "timed", delay_s, seed)
    route = build_route("steady", "step", delay_s, seed)
    world = replace(route.world, chassis=random_tt_chassis(random.Random(seed)))
    return replace(route, world=world, source=world.sightings(with_heading=seed % 2 == 1))


@pytest.mark.parametrize("vehicle", ["step", "kinematic", "caster", "coasting", "skid"])
def test_the_ellipse_and_the_innovations_are_the_right_size(policy, monkeypatch, vehicle):
    fuse, nis_per_dimension = Ensemble.fuse, []

    def noting(ensemble, innovation, *arguments):
        nis_per_dimension.append(innovation.nis / len(innovation.error))
        fuse(ensemble, innovation, *arguments)

    monkeypatch.setattr(Ensemble, "fuse", noting)
    verdicts = [run_route(route_of(vehicle, seed), policy) for seed in SEEDS]
    nees = np.concatenate([verdict.nees for verdict in verdicts])
    assert 0.90 <= np.mean(nees <= -2 * math.log(0.05)) <= 0.99
    assert 0.6 <= np.mean(nis_per_dimension) <= 1.4
