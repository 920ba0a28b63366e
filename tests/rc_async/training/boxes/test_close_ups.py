import cv2
import numpy as np
import pytest
import torch

from hal.detectors import close_up
from hal.detectors.loading import load_box_detector
from hal.errors import InputError
from hal.runtimes.choice import open_runtime
from rc_async.training.boxes.close_ups import CloseUps, close_up_loss
from rc_async.training.boxes.loss import Example
from rc_async.training.boxes.network import BoxNet, CloseUpNet


def one_white_box(rng):
    image = np.full((200, 300, 3), 114, np.uint8)
    (left, top), (width, height) = rng.integers(0, 120, 2), rng.integers(20, 80, 2)
    image[top : top + height, left : left + width] = 255
    return Example(image, np.array([[left, top, left + width, top + height]], float), np.array([1]))


@pytest.mark.parametrize("seed", range(5))
def test_what_is_taught_lies_on_the_object_in_every_close_up(seed):
    rng = np.random.default_rng(seed)
    mistake = np.array([[250, 20, 290, 60]], np.float32)
    pictures, shares, labels, is_object = CloseUps([one_white_box(rng)], [mistake], variety=0).batch(rng)
    assert 0 < is_object.sum() < len(is_object)
    assert (labels == 1).all()
    for picture, edges, shown in zip(pictures[:, 0].numpy(), shares.numpy(), is_object, strict=True):
        x, y, width, height = cv2.boundingRect(np.uint8(picture > np.log((184 + 32) / 128)))
        expected = edges.clip(0, 1) * close_up.SIDE_PX if shown else np.zeros(4)
        np.testing.assert_allclose([x, y, x + width, y + height], expected, atol=0.6)


def test_a_batch_of_mistakes_alone_has_a_finite_loss():
    outputs = CloseUpNet(2)(torch.zeros(2, 3, close_up.SIDE_PX, close_up.SIDE_PX))
    terms = close_up_loss(outputs, torch.zeros(2, 4), torch.zeros(2).long(), torch.zeros(2).bool())
    assert all(term.isfinite() for term in terms.values())


def test_a_close_up_with_other_classes_is_refused(tmp_path):
    BoxNet(2, (8, 8)).export(tmp_path, (32, 32), ["one", "two"], CloseUpNet(3))
    with pytest.raises(InputError, match="wrong shape"):
        load_box_detector(tmp_path, open_runtime())
