"""The trial of routes sets the difficulties that it names, and judges by the truth."""

import json
import math
from dataclasses import replace

import pytest

from benchmarks.trials.route_cases import CASES, build_route
from benchmarks.trials.route_run import run_route
from benchmarks.trials.route_table import routes
from hal.contracts.vehicle import LinkReport
from rc_async.events import EventStream
from sims.pose import Pose
from sims.sightings import SimulatedSightings


@pytest.mark.parametrize("name", CASES)
def test_one_seed_gives_every_case_the_same_last_target(name):
    steady, route = (build_route(case, "timed", 0.25, 5) for case in ("steady", name))
    target = steady.config.targets[1 if CASES[name].on_target else 2]
    assert route.config.targets[2] == pytest.approx(route.world.view.show(Pose(*target, 0))[:2])


def test_a_biased_detector_is_found_out(policy):
    route = build_route("steady", "timed", 0.25, 0)
    pose_at = route.world.body.pose_at
    biased = SimulatedSightings(lambda at: pose_at(at)._replace(x=pose_at(at).x + 15), seed=0)
    verdict = run_route(replace(route, source=biased), policy)
    assert not verdict.failure and not verdict.left_picture
    assert [distance for distance, _ in verdict.arrivals] == pytest.approx([15] * 3, abs=4)
    assert verdict.estimates_held < 0.5 * len(verdict.nees)


def test_a_vehicle_outside_the_picture_is_found_out(policy):
    route = build_route("steady", "step", 0.25, 0)
    route.world.body.put_down(Pose(10, 200, math.pi), 0)
    verdict = run_route(route, policy)
    assert verdict.failure and verdict.left_picture and verdict.clearance_px < 0


def test_the_link_drops_every_five_seconds(policy):
    events, dropped_at = EventStream(), []
    route = build_route("link-drops", "step", 0.25, 0)
    events.listen(
        lambda event: isinstance(event, LinkReport) and not event.up and dropped_at.append(event.at)
    )
    run_route(route, policy, events, limit_s=12)
    assert any(at == pytest.approx(dropped_at[0] + 5) for at in dropped_at)


def test_the_table_has_a_row_for_each_case_and_kind(capsys):
    routes(1, cases="steady,skid", delays="0.25", processes=1)
    rows = [line.split()[:3] for line in capsys.readouterr().out.splitlines()[1:] if line[0] != " "]
    assert rows == [["steady", "step", "0.25"], ["steady", "timed", "0.25"], ["skid", "timed", "0.25"]]


def test_a_trial_goes_on_from_its_log(capsys, tmp_path):
    log = tmp_path / "routes.jsonl"
    asked = {"cases": "corner", "delays": "0.25", "kinds": "step", "first_seed": 1, "log": log}
    routes(1, processes=1, **asked)
    first = log.read_text()
    routes(2, processes=1, **asked)
    assert log.read_text().startswith(first)
    assert [json.loads(line)["job"][0] for line in log.read_text().splitlines()] == ["corner-50", "corner-40"]
    table = capsys.readouterr().out
    log.write_text(log.read_text() + '{"job": ["corner-40", "st')
    routes(5, processes=0, **asked)
    printed = capsys.readouterr()
    assert table.endswith(printed.out) and "2 of 5" in printed.err
