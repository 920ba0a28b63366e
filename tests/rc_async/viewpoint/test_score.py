import pytest

from hal.contracts.vision import Detection
from rc_async.viewpoint.data.score import average_recall, detection_score, with_hidden


def box(x, score=1.0, label=0):
    return Detection(x, 50, 20, 20, score, label=label)


TRUTHS = [box(50), box(100), box(150, label=1), box(200)]


def test_the_score_is_precision_times_recall_times_mean_confidence():
    found = [box(50, 0.9), box(101, 0.7), box(400, 0.6)]
    assert detection_score(found, TRUTHS) == pytest.approx(2 / 3 * 2 / 4 * 0.8)


def test_a_second_box_on_one_object_is_false_and_a_faint_one_does_not_count():
    assert detection_score([box(51, 0.5), box(50, 0.8), box(100, 0.1)], TRUTHS) == pytest.approx(
        0.5 * 0.25 * 0.8
    )


@pytest.mark.parametrize("found", [[], [box(150, 0.9)], [box(58, 0.9)]])
def test_without_a_true_positive_the_score_is_zero(found):
    assert detection_score(found, TRUTHS) == detection_score(found, []) == 0


def test_average_recall_counts_the_overlaps_that_each_truth_passes():
    found = [box(50, 0.9), box(104, 0.7), box(150, 0.9), box(200, 0.1)]  # Exact, 2/3, wrong class, faint.
    assert average_recall(found, TRUTHS) == pytest.approx((1 + 0.4) / 4)
    assert average_recall([], TRUTHS) == average_recall(found, []) == 0


def test_an_object_that_a_view_hides_counts_as_missed():
    views = [[box(50), box(100)], [box(50), box(150, label=1)], []]
    truths = with_hidden(views)
    assert [sorted(each.label for each in view) for view in truths] == [[0, 0, 1]] * 3
    assert [detection_score(*pair) for pair in zip(views, truths, strict=True)] == pytest.approx(
        [2 / 3, 2 / 3, 0]
    )
