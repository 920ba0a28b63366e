import numpy as np
import pytest

from hal.detectors.box_follower import BoxFollower
from hal.detectors.boxes import BoxNetDetector, Candidates

IMAGE = np.zeros((64, 64, 3), np.uint8)


class Finding(BoxNetDetector):
    def __init__(self, *chances):
        self.class_names, self._size, self.chances = ("car", "van", "bus"), (64, 64), chances

    def find(self, fitted, min_score):
        boxes = np.array([[20 * n, 0, 20 * n + 10, 10] for n in range(len(self.chances))], np.float32)
        return Candidates(boxes, np.full(len(boxes), 0.99), np.log(self.chances))


def test_a_doubtful_box_comes_again_faintly_as_its_next_likeliest_class():
    found = Finding([0.1, 0.6, 0.3], [0.98, 0.01, 0.01]).detect_all(IMAGE, 0.01)
    assert [(box.x, box.label) for box in found] == [(24.5, 0), (4.5, 1), (4.5, 2)]
    assert [box.score for box in found] == pytest.approx([0.97, 0.594, 0.074], abs=0.001)


def test_the_next_likeliest_class_is_never_followed():
    boxes = Finding([0.01, 0.98, 0.01])
    follower = BoxFollower(boxes, "van")
    assert follower.detect(IMAGE)
    boxes.chances = [[0.5, 0.4999, 0.0001]]
    assert follower.detect(IMAGE) is None
