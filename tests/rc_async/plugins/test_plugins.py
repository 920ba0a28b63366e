import csv
import math
import subprocess
import sys
from pathlib import Path

import pytest

from rc_async import (
    Estimated,
    EventStream,
    InputError,
    load_config,
    open_controller,
    read_events,
    replay_events,
)
from rc_async.assembly.run import make_policy
from rc_async.assembly.simulated import make_world
from rc_async.cli.experiment import experiment
from rc_async.experiments.mission import run_mission
from rc_async.plugins.loading import load_controller
from tests.support.virtual import in_virtual_time

EXAMPLES = Path(__file__).parents[3] / "examples"
FACING = f"{EXAMPLES}/plugins/face_the_target.py:FaceTheTarget"
PURSUIT = f"{EXAMPLES}/plugins/regulated_pure_pursuit.py:Pursuit"
EXTRAPOLATING = f"{EXAMPLES}/plugins/constant_velocity.py:ConstantVelocity"
TARGET = (450, 150)


def plugin(folder, **methods):
    bodies = {"steer": "pass", "observe": "pass", "note": "pass", "estimate": "pass"} | methods
    folder.mkdir(exist_ok=True)
    lines = [f"    def {name}(self, first, *rest): {body}\n" for name, body in bodies.items()]
    (folder / "mine.py").write_text("class Mine:\n" + "".join(lines))
    return f"{folder / 'mine.py'}:Mine"


def drive(vehicle="tt", limit_s=60, job=None, events=None, **keys):
    config = load_config(targets=[TARGET], sim={"vehicle": vehicle, "start": (200, 300)}, **keys)
    world = make_world(config.sim)
    outcome = run_mission(world, config, make_policy(config), limit_s=limit_s, job=job, events=events)
    assert not world.body.powered
    assert all(19 < x < 620 and 19 < y < 460 for _, (x, y, _) in outcome.path)
    return outcome


@pytest.mark.parametrize(
    ("vehicle", "keys", "tolerance"),
    [
        ("tt", {"agent": FACING}, 3),
        ("thesis", {"agent": FACING}, 20),
        ("tt", {"agent": PURSUIT}, 3),
        ("tt", {"estimator": EXTRAPOLATING, "tolerance_px": 20}, 20),
        ("thesis", {"estimator": EXTRAPOLATING}, 20),
        ("thesis", {"agent": FACING, "estimator": EXTRAPOLATING}, 20),
    ],
)
def test_the_examples_arrive(vehicle, keys, tolerance):
    outcome = drive(vehicle, **keys)
    assert not outcome.failure
    assert math.dist(outcome.path[-1][1][:2], TARGET) <= tolerance


@pytest.mark.parametrize("agent", [FACING, PURSUIT])
def test_the_examples_follow_a_path_round_its_corners(agent):
    square = [(200, 120), (440, 120), (440, 360), (200, 360), (200, 130)]
    outcome = drive(agent=agent, job=lambda controller: controller.follow_path(square))
    assert not outcome.failure
    assert all(min(math.dist(pose[:2], corner) for _, pose in outcome.path) < 25 for corner in square)


@pytest.mark.parametrize(("vehicle", "answer"), [("tt", "-300, 0"), ("thesis", "'F'")])
def test_a_controller_that_steers_away_is_stopped_at_the_edge_and_never_arrives(tmp_path, vehicle, answer):
    outcome = drive(vehicle, agent=plugin(tmp_path, steer=f"return {answer}"), limit_s=100)
    assert "no nearer" in outcome.failure and "mine.py:Mine" in outcome.failure
    assert outcome.interventions > 0


@pytest.mark.parametrize(
    ("key", "methods", "cause"),
    [
        (
            "agent",
            {"steer": "return (100, 0) if first.pose.x < 300 else 1 / 0"},
            "ZeroDivisionError: division by zero (line 2)",
        ),
        ("agent", {"steer": "return float('nan'), 0"}, "It gave (nan, 0)"),
        ("agent", {"steer": "return 'F'"}, "For a timed vehicle"),
        ("agent", {"steer": "raise SystemExit(3)"}, "SystemExit"),
        ("estimator", {"observe": "raise KeyError('k')"}, "KeyError: 'k' (line 3)"),
        ("estimator", {"note": "raise KeyError('k')"}, "KeyError: 'k' (line 4)"),
        ("estimator", {"estimate": "return 1, float('inf'), 0"}, "It gave (1, inf, 0)"),
        ("estimator", {"estimate": "return 'here'"}, "It gave 'here'"),
    ],
)
def test_a_fault_in_a_plugin_stops_the_vehicle_and_is_named(tmp_path, key, methods, cause):
    outcome = drive(**{key: plugin(tmp_path, **methods)})
    assert cause in outcome.failure and f"The {key} " in outcome.failure


