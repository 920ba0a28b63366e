"""How well the detector did in one view."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from hal.contracts.inference import Tensor
from hal.contracts.vision import Detection
from hal.detectors.box_follower import MIN_SCORE
from hal.detectors.boxes import overlap

_MIN_OVERLAP = 0.5
_COCO_OVERLAPS = np.linspace(0.5, 0.95, 10)


def detection_score(found: Sequence[Detection], truths: Sequence[Detection]) -> float:
    """Eqns 3 and 4: precision × recall × the mean confidence of the true positives, and 0 with none."""
    claims, overlaps = _claims(found, truths)
    if not overlaps.size:
        return 0.0
    confidences = []
    for claim, row in zip(claims, overlaps, strict=True):
        if row.max() >= _MIN_OVERLAP:
            overlaps[:, row.argmax()] = 0
            confidences.append(claim.score)
    right = len(confidences)
    return right / len(claims) * right / len(truths) * float(np.mean(confidences)) if right else 0.0


def average_recall(found: Sequence[Detection], truths: Sequence[Detection]) -> float:
    """Over COCO's ten overlaps. It follows AP more closely than the score does, which takes any fair box."""
    _, overlaps = _claims(found, truths)
    return float(np.mean(overlaps.max(axis=0)[:, None] >= _COCO_OVERLAPS)) if overlaps.size else 0.0


def with_hidden(views: Sequence[Sequence[Detection]]) -> list[list[Detection]]:
    """One scene's labels, with a box that nothing can match for each object that a view does not show.

    Otherwise a view would gain by hiding the objects that are hard to detect.
    """
    shown = [Counter(box.label for box in boxes) for boxes in views]
    present: Counter[int] = Counter()
    for counts in shown:
        present |= counts
    return [
        [*boxes, *(Detection(-1e4, -1e4, 1, 1, 1, label=label) for label in (present - counts).elements())]
        for boxes, counts in zip(views, shown, strict=True)
    ]


def _claims(found: Sequence[Detection], truths: Sequence[Detection]) -> tuple[list[Detection], Tensor]:
    """The surest first, and each one's overlap with each truth of its class."""
    claims = sorted((box for box in found if box.score >= MIN_SCORE), key=lambda box: -box.score)
    same_class = np.equal.outer([box.label for box in claims], [box.label for box in truths])
    return claims, overlap(_edges(claims)[:, None], _edges(truths)) * same_class


def _edges(boxes: Sequence[Detection]) -> Tensor:
    edges = [(b.x - b.width / 2, b.y - b.height / 2, b.x + b.width / 2, b.y + b.height / 2) for b in boxes]
    return np.array(edges, np.float32).reshape(-1, 4)
