from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch

from hal.contracts.vision import Detection
from hal.detectors import boxes
from hal.detectors.loading import load_box_detector
from hal.errors import InputError
from hal.runtimes.choice import open_runtime
from rc_async.training.boxes.crops import Crops
from rc_async.training.boxes.evaluation import CocoMatches
from rc_async.training.boxes.loss import Example, box_loss, make_batch
from rc_async.training.boxes.network import BoxNet


def perfect_cells(targets, classes):
    cells = torch.zeros(*targets.shape[:3], boxes.CLASSES.start + classes)
    cells[..., boxes.CENTRE] = torch.where(targets[..., 0] == 1, 12, -12)
    cells[..., boxes.FIT] = 12
    cells[..., boxes.REACH] = targets[..., 2:6]
    cells[..., boxes.CLASSES] = 24 * torch.eye(classes)[targets[..., 6].long()]
    return cells


@pytest.mark.parametrize("seed", range(10))
def test_what_is_taught_costs_nothing_and_decodes_to_the_labels(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, 20, (2, 2)) + np.array([[0], [64]])
    labelled = np.hstack([corners, corners + rng.uniform(3, 44, (2, 2))])
    _, targets = make_batch([Example(np.zeros((128, 128, 3), np.uint8), labelled, np.array([0, 2]))])
    cells = perfect_cells(targets, 3)
    assert sum(box_loss(cells.permute(0, 3, 1, 2), targets).values()) < 0.01
    found, _, logits = boxes._decode(cells[0].numpy(), 0.25)
    labels = logits.argmax(1)
    assert sorted(labels) == [0, 2]
    np.testing.assert_allclose(found[np.argsort(labels)], labelled, atol=0.01)


def test_a_batch_with_no_object_has_a_finite_loss():
    images, targets = make_batch(
        [Example(np.zeros((32, 32, 3), np.uint8), np.zeros((0, 4)), np.zeros(0, int))]
    )
    assert all(term.isfinite() for term in box_loss(BoxNet(2, (8, 8))(images), targets).values())


def test_crops_keep_boxes_on_their_objects():
    image = np.full((200, 300, 3), 114, np.uint8)
    image[90:110, 130:160] = 255
    crops = Crops([Example(image, np.array([[130.0, 90, 160, 110]]), np.array([0]))], 640, variety=0.5)
    for seed in range(10):
        crop = crops.draw(np.random.default_rng(seed))
        grey = crop.image[..., 1]
        x, y, width, height = cv2.boundingRect(np.uint8(grey > (int(grey.max()) + int(grey.min())) / 2))
        np.testing.assert_allclose(crop.boxes[0], [x, y, x + width, y + height], atol=0.8)


def test_coco_precision():
    car = Detection(50, 50, 20, 20, 1.0)
    shifted = replace(car, x=54.0)  # An overlap of 2/3 passes four of the ten thresholds.
    matches = CocoMatches([[car], [car], [car]], [[car], [shifted], []], ["car", "van"])
    assert matches.precision([0, 0]).by_class == {"car": pytest.approx(100)}
    partly = matches.precision([1])
    assert (partly.ap, partly.ap50, partly.ap75) == pytest.approx((40, 100, 0))
    assert matches.precision([2]).ap == 0
    assert matches.precision().ap50 == pytest.approx(100 * 67 / 101)


def test_a_manifest_with_other_classes_is_refused(tmp_path):
    BoxNet(2, (8, 8)).export(tmp_path, (32, 32), ["only"])
    with pytest.raises(InputError, match="cannot give the classes"):
        load_box_detector(tmp_path, open_runtime())
