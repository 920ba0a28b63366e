import math

import cv2
import numpy as np
import pytest

from hal.detectors.aruco import ArucoDetector
from hal.detectors.change_detector import FRAMES_PER_ROUND, ChangeDetector
from hal.detectors.tag_marker import SYMMETRIES, symmetries, tag_cells
from hal.errors import InputError
from rc_async.assembly.detector_choice import choose_detector
from sims.floor import make_floor
from sims.pose import Pose
from sims.renderer import Renderer
from tests.support.markers import paste_marker

FLOOR = make_floor(np.random.default_rng(5), (640, 480))
either_detector = pytest.mark.parametrize("name", ["cnn", "aruco"])


def position(found):
    return found.x, found.y


@either_detector
@pytest.mark.parametrize("angle_deg", [0, 37, 90, 180, 301])
def test_gives_the_centre_the_side_and_the_direction_of_the_top_edge(name, angle_deg):
    found = choose_detector(detector=name).detect(paste_marker(FLOOR, 200.3, 150.7, 50, angle_deg))
    assert position(found) == pytest.approx((200.3, 150.7), abs=0.2)
    assert found.width == pytest.approx(50, abs=1)
    assert abs(math.remainder(found.heading_rad - math.radians(-90 - angle_deg), math.tau)) < 0.02


def test_a_mirrored_tag_still_points_with_its_top_edge():
    found = choose_detector().detect(cv2.flip(paste_marker(FLOOR, 200, 150, 40, -60), 1))
    assert position(found) == pytest.approx((439, 150), abs=0.2)
    assert math.degrees(found.heading_rad) == pytest.approx(-150, abs=1)


@pytest.mark.parametrize(
    ("size", "side_px"),
    [((1920, 1080), 12), ((1920, 1080), 600), ((333, 1001), 30), ((40, 31), 18), ((640, 480), 320)],
)
def test_takes_any_frame_size(size, side_px):
    x, y = size[0] - 0.8 * side_px, size[1] - 0.8 * side_px
    found = choose_detector().detect(paste_marker(cv2.resize(FLOOR, size), x, y, side_px, 10))
    assert position(found) == pytest.approx((x, y), abs=0.3 + side_px / 500)


@pytest.mark.parametrize("size", [(1, 1), (1, 900), (5, 3), (480, 640)])
@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_frame_holds_nothing(size, level):
    assert choose_detector().detect(np.full((*size, 3), level, np.uint8)) is None


