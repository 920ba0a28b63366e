"""One short route for each case of the trial of routes."""

from dataclasses import replace

import pytest

from benchmarks.trials.route_cases import CASES, build_route
from benchmarks.trials.route_run import run_route


@pytest.mark.parametrize(("name", "kind"), [(name, kind) for name in CASES for kind in CASES[name].kinds])
def test_it_finishes_in_the_picture_and_claims_only_what_is_so(policy, name, kind):
    route = build_route(name, kind, 1.0, seed=list(CASES).index(name))
    config = route.config.model_copy(update={"targets": route.config.targets[:2]})
    verdict = run_route(replace(route, config=config), policy)
    assert not verdict.left_picture
    assert not verdict.failure
    assert all(distance <= claimed for distance, claimed in verdict.arrivals)
    assert not CASES[name].on_target or verdict.first_trip_px < 1
