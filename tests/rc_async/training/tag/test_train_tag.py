import math

import cv2
import numpy as np

from hal.detectors.aruco import ArucoDetector
from hal.runtimes.model_folder import ModelFolder
from rc_async.assembly.detector_choice import choose_detector
from rc_async.cli.app import run
from sims.floor import make_floor
from sims.scenes.markers import Patterns
from sims.scenes.scene import SceneMaker


def test_the_labels_of_scenes_agree_with_aruco():
    patterns = Patterns(0)
    scenes = SceneMaker(np.random.default_rng(0), patterns)
    errors = []
    for scene in (scenes.make(most_markers=1) for _ in range(800)):
        (marker,) = scene.markers
        found = ArucoDetector().detect(scene.image)
        if found and marker.cells is patterns.tag:
            (_, down_x, x), (_, down_y, y), _ = marker.placement
            errors.append(
                (
                    found.x - x,
                    found.y - y,
                    math.remainder(found.heading_rad - math.atan2(-down_y, -down_x), math.tau),
                )
            )
    assert len(errors) > 20
    assert (abs(np.median(errors, axis=0)) < (0.1, 0.1, 0.02)).all()


def test_the_command_writes_a_model_that_loads_and_never_overwrites_it(tmp_path):
    cv2.imwrite(str(tmp_path / "floor.png"), make_floor(np.random.default_rng(0), (200, 150)))
    out = tmp_path / "model"
    command = ["train-tag", "--out", str(out), "--backgrounds", str(tmp_path), "--tag-id", "5"]
    command += ["--search-steps", "2", "--reader-steps", "2"]
    assert run(command) == 0
    assert ModelFolder.open(out, "tag").setting("tag_id") == 5
    assert choose_detector(out, tag_id=5).detect(np.zeros((48, 64, 3), np.uint8)) is None
    assert run(command) == 2
