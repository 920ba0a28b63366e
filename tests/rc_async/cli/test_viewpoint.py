import asyncio
import json
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env

from hal.contracts.viewpoint import GRID, View
from hal.runtimes.choice import open_runtime
from hal.video.footage import read_image
from rc_async.cli.app import run
from rc_async.models import VIEWPOINT_DETECTOR, VIEWPOINT_SELECTOR
from rc_async.viewpoint.data.detections import ViewDetections
from rc_async.viewpoint.data.photos import read_scenes
from rc_async.viewpoint.environment import ENV_ID
from rc_async.viewpoint.evaluation.results import selector_paths
from rc_async.viewpoint.routes import Routes
from rc_async.viewpoint.selector import Selector
from rc_async.viewpoint.training import ppo
from rc_async.viewpoint.training.recipe import PRESETS
from sims.envs.viewpoint import ViewpointEnv
from sims.scenes3d.camera import SimulatedViewpointCamera
from sims.scenes3d.dataset import yard
from sims.serve.mjpeg import MjpegServer
from tests.support.opengl import needs_opengl

METHODS = ["passive", "random", "fixed", "selector", "oracle"]
WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(sys.argv[1].split()))
from rc_async.cli.app import run
sys.exit(run(["viewpoint", *sys.argv[2:]]))
"""


def viewpoint(*arguments):
    return run(["viewpoint", *map(str, arguments)])


def without(modules, *arguments):
    command = [sys.executable, "-c", WITHOUT_EXTRAS, modules, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def shared_cache(private_home, cache, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))


@needs_opengl
def test_the_miniature_goes_through_every_stage_and_resumes(tmp_path, capsys):
    out = tmp_path / "petite étude"
    assert viewpoint("reproduce", "--out", out, "--miniature") == 0
    first = capsys.readouterr().out
    results = json.loads((out / "results.json").read_text())
    assert results["oracle"]["mean_score"] > results["passive"]["mean_score"] > 0
    assert results["oracle"]["mean_score"] >= results["small-deep-seed0"]["mean_score"]
    assert len(list(out.glob("scenes/images/*/*.jpg"))) == 3 * 75
    assert read_image(out / "strip.png").shape[1] > 6 * 320

    kept = {
        path: path.stat().st_mtime_ns for part in ("scenes", "detector") for path in (out / part).rglob("*")
    }
    actor = (out / "selectors/forecast-seed0/actor.tflite").read_bytes()
    shutil.rmtree(out / "selectors/forecast-seed0")
    assert viewpoint("reproduce", "--out", out, "--miniature") == 0
    assert capsys.readouterr().out == first
    assert (out / "selectors/forecast-seed0/actor.tflite").read_bytes() == actor
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    assert viewpoint("reproduce", "--out", out) == 2
    assert "other settings" in capsys.readouterr().err

    selector = tmp_path / "selector"
    training = "--detector", out / "detector", "--preset", "small", "--steps", 1, "--out", selector
    assert viewpoint("train", out / "scenes", *training) == 0
    advice = shlex.split(capsys.readouterr().out.partition("rc-async viewpoint")[2])
    assert viewpoint(*advice, "--json") == 0
    assert json.loads(capsys.readouterr().out)["oracle"] == round(results["oracle"]["ap_by_step"][-1], 2)
    assert viewpoint("train", out / "scenes", *training) == 2
    assert viewpoint("run", "--selector", selector) == 0


def test_ppo_learns_and_an_interrupted_run_ends_as_a_whole_one(tmp_path):
    nearness = np.array([[1 - view.distance_m / 100 for view in GRID]])
    recipe = replace(PRESETS["small"], widths=(4,), rollout=256, steps=3072, learning_rate=1e-2, anneal=False)

    def train(steps, checkpoint):
        torch.manual_seed(0)
        extractor = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 4), torch.nn.Flatten())
        env = lambda: ViewpointEnv(nearness, lambda *_: np.zeros((4, 4, 3), np.uint8))  # noqa: E731
        return ppo.train_actor(env, extractor, replace(recipe, steps=steps), tmp_path / checkpoint)[1]

    whole = train(3072, "whole")
    assert whole[-1] > whole[0] + 0.1
    train(512, "cut")
    assert train(3072, "cut") == whole


@needs_opengl
def test_evaluate_prints_only_json_and_the_shipped_selector_gains(cache):
    done = without("torch gymnasium stable_baselines3", "evaluate", "--json", "--scenes", 4)
    assert done.returncode == 0, done.stderr
    final = json.loads(done.stdout)
    assert list(final) == METHODS
    assert final["selector"] > final["passive"] + 0.5 * (final["oracle"] - final["passive"]) > 50
    assert len(list(cache.rglob("images/test/*.jpg"))) == 4 * 75


@needs_opengl
def test_evaluate_gives_both_tables_and_the_strip(tmp_path, capsys):
    assert viewpoint("evaluate", "--scenes", 2, "--strip", tmp_path / "strip.png") == 0
    out = capsys.readouterr().out
    assert all(re.search(rf"{method}( +\d+\.\d){{6}}", out) for method in METHODS)
    assert "by class" in out
    assert read_image(tmp_path / "strip.png").shape[0] > 5 * 320


@needs_opengl
def test_evaluation_moves_as_the_live_selector_does_on_either_runtime(tmp_path):
    assert viewpoint("scenes", "--out", tmp_path, "--train", 1, "--test", 1) == 0
    photos, routes = read_scenes(tmp_path, "test"), Routes()
    detections = ViewDetections(photos, VIEWPOINT_DETECTOR, open_runtime())
    paths = selector_paths(detections, Selector(VIEWPOINT_SELECTOR, open_runtime("litert")))
    live = Selector(VIEWPOINT_SELECTOR, open_runtime("openvino"))
    for path in paths[0, ::11]:
        decide = live.begin(routes)
        for here, there in pairwise(path[:3]):
            assert routes.moves[here, decide(GRID[here], read_image(photos.scenes[0][here].path))] == there
            if here == there:
                break


@needs_opengl
def test_the_registered_environment_shows_the_scenes():
    env = gymnasium.make(ENV_ID, scenes=1, side_px=96)
    check_env(env.unwrapped, skip_render_check=True)
    picture, info = env.reset(options={"view": GRID.index(View(0, 60, 30))})
    assert picture.shape == (96, 96, 3)
    assert 0.2 < info["score"] <= 1


@needs_opengl
def test_run_flies_the_simulated_camera_without_torch(tmp_path):
    done = without("torch gymnasium pycocotools", "run", "--scene", 1, "--strip", tmp_path / "run.jpg")
    assert done.returncode == 0, done.stderr
    lines = done.stdout.splitlines()
    assert 2 <= len(lines) <= 6
    assert "yaw090_pitch30_dist50" in lines[0]
    assert re.search(r"stop +sees .*×", lines[-1])
    assert read_image(tmp_path / "run.jpg").shape[1] >= 320 * len(lines)


@needs_opengl
async def test_run_switches_among_streams_with_no_extra_installed():
    places = View(90, 30, 70), View(0, 60, 30)
    async with SimulatedViewpointCamera(yard(0, "test", 1)) as camera:
        images = [(await camera.look_from(place)).image for place in places]
    async with MjpegServer() as far, MjpegServer() as near:
        cameras = [
            f"--camera={place}={server.url}" for place, server in zip(places, (far, near), strict=True)
        ]
        extras = "torch gymnasium pycocotools mujoco"
        running = asyncio.ensure_future(asyncio.to_thread(without, extras, "run", *cameras))
        while not running.done():
            far.show(images[0])
            near.show(images[1])
            await asyncio.sleep(0.2)
    done = running.result()
    assert done.returncode == 0, done.stderr
    visited = [View.parse(line.split()[1]) for line in done.stdout.splitlines()]
    assert (visited[0], visited[-1]) == places


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--camera", "rtsp://me:secret=x@127.0.0.1/a"], "number 1 should be PLACE=SOURCE"),
        (["run", "--camera", "0,30,30=0", "--camera", "yaw0_pitch30_dist30=1"], "two cameras"),
        (["run", "--camera", "0,30,30=0", "--start", "0,30,40"], "no camera is there"),
        (["run", "--start", "1,2,3"], "no place in the grid"),
        (["run", "--strip", "strip.txt"], "must end in .png"),
        (["run", "--selector", VIEWPOINT_DETECTOR], "'viewpoint-selector' model is needed"),
        (["evaluate", "--dataset", "nowhere"], "nowhere: no such folder"),
        (["evaluate", "--detector", "nowhere"], "nowhere"),
        (["scenes", "--out", VIEWPOINT_DETECTOR], "holds other things"),
        (["reproduce", "--out", VIEWPOINT_DETECTOR], "holds other things"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message, capsys):
    assert viewpoint(*arguments) == 2
    error = capsys.readouterr().err
    assert message in error
    assert "secret" not in error


def test_the_shipped_models_fit_in_5_mb():
    files = [*VIEWPOINT_DETECTOR.iterdir(), *VIEWPOINT_SELECTOR.iterdir()]
    assert sum(file.stat().st_size for file in files) < 5_000_000