def test_a_wrong_estimator_is_steered_by_and_reported_but_causes_no_runaway(tmp_path):
    events, heard = EventStream(), []
    events.listen(heard.append)
    outcome = drive(estimator=plugin(tmp_path, estimate="return 100, 150, 0"), events=events, limit_s=15)
    assert {(event.x, event.y) for event in heard if isinstance(event, Estimated)} == {(100, 150)}
    assert outcome.failure and outcome.interventions > 0
    assert outcome.path[-1][1].x > 520


def test_files_of_one_name_in_two_folders_are_two_plugins(tmp_path):
    specs = [plugin(tmp_path / name, steer=f"return {name!r}") for name in "LR"]
    assert [load_controller(spec).steer(None) for spec in specs] == ["L", "R"]


def test_a_config_names_a_file_beside_it(tmp_path):
    (tmp_path / "lab.toml").write_text('agent = "mine.py:Mine"\nestimator = "mine.py:Mine"')
    config = load_config(tmp_path / "lab.toml")
    assert config.agent == config.estimator == plugin(tmp_path)
    with pytest.raises(InputError, match="leave estimator out"):
        load_config(tmp_path / "lab.toml", agent="kalman")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("class Mine: pass", "it lacks steer"),
        ("class Other: pass", "no function or class named Mine"),
        ("class Mine(", "cannot be imported"),
        ("\n1 / 0", r"division by zero \(line 2\)"),
        ("def Mine(gain): pass", "cannot be made"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, source, cause):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=cause):
        load_controller(f"{tmp_path}/mine.py:Mine")


def test_the_command_line_exits_2_for_a_bad_plugin_and_counts_interventions(tmp_path):
    def run(agent):
        command = [sys.executable, "-m", "rc_async", "--fast", "--target", "200,380", "--agent", agent]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    missing, good = run("absent.py:Mine"), run(FACING)
    assert missing.returncode == 2 and "there is no file" in missing.stderr
    assert good.returncode == 0 and "the safety filter shortened or refused: " in good.stdout


@in_virtual_time
async def test_a_recording_replays_without_running_its_plugins_and_the_truth_is_on_offer(tmp_path):
    file, recording = tmp_path / "mine.py", tmp_path / "run.mcap"
    file.write_text("".join(Path(spec.rpartition(":")[0]).read_text() for spec in (FACING, EXTRAPOLATING)))
    config = load_config(
        agent=f"{file}:FaceTheTarget",
        estimator=f"{file}:ConstantVelocity",
        sim={"render": False},
        recording={"enabled": True, "file": recording},
    )
    async with open_controller(config) as vehicle:
        assert vehicle.true_pose == pytest.approx((70, 400, 0))
        await vehicle.go_to(250, 380)
        assert math.dist(vehicle.true_pose[:2], (250, 380)) < 20
    for name in [name for name, module in sys.modules.items() if vars(module).get("__file__") == str(file)]:
        del sys.modules[name]
    file.write_text("raise SystemExit('it ran')")
    last = list(replay_events(read_events(recording)))[-1]
    assert math.dist((last.estimate.x, last.estimate.y), (250, 380)) < 20


def test_an_experiment_sets_plugins_beside_ours_on_a_path(tmp_path):
    experiment(
        out=tmp_path / "out",
        agent=(PURSUIT,),
        sim_vehicle="tt",
        timing="bursts",
        path=EXAMPLES / "eight.svg",
        delays=(250, 300),
        setups=("overhead",),
        runs=1,
        processes=1,
    )
    rows = list(csv.DictReader((tmp_path / "out/summary.csv").read_text().splitlines()))
    assert [row["agent"] for row in rows] == ["predictive"] * 2 + [PURSUIT] * 2
    assert all(float(row["cross_track_rms_px"]) < 15 < float(row["mean_speed_px_s"]) for row in rows)
    assert all(float(row["interventions"]) >= 0 and row["failures"] == "0" for row in rows)
