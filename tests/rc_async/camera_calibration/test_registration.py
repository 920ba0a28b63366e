import cv2
import numpy as np
import pytest

from benchmarks.trials.camera_pictures import SIZE, disturbed, error_px, noisy, photograph, turned
from hal.video.footage import open_footage
from rc_async.camera_calibration.registration import ReferenceView, Verdict
from rc_async.geometry.homography import project
from rc_async.geometry.lens import make_lens
from sims.chessboard import lay_chessboard
from sims.floor import make_floor
from tests.support.pinhole import FISHEYE, Pinhole

STILL = np.eye(3)


def compare(reference, later, rng, lens=None):
    view = ReferenceView(noisy(reference, rng), SIZE, lens)
    view.register(noisy(later, rng), STILL)
    return view.register(noisy(later, rng), STILL)


@pytest.fixture(params=["floors/0", "floors/1", "floors/2", "lego_overhead/*1.avi", "real_tags/cam_0*", 0, 1])
def scenes(request):
    """Two pictures by a camera that stood still. A robot or a person may have moved between them."""
    if isinstance(request.param, int):
        return [make_floor(np.random.default_rng(request.param), SIZE)] * 2
    folder, name = request.param.split("/")
    folder = request.getfixturevalue("real_data") / folder
    if name.isdigit():
        return [cv2.imread(sorted(folder.glob("*.jpg"))[int(name)])[:768]] * 2
    frames = [frame for path in sorted(folder.glob(name)) for frame in open_footage(path).frames]
    return frames[0], frames[-1]


def test_light_and_things_in_the_way_are_not_taken_for_a_move(scenes):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        later = disturbed(photograph(scenes[1]), rng)
        assert compare(photograph(scenes[0]), later, rng).verdict is Verdict.SAME


@pytest.mark.parametrize("shift_px", [5, 18])
def test_a_small_shift_is_measured(scenes, shift_px):
    rng = np.random.default_rng(shift_px)
    true = turned(rng, shift_px)
    verdict, found = compare(photograph(scenes[0]), photograph(scenes[1], true), rng)
    assert verdict is Verdict.SHIFTED and error_px(found, true) < 3


def test_a_large_move_is_never_taken_for_a_small_one_even_on_tiles(scenes):
    for seed in range(2):
        rng = np.random.default_rng(seed)
        true = turned(rng, 100)
        verdict, found = compare(photograph(scenes[0]), photograph(scenes[1], true), rng)
        assert verdict is Verdict.DIFFERENT or error_px(found, true) < 3


@pytest.mark.parametrize("is_plain", [False, True])
def test_the_sheet_may_be_nudged_or_taken_away(is_plain):
    rng = np.random.default_rng(0)
    floor = np.full((480, 640, 3), 150, np.uint8) if is_plain else make_floor(rng, SIZE)
    laid, nudged = (
        lay_chessboard(floor, (9, 6), np.array([[20, 0, x], [0, 20, 240], [0, 0, 1.0]]), rng)
        for x in (320, 332)
    )
    for later in nudged, floor, floor // 30:
        assert compare(laid, later, rng).verdict in (Verdict.SAME, Verdict.UNKNOWN)


def test_a_fisheye_is_registered_without_its_distortion():
    rng, camera = np.random.default_rng(0), Pinhole(**FISHEYE)
    floor = cv2.resize(make_floor(rng, SIZE), None, fx=2, fy=2)
    matrix = np.array([[190, 0, 319.5], [0, 190, 239.5], [0, 0, 1]])
    pixels = np.indices(SIZE[::-1])[::-1].transpose(1, 2, 0).reshape(-1, 1, 2).astype(float)
    straight = cv2.fisheye.undistortPoints(pixels, matrix, np.array(camera.distortion), P=matrix)
    true = matrix @ cv2.Rodrigues(np.radians([1, -2, 1.0]))[0] @ np.linalg.inv(matrix)
    before, after = (
        cv2.remap(
            floor,
            (project(back, straight[:, 0]) + np.array([320, 240])).reshape(480, 640, 2).astype(np.float32),
            None,
            1,
        )
        for back in (STILL, np.linalg.inv(true))
    )
    verdict, found = compare(before, after, rng, make_lens(camera.lens))
    assert verdict is Verdict.SHIFTED and error_px(found, true) < 1


@pytest.mark.parametrize("shift_px", [12, 100])
def test_black_bars_and_a_caption_are_no_proof_of_standing_still(scenes, shift_px):
    def framed(image):
        image = cv2.copyMakeBorder(image[50:-50, 20:-20], 50, 50, 20, 20, cv2.BORDER_CONSTANT)
        return cv2.putText(image, "CAM 1  12:00", (30, 80), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (255, 255, 255), 2)

    rng = np.random.default_rng(1)
    true = turned(rng, shift_px)
    verdict, found = compare(framed(photograph(scenes[0])), framed(photograph(scenes[1], true)), rng)
    assert verdict is not Verdict.SAME
    assert verdict is not Verdict.SHIFTED or error_px(found, true) < 3