def crowd(ids, side_px, dictionary=cv2.aruco.DICT_4X4_50):
    image = FLOOR
    for slot, marker_id in enumerate(ids):
        x, y = 45 + 78 * (slot % 8), 40 + 66 * (slot // 8)
        image = paste_marker(image, x, y, side_px, 23 * slot, marker_id=marker_id, dictionary=dictionary)
    return image


@pytest.mark.parametrize("side_px", [14, 36])
def test_picks_the_tag_out_of_all_fifty_and_takes_no_other_for_it(side_px):
    others = crowd(range(1, 50), side_px)
    assert choose_detector().detect(others) is None
    assert choose_detector().detect(cv2.flip(others, 0)) is None
    assert position(choose_detector().detect(paste_marker(others, 400, 440, side_px))) == pytest.approx(
        (400, 440), abs=0.3
    )


@pytest.mark.parametrize("dictionary", [cv2.aruco.DICT_5X5_50, cv2.aruco.DICT_6X6_50])
def test_finer_markers_are_not_the_tag(dictionary):
    assert choose_detector().detect(crowd(range(30), 36, dictionary)) is None


def test_follows_a_vehicle_that_starts_turns_and_jumps():
    renderer, detector = Renderer(seed=3), choose_detector()
    poses = [Pose(70 + step**2 / 2, 400 - 5 * step, step / 3) for step in range(30)] + [Pose(90, 60, 1)] * 2
    for pose in poses:
        assert position(detector.detect(renderer.render(pose))) == pytest.approx(pose[:2], abs=0.3)


def test_follows_the_tag_when_the_frame_shrinks():
    detector = choose_detector()
    image = paste_marker(FLOOR, 500.5, 400.5, 60)
    detector.detect(image)
    assert position(detector.detect(cv2.resize(image, (320, 240)))) == pytest.approx((250, 200), abs=0.3)


@either_detector
def test_stays_on_its_tag_when_a_larger_copy_appears(name):
    detector = choose_detector(detector=name)
    detector.detect(paste_marker(FLOOR, 100, 300, 38))
    with_copy = paste_marker(FLOOR, 400, 120, 70)
    for x in (104, 110, 160, 165):
        assert position(detector.detect(paste_marker(with_copy, x, 300, 38))) == pytest.approx(
            (x, 300), abs=0.3
        )


def test_waits_for_a_hidden_tag_before_it_settles_for_a_copy():
    detector = choose_detector()
    copy_only = paste_marker(FLOOR, 400, 120, 70)
    detector.detect(paste_marker(FLOOR, 100, 300, 38))
    detector.detect(paste_marker(copy_only, 100, 300, 38))
    assert [detector.detect(copy_only) for _ in range(5)] == [None] * 5
    assert detector.detect(paste_marker(copy_only, 170, 300, 38)).x == pytest.approx(170, abs=0.3)
    assert [detector.detect(copy_only) for _ in range(50)][-1].x == pytest.approx(400, abs=0.3)


@pytest.mark.parametrize(("side_px", "light"), [(12, 1), (38, 0.15), (200, 1)])
def test_a_tag_that_comes_after_a_wait_is_found_in_its_first_frame(side_px, light):
    detector, rng = choose_detector(), np.random.default_rng(0)
    for x, y in rng.uniform(0.7 * side_px, np.subtract((640, 480), 0.7 * side_px), (15, 2)):
        for _ in range(2):
            assert detector.detect(cv2.convertScaleAbs(FLOOR, alpha=light)) is None
        image = cv2.convertScaleAbs(paste_marker(FLOOR, x, y, side_px, x), alpha=light)
        assert position(detector.detect(image)) == pytest.approx((x, y), abs=1)


def test_each_part_of_a_still_picture_has_one_turn_in_a_round():
    changes, due = ChangeDetector(), []
    for _ in range(1 + FRAMES_PER_ROUND):
        changes.see(np.zeros((10, 300), np.uint8))
        due.append([changes.is_due(left, 0, left + 9, 9) for left in range(0, 300, 10)])
    assert all(due[0]) and (np.sum(due[1:], axis=0) == 1).all()


def test_a_reused_buffer_does_not_make_the_tag_its_own_bystander():
    detector, buffer = choose_detector(), paste_marker(FLOOR, 100, 300, 38)
    detector.detect(buffer)
    buffer[:] = paste_marker(FLOOR, 500, 100, 38)
    assert detector.detect(buffer).x == pytest.approx(500, abs=0.3)


def test_the_runtimes_agree():
    litert, openvino = choose_detector(runtime="litert"), choose_detector(runtime="openvino")
    renderer = Renderer(seed=8)
    for step in range(40):
        image = renderer.render(Pose(80 + 9 * step, 100 + 150 * (step // 20), step / 5))
        assert position(litert.detect(image)) == pytest.approx(position(openvino.detect(image)), abs=0.05)


def test_another_id_is_found_by_aruco():
    image = paste_marker(paste_marker(FLOOR, 100, 100, 40), 300, 200, 40, marker_id=7)
    assert position(choose_detector(tag_id=7).detect(image)) == pytest.approx((300, 200), abs=0.3)


@pytest.mark.parametrize("tag_id", [-1, 50])
def test_an_id_outside_the_dictionary_is_refused(tag_id):
    with pytest.raises(InputError, match="0 to 49"):
        ArucoDetector(tag_id)


def test_turned_cells_match_the_matrices_that_turn_them():
    cells = tag_cells(0)
    centres = np.argwhere(cells.T) - 2.5
    for matrix, view in zip(SYMMETRIES, symmetries(cells), strict=True):
        assert sorted((centres @ matrix[:2, :2].T + 2.5).tolist()) == np.argwhere(view.T).tolist()
