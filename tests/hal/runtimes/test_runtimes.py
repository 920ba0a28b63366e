import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from hal.detectors.loading import load_box_detector
from hal.errors import DeviceError, InputError
from hal.runtimes.choice import NCS2_PYTHON, open_runtime
from hal.runtimes.model_folder import ModelFolder, Signature
from hal.runtimes.ncs2.runtime import WorkerRuntime
from rc_async import models

ONES = np.ones((1, 3), np.float32)


@pytest.fixture
def old_python():
    if NCS2_PYTHON not in os.environ:
        pytest.skip(f"needs {NCS2_PYTHON}: a Python 3.9 with the openvino 2022.3.2 wheel")
    return Path(os.environ[NCS2_PYTHON])


@pytest.fixture
def worker(old_python):
    runtime = WorkerRuntime(old_python, "CPU")
    yield runtime
    runtime.close()


@pytest.fixture(params=[None, "litert", "openvino", "worker"])
def runtime(request):
    return request.getfixturevalue("worker") if request.param == "worker" else open_runtime(request.param)


def test_the_caller_owns_the_results_and_a_wrong_input_is_refused(runtime, doubler):
    network = doubler.load("net", runtime)
    first = network(ONES)
    first[0] += 1
    with pytest.raises(ValueError):
        network(ONES[0])
    second = network(3 * ONES)
    assert [output[0, 0] for output in (*first, *second)] == [3, 3, 6, 7]


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_truncated_file_is_named(runtime, doubler, kept):
    for file in doubler.path.glob("net.*"):
        file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    with pytest.raises(InputError, match=r"net\.(tflite|onnx)"):
        doubler.load("net", runtime)


def test_an_absent_device_is_named_with_those_present(monkeypatch):
    monkeypatch.delenv(NCS2_PYTHON, raising=False)
    for device in ("gpu.7", "AUTO:NOTHING,CPU"):
        with pytest.raises(DeviceError, match=r"no device (GPU\.7|NOTHING) here\. It has: CPU"):
            open_runtime(None, device)
    with pytest.raises(DeviceError, match=NCS2_PYTHON):
        open_runtime("openvino", "MYRIAD")
    with pytest.raises(InputError, match="CPU only"):
        open_runtime("litert", "GPU")


def test_where_litert_does_not_load_the_default_is_openvino(doubler, monkeypatch):
    monkeypatch.setitem(sys.modules, "ai_edge_litert.interpreter", None)
    assert doubler.load("net", open_runtime())(ONES)[0].tolist() == [[2, 2, 2]]
    with pytest.raises(DeviceError, match=r"(?s)LiteRT does not load.*--runtime openvino"):
        doubler.load("net", open_runtime("litert"))


def test_running_is_silent_and_openvino_comes_late_with_its_telemetry_off(doubler):
    program = f"""
import os, pathlib, sys
from hal.runtimes.model_folder import ModelFolder
from hal.runtimes.choice import open_runtime
folder = ModelFolder.open(pathlib.Path({str(doubler.path)!r}))
folder.load("net", open_runtime())
assert not {{"openvino", "torch", "onnx"}} & set(sys.modules)
sys.addaudithook(lambda event, _: event.startswith(("socket.", "urllib.")) and os._exit(3))
folder.load("net", open_runtime("openvino"))
assert os.environ["OPENVINO_TELEMETRY_OPTOUT"] == "1"
"""
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, env=environment)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "version 2 is newer"),
        ({"kind": "tag"}, "'tag' model, and a 'test' model is needed"),
        ({"networks": {}}, "no network 'net'"),
        ({"networks": {"net": {"input": [1, 4], "outputs": []}}}, r"wrong shape. It is \[1, 3\]"),
        ({"networks": {"net": {}}}, "'input' is missing"),
        ({"networks": 3}, "model.json"),
    ],
)
def test_mistakes_in_a_model_folder_are_named(doubler, change, cause):
    manifest = doubler.path / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change), encoding="utf-8-sig")
    with pytest.raises(InputError, match=cause):
        ModelFolder.open(doubler.path, "test").load("net", open_runtime())


def test_missing_parts_of_a_model_folder_are_named(doubler):
    with pytest.raises(InputError, match=r"should be \[1, 12\]"):
        doubler.load("net", open_runtime(), Signature((1, 12), ((1, 3),)))
    with pytest.raises(InputError, match="'stride' is missing"):
        doubler.setting("stride")
    (doubler.path / "net.tflite").unlink()
    with pytest.raises(InputError, match=r"net\.tflite: no such file"):
        doubler.load("net", open_runtime("litert"))
    (doubler.path / "model.json").unlink()
    with pytest.raises(InputError, match=r"no model\.json"):
        ModelFolder.open(doubler.path)


@pytest.mark.parametrize("path", [models.TAG, models.POLICY], ids=["tag", "policy"])
def test_openvino_2022_agrees_with_litert_on_the_shipped_networks(worker, path):
    folder = ModelFolder.open(path)
    for name, signature in folder.networks.items():
        tensor = np.random.default_rng(0).random(signature.input_shape, np.float32)
        old, new = (folder.load(name, runtime)(tensor) for runtime in (worker, open_runtime("litert")))
        for found, wanted in zip(old, new, strict=True):
            np.testing.assert_allclose(found, wanted, atol=2e-3, rtol=1e-3)


def test_openvino_2022_runs_a_darknet_model(worker, real_data):
    folder = real_data / "yolo_fastest"
    best = load_box_detector(folder, worker).detect_all(cv2.imread(str(folder / "dog.jpg")), 0.25)[0]
    assert (best.label, best.score) == (2, pytest.approx(0.9, abs=0.01))


@pytest.mark.parametrize(("blow", "cause"), [(signal.SIGKILL, "has ended"), (signal.SIGSTOP, "no answer")])
def test_a_dead_or_hung_worker_is_a_device_error_from_then_on(old_python, doubler, blow, cause):
    worker = WorkerRuntime(old_python, "CPU", run_timeout_s=0.5)
    network = doubler.load("net", worker)
    worker.process.send_signal(blow)
    with pytest.raises(DeviceError, match=cause):
        network(ONES)
    assert worker.process.poll() is not None
    with pytest.raises(DeviceError):
        network(ONES)


def test_no_stick_is_reported_by_the_worker(old_python):
    with pytest.raises(DeviceError, match="no device MYRIAD here"):
        open_runtime(None, "myriad")


def test_a_wrong_interpreter_is_explained(tmp_path):
    too_new = "openvino.runtime|no device MYRIAD"  # The module lasted longer than the plugin.
    for python, cause in [(tmp_path / "absent", "Cannot start"), (Path(sys.executable), too_new)]:
        with pytest.raises(DeviceError, match=cause):
            WorkerRuntime(python)
