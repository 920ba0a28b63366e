"""A user's own photos, and a user's own detector."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from hal.contracts.viewpoint import GRID, View
from hal.contracts.vision import Detection
from hal.errors import InputError
from hal.runtimes.choice import open_runtime
from rc_async.viewpoint.data import detections as detections_module
from rc_async.viewpoint.data.cache import cache_folder
from rc_async.viewpoint.data.detections import ViewDetections
from rc_async.viewpoint.data.photos import read_scenes
from rc_async.viewpoint.evaluation.baselines import best_fixed_rule
from rc_async.viewpoint.selector import Selector
from rc_async.viewpoint.training.recipe import PRESETS, WarmStart
from rc_async.viewpoint.training.selector import SelectorTrainer
from rc_async.viewpoint.view_forecast import FORECAST_SLOTS, MIRRORED

BEST = View(45, 30, 40)


class BrightnessDetector:
    """Finds the object with the picture's brightness as its score, and misses it in the dark."""

    class_names = ("person", "Tractor")

    def __init__(self):
        self.calls = 0

    def detect_all(self, image, min_score):
        self.calls += 1
        tractor = Detection(23.5 if image.mean() > 150 else 2, 15.5, 24, 16, image.mean() / 255, label=1)
        return [tractor, Detection(5, 5, 4, 4, 0.9, label=0)]


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder = tmp_path / "Mes données"
    for split, scene, shade in ("Train", "Farm A ", 0), ("Train", "b/", 1), ("test", "c_", 2):
        for view in GRID:
            image, label = (folder / kind / split / f"{scene}{view}" for kind in ("images", "labels"))
            for path in image, label:
                path.parent.mkdir(parents=True, exist_ok=True)
            picture = np.full((32, 48, 3), 204 if view == BEST else 100 + shade, np.uint8)
            cv2.imencode(".png", picture)[1].tofile(image.with_suffix(".PNG"))
            label.with_suffix(".txt").write_bytes(b"\xef\xbb\xbf0 0.5 0.5 0.5 0.5\r\n")
    (folder / "classes.txt").write_text("tractor\n")
    return folder


@pytest.fixture
def detector(tmp_path, monkeypatch):
    fake = BrightnessDetector()
    fake.path = tmp_path / "mine.onnx"
    fake.path.write_bytes(b"first")
    monkeypatch.setattr(detections_module, "load_box_detector", lambda path, runtime: fake)
    return fake


def detections_of(photos, detector):
    return ViewDetections(read_scenes(photos, "train"), detector.path, runtime=None)


def test_own_photos_are_scored_with_classes_matched_by_name(photos, detector):
    detections = detections_of(photos, detector)
    assert detections.scores == pytest.approx(np.tile([0.8 * (view == BEST) for view in GRID], (2, 1)))
    assert detections.precision(np.full((2, 3), GRID.index(BEST))).by_class == pytest.approx({"tractor": 100})
    assert GRID[best_fixed_rule(detections).argmax()] == BEST


def test_own_photos_train_a_forecasting_selector(photos, detector, tmp_path):
    detections = detections_of(photos, detector)
    recipe = replace(PRESETS["forecast"], side_px=16, steps=2048, warm_start=WarmStart(steps=60, sketches=9))
    SelectorTrainer(detections, tmp_path / "checkpoints").train(recipe, tmp_path / "selector")
    selector, view = Selector(tmp_path / "selector", open_runtime()), GRID.index(BEST)
    forecast = selector.extract(detections.pictures(selector.preprocess)(0, view))[FORECAST_SLOTS[view]]
    assert forecast.argmax() in (view, MIRRORED[view])
    names_in_the_first_release = {"ppo-1f609cd1b9c66d36.pt", "warm-cc57a3f702c2cfe9.pt"}
    assert {path.name for path in tmp_path.glob("checkpoints/*.pt")} == names_in_the_first_release


def test_a_view_is_detected_again_only_when_it_the_detector_or_the_cache_has_changed(photos, detector):
    def calls():
        detector.calls = 0
        detections_of(photos, detector)
        return detector.calls

    assert (calls(), calls()) == (150, 0)
    next(cache_folder().rglob("*.npz")).write_bytes(b"PK\x03\x04 cut short")
    assert calls() == 75
    cv2.imencode(".png", np.zeros((9, 9, 3), np.uint8))[1].tofile(next(photos.glob("images/Train/b/*")))
    assert calls() == 75
    detector.path.write_bytes(b"second")
    assert calls() == 150


def test_a_detector_without_the_classes_is_refused(photos, detector):
    detector.class_names = ("person", "car")
    with pytest.raises(InputError, match=r"mine\.onnx.*lacks.*tractor"):
        detections_of(photos, detector)


@pytest.mark.parametrize(
    ("new_name", "message"),
    [
        ("c_.txt", f"lacks 1 of its 75 photos, such as {GRID[0]}"),
        ("IMG_0001.png", "IMG_0001.png: its name does not give its place"),
        ("c_yaw010_pitch30_dist30.png", "dist30.png: .* no place in the grid"),
        (f"c_{GRID[1]} (2).png", "same scene and place"),
    ],
)
def test_a_misnamed_photo_is_named(photos, new_name, message):
    (photos / f"images/test/c_{GRID[0]}.PNG").rename(photos / "images/test" / new_name)
    with pytest.raises(InputError, match=message):
        read_scenes(photos, "test")
