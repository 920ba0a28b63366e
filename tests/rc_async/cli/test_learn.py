import json
from dataclasses import astuple, replace

import cv2
import numpy as np
import pytest
import torch

from benchmarks.clips import Take, bug, film, wood
from hal.detectors.boxes import BoxNetDetector
from hal.detectors.loading import load_box_detector, load_detector
from hal.runtimes.choice import open_runtime
from hal.runtimes.model_folder import ModelFolder
from hal.video.footage import read_image
from rc_async.cli.app import run
from rc_async.training.datasets.dataset import read_dataset
from tests.support.shapes import write_shapes

TAKE = Take(wood(), bug(), frames=60, size=(320, 180), passers=False)


@pytest.fixture(autouse=True)
def one_thread():
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


def command(*arguments):
    return run(list(map(str, arguments)))


def test_a_clip_teaches_a_detector_for_other_light(tmp_path):
    film(TAKE, tmp_path / "first.mp4")
    truth = film(replace(TAKE, seed=1, light=(0.5, 0.6, 0.7), lamp=0.3), tmp_path / "second.mp4")
    model, csv = tmp_path / "mój model", tmp_path / "track.csv"
    assert command("learn", tmp_path / "first.mp4", "--out", model, "--steps", 300) == 0
    assert command("track", tmp_path / "second.mp4", "--model", model, "--csv", csv) == 0
    found = np.genfromtxt(csv, delimiter=",", skip_header=1)[:, 1:3]
    assert (np.linalg.norm(found - truth, axis=1) < TAKE.length_px / 2).mean() >= 0.95
    assert load_detector(model, open_runtime()).detect(cv2.resize(wood(), TAKE.size)) is None
    assert read_image(model / "contact-sheet.png").size


def test_photos_teach_a_detector_for_both_runtimes(tmp_path, capsys):
    write_shapes(tmp_path / "images", tmp_path / "labels", 30)
    model = tmp_path / "model"
    assert command("learn", tmp_path, "--out", model, "--steps", 120, "--size", 96) == 0
    report = json.loads((model / "report.json").read_text())
    assert report["ap50"] > 90
    assert f"COCO AP {report['ap']:.1f}" in capsys.readouterr().out
    assert read_image(model / "loss.png").size
    photo = read_dataset(tmp_path).held_out[0]
    image = cv2.resize(read_image(photo.path), (640, 480))
    (truth,) = photo.objects(640, 480)
    first, second = (
        load_box_detector(model, open_runtime(name)).detect_all(image, 0.1)[0]
        for name in ("litert", "openvino")
    )
    assert (first.x, first.y, first.label) == (
        pytest.approx(truth.x, abs=15),
        pytest.approx(truth.y, abs=15),
        truth.label,
    )
    assert (first.x, first.y, first.score) == pytest.approx((second.x, second.y, second.score), rel=0.02)


def test_close_ups_tighten_the_boxes(tmp_path):
    write_shapes(tmp_path / "images", tmp_path / "labels", 30)
    model = tmp_path / "model"
    assert (
        command("learn", tmp_path, "--out", model, "--steps", 120, "--size", 96, "--close-up-steps", 120) == 0
    )
    once = BoxNetDetector(ModelFolder.open(model), open_runtime())
    twice = [load_box_detector(model, open_runtime(name)) for name in ("litert", "openvino")]
    errors = []
    for photo in read_dataset(tmp_path).held_out:
        image, (truth,) = cv2.resize(read_image(photo.path), (640, 480)), photo.objects(640, 480)
        found = [detector.detect_all(image, 0.1)[0] for detector in (once, *twice)]
        assert found[1].label == truth.label
        errors.append([np.abs(np.subtract(astuple(box)[:4], astuple(truth)[:4])).mean() for box in found])
    first_look, on_litert, on_openvino = np.mean(errors, axis=0)
    assert on_litert < 0.7 * first_look
    assert on_openvino == pytest.approx(on_litert, abs=0.1)
    assert twice[0].detect_all(np.full((480, 640, 3), 130, np.uint8), 0.25) == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.mp4"], "absent.mp4: no such video"),
        (["corrupt.mp4"], "corrupt.mp4: not a video"),
        (["photos"], "0-01.png: not an image"),
        (["corrupt.mp4", "--camera", "0"], "Add --record"),
        (["corrupt.mp4", "--size", "320"], "--size is for a dataset"),
        (["corrupt.mp4", "--close-up-steps", "9"], "--close-up-steps is for a dataset"),
        (
            ["new.gif", "--record", "5", "--camera", "sims.fakes:FakeCamera"],
            "new.gif: a clip's name must end in",
        ),
        (["new.mp4", "--record", "1", "--camera", "sims.fakes:FakeCamera"], "new.mp4: nothing moves"),
    ],
)
def test_bad_input_is_named_and_writes_no_model(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    write_shapes(tmp_path / "photos", tmp_path / "photos", 3)
    for name in ("corrupt.mp4", "photos/0-01.png"):
        (tmp_path / name).write_bytes(b"junk" * 100)
    assert command("learn", *arguments, "--out", "model") == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("name", ["model.json", "report.json"])
def test_earlier_work_is_kept(tmp_path, name):
    write_shapes(tmp_path, tmp_path, 3)
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    assert command("learn", tmp_path, "--out", tmp_path / "out") == 2
    assert (tmp_path / "out" / name).read_text() == "mine"
