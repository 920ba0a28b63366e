"""Each robot, simulated at the byte level on wheel physics, drives a first route with nothing configured."""

import pytest

from benchmarks.trials.robots import build_robot_route, robots
from benchmarks.trials.route_run import run_route


@pytest.mark.parametrize("name", ["mbot", "toio", "lego", "lego-plain", "ros2", "elegoo", "letters"])
def test_a_first_route_is_finished_inside_the_picture(name, policy):
    route = build_robot_route(name, 0.25, 0)
    verdict, claimed_px = run_route(route, policy), 3 if route.dialect.proportional else 20
    assert not verdict.failure and not verdict.left_picture and len(verdict.arrivals) == 3
    assert all(distance <= claimed == claimed_px for distance, claimed in verdict.arrivals)


def test_the_table_has_a_row_for_each_robot(capsys):
    robots(1, names="toio,elegoo", delays="0.25", first_seed=0, processes=1)
    rows = [line.split()[:2] for line in capsys.readouterr().out.splitlines()[1:] if line[0] != " "]
    assert rows == [["toio", "timed"], ["elegoo", "step"]]
