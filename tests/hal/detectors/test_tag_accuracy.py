"""On photographs that training never saw. `pytest -s` prints the figures in docs/detector.md."""

import math

import cv2
import numpy as np
import pytest

from hal.detectors.aruco import ArucoDetector
from hal.video.footage import is_image, list_images, open_video, read_image
from rc_async.assembly.detector_choice import choose_detector
from sims.pose import Pose
from sims.renderer import Renderer
from tests.support.markers import paste_marker

FRAMES_PER_FLOOR = 50


def tilted_camera(tilt_deg):
    """600 px from the middle of the floor, with a focal length of 600 px."""
    cos, sin = math.cos(math.radians(tilt_deg)), math.sin(math.radians(tilt_deg))
    centre = np.array([[1, 0, 320], [0, 1, 240], [0, 0, 1]])
    return centre @ np.array([[1, 0, 0], [0, cos, 0], [0, -sin / 600, 1]]) @ np.linalg.inv(centre)


def trial_frames(real_data, tag_px=38, streak_px=3, tilt_deg=0, gain=1.0, quality=80):
    rng, camera = np.random.default_rng(0), tilted_camera(tilt_deg)
    for file in list_images(real_data / "floors"):
        floor = cv2.resize(read_image(file), (640, 640), interpolation=cv2.INTER_AREA)[:480]
        renderer = Renderer(seed=0, tag_px=tag_px, floor=floor, floor_to_image=camera, noise_levels=3 / gain)
        margin = tag_px + tilt_deg * 1.5
        for _ in range(FRAMES_PER_FLOOR):
            x, y, heading, course = rng.uniform((margin, margin, 0, 0), (640 - margin, 480 - margin, 7, 7))
            right, down = streak_px / 2 * math.cos(course), streak_px / 2 * math.sin(course)
            image = renderer.render(Pose(x - right, y - down, heading), Pose(x + right, y + down, heading))
            _, jpeg = cv2.imencode(
                ".jpg", cv2.convertScaleAbs(image, alpha=gain), [cv2.IMWRITE_JPEG_QUALITY, quality]
            )
            truth = camera @ (x, y, 1)
            yield cv2.imdecode(jpeg, cv2.IMREAD_COLOR), truth[:2] / truth[2]


def search(detector, image):
    detector.forget()
    return detector.detect(image)


def share_and_rms(detector, frames):
    found = [(search(detector, image), truth) for image, truth in frames]
    errors = [math.dist((tag.x, tag.y), truth) for tag, truth in found if tag]
    return len(errors) / len(frames), math.sqrt(np.mean(np.square(errors))) if errors else math.nan


@pytest.mark.parametrize(
    ("conditions", "least_share"),
    [
        ({}, 0.99),
        ({"tag_px": 12, "streak_px": 0}, 0.99),
        ({"tag_px": 120}, 0.99),
        ({"tilt_deg": 45}, 0.99),
        ({"gain": 0.15}, 0.99),
        ({"quality": 20}, 0.99),
        ({"tag_px": 40, "streak_px": 15}, 0.95),
    ],
    ids=str,
)
def test_finds_the_tag_on_photographed_floors(real_data, conditions, least_share):
    frames = list(trial_frames(real_data, **conditions))
    share, rms_px = share_and_rms(choose_detector(), frames)
    aruco_share, aruco_rms_px = share_and_rms(ArucoDetector(), frames)
    print(f"\n{conditions}: {share:.1%}, {rms_px:.2f} px; cv2.aruco {aruco_share:.1%}, {aruco_rms_px:.2f} px")
    assert share >= max(least_share, aruco_share)
    assert rms_px <= 0.6


@pytest.mark.parametrize("border", [0.04, 0])
def test_finds_a_tag_with_a_thin_border_or_none_on_cluttered_photos(real_data, border):
    rng = np.random.default_rng(1)
    photos = [
        cv2.resize(read_image(file), (640, 360)) for file in list_images(real_data / "yolo_mark/data/img")
    ]
    frames = []
    for photo in photos * 5:
        x, y, side_px, angle_deg = rng.uniform((60, 60, 20, 0), (580, 300, 60, 360))
        frames.append((paste_marker(photo, x, y, side_px, angle_deg, border=border), (x, y)))
    share, rms_px = share_and_rms(choose_detector(), frames)
    aruco_share, _ = share_and_rms(ArucoDetector(), frames)
    print(f"\nborder {border}: {share:.1%}, {rms_px:.2f} px; cv2.aruco {aruco_share:.1%}")
    assert share >= 0.95
    assert rms_px <= 0.6


def test_finds_every_real_tag_that_aruco_finds(real_data):
    detector = choose_detector()
    photos = map(read_image, list_images(real_data / "real_tags"))
    pairs = [(search(detector, photo), ArucoDetector().detect(photo)) for photo in photos]
    count, aruco_count = (sum(map(bool, column)) for column in zip(*pairs, strict=True))
    print(f"\nfound {count}; cv2.aruco {aruco_count}")
    assert aruco_count >= 14
    for ours, theirs in pairs:
        if theirs:
            assert math.dist((ours.x, ours.y), (theirs.x, theirs.y)) < 1 + 0.015 * theirs.width
            assert abs(math.remainder(ours.heading_rad - theirs.heading_rad, math.tau)) < 0.06


def test_finds_nothing_in_the_other_photos(real_data):
    detector = choose_detector()
    files = [file for file in real_data.rglob("*") if is_image(file) and file.parent.name != "real_tags"]
    assert len(files) > 200
    assert [file for file in files if search(detector, read_image(file))] == []


def test_finds_nothing_in_clips_of_a_robot_without_a_tag(real_data):
    detector = choose_detector()
    clips = [file for file in (real_data / "lego_overhead").iterdir() if file.stem != "LICENSE"]
    assert {detector.detect(frame) for clip in clips for frame in open_video(clip).frames} == {None}
