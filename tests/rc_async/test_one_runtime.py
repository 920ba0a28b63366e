"""Systems on which only one of the two runtimes has a wheel."""

import subprocess
import sys
import tomllib
from pathlib import Path

import cv2
import numpy as np
import pytest
from packaging.requirements import Requirement

from sims.pose import Pose
from sims.renderer import Renderer

DARKNET = """[net]
width=32
height=32
channels=3
[convolutional]
filters=6
size=1
stride=1
activation=linear
[yolo]
mask=0
anchors=8,8
classes=1
num=1
"""


@pytest.mark.parametrize(
    ("platform", "machine", "python", "wanted"),
    [
        ("linux", "x86_64", "3.14", {"ai-edge-litert", "openvino"}),
        ("linux", "aarch64", "3.11", {"ai-edge-litert", "openvino"}),
        ("darwin", "arm64", "3.13", {"ai-edge-litert", "openvino"}),
        ("win32", "AMD64", "3.15", {"onnx", "openvino"}),
        ("darwin", "x86_64", "3.13", {"onnx", "openvino"}),
        ("win32", "ARM64", "3.13", {"ai-edge-litert"}),
    ],
)
def test_each_system_asks_only_for_the_runtimes_that_it_can_have(platform, machine, python, wanted):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    system = {"sys_platform": platform, "platform_machine": machine, "python_version": python}
    requirements = map(Requirement, project["dependencies"])
    asked = {each.name for each in requirements if not each.marker or each.marker.evaluate(system)}
    assert asked & {"ai-edge-litert", "onnx", "openvino"} == wanted


def run_without(packages, folder, *commands):
    program = f"""
import sys
sys.modules.update(dict.fromkeys({packages}))
from rc_async.cli.app import run
print([run(command.split()) for command in {commands}])
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout, done.stderr


@pytest.mark.parametrize(
    ("absent", "runtime", "written"),
    [(["ai_edge_litert", "flatbuffers"], "litert", ".onnx"), (["openvino", "onnx"], "openvino", ".tflite")],
)
def test_either_runtime_alone_tracks_and_converts(tmp_path, absent, runtime, written):
    cv2.imwrite(str(tmp_path / "a.png"), Renderer(seed=0, size=(320, 240)).render(Pose(60, 80, 0)))
    (tmp_path / "net.cfg").write_text(DARKNET)
    (tmp_path / "net.weights").write_bytes(np.int32([0, 2, 0, 0, 0]).tobytes() + np.ones(24, "f4").tobytes())
    track = "track a.png --csv a.csv"
    commands = track, f"{track} --model net.cfg", "convert net.cfg --out net", f"{track} --model net"
    said, errors = run_without(absent, tmp_path, *commands, f"{track} --runtime {runtime}")
    assert said.count("Seen in 1 of 1") == 3
    assert said.endswith("[0, 0, 0, 0, 1]\n")
    assert "does not load on this system" in errors
    assert {file.suffix for file in (tmp_path / "net").iterdir()} == {".json", written}
