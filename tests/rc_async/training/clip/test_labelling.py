from dataclasses import replace

import cv2
import numpy as np
import pytest

from benchmarks.clips import Take, bug, film, wood
from hal.errors import InputError
from rc_async.training.clip import frames
from rc_async.training.clip.labelling import label_clip

SMALL = Take(wood(), bug(), frames=80, size=(320, 180))
BLANK = np.full((9, 16, 3), 170, np.uint8)
GREY = np.full((90, 120, 4), (130, 130, 130, 255), np.uint8)
TWO_ENDS = np.full((60, 120, 4), (170, 170, 170, 255), np.uint8)
TWO_ENDS[:, :45, :3] = TWO_ENDS[:, 75:, :3] = (20, 20, 160)


def start_video(folder):
    return cv2.VideoWriter(str(folder / "clip.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 30, (640, 360))


@pytest.mark.parametrize(
    "take",
    [
        pytest.param(SMALL, id="a hand in most frames"),
        pytest.param(replace(SMALL, frames=260, parked=(0.1, 0.85)), id="parked for long, among passers"),
        pytest.param(replace(SMALL, length_px=150, speed_px=4, passers=False), id="large"),
        pytest.param(replace(SMALL, floor=BLANK, length_px=150, passers=False), id="large on a blank floor"),
        pytest.param(
            replace(SMALL, floor=BLANK, vehicle=TWO_ENDS, passers=False), id="partly floor-coloured"
        ),
        pytest.param(replace(SMALL, floor=BLANK, vehicle=GREY, seed=2), id="fainter than a passing shadow"),
        pytest.param(
            replace(SMALL, vehicle=bug().repeat(2, 0), length_px=165, speed_px=2, passers=False, seed=5),
            id="so large and slow that some floor is never bare",
        ),
        pytest.param(replace(SMALL, camera_sway_px=0.8, light=(0.4, 0.4, 0.5)), id="dim, with a tremble"),
    ],
)
def test_labels_are_on_the_vehicle(tmp_path, take):
    truth = film(take, tmp_path / "clip.mp4")
    clip = label_clip(tmp_path / "clip.mp4")
    assert len(clip.frames) == take.frames
    assert len(clip.vehicles) >= 30
    errors = [
        np.hypot(*(vehicle.centre - truth[vehicle.frame])) / take.length_px for vehicle in clip.vehicles
    ]
    assert np.median(errors) < 0.12
    assert max(errors) < 0.4


@pytest.mark.parametrize(
    ("take", "cause"),
    [
        (replace(SMALL, parked=(0, 1), passers=False), "nothing moves"),
        (replace(SMALL, camera_sway_px=8), "the camera moves. Fix"),
        (replace(SMALL, camera_sway_px=120), "the camera moves. Fix"),
        (replace(SMALL, frames=3), "too short"),
    ],
)
def test_a_clip_that_cannot_work_says_why(tmp_path, take, cause):
    film(take, tmp_path / "clip.mp4")
    with pytest.raises(InputError, match=rf"clip\.mp4: {cause}"):
        label_clip(tmp_path / "clip.mp4")


def test_exposure_that_drifts_over_clipped_highlights_is_no_motion(tmp_path):
    video = start_video(tmp_path)
    for index in range(20):
        frame = cv2.convertScaleAbs(wood(), alpha=0.9 + 0.3 * np.sin(index))
        video.write(cv2.rectangle(frame, (100, 100, 200, 120), (255, 255, 255), -1))
    video.release()
    with pytest.raises(InputError, match="nothing moves"):
        label_clip(tmp_path / "clip.mp4")


def test_a_blinking_light_is_no_vehicle(tmp_path):
    video = start_video(tmp_path)
    for index in range(20):
        video.write(cv2.circle(wood(), (96, 96), 9, (0, 0, 255 * (index % 2)), -1))
    video.release()
    with pytest.raises(InputError, match="nothing moves"):
        label_clip(tmp_path / "clip.mp4")


def test_a_fan_is_passed_over_for_a_smaller_vehicle(tmp_path):
    video = start_video(tmp_path)
    for index in range(25):
        frame = cv2.ellipse(wood(), (150, 130), (100, 80), 50 * index, 0, 360, (20, 20, 20), -1)
        cv2.ellipse(frame, (150, 130), (70, 20), 50 * index, 0, 360, (220, 220, 220), -1)
        video.write(cv2.circle(frame, (350 + 6 * index, 280), 8, (150, 90, 60), -1))
    video.release()
    for vehicle in label_clip(tmp_path / "clip.mp4").vehicles:
        assert vehicle.centre == pytest.approx((350 + 6 * vehicle.frame, 280), abs=3)


@pytest.mark.parametrize("textured", [False, True], ids=["plain floor", "wood"])
@pytest.mark.parametrize(
    "moves_at", [(30, 60), (65,)], ids=["moved twice", "in one place for most of the clip"]
)
def test_an_obstacle_that_is_moved_is_no_part_of_the_vehicle(tmp_path, moves_at, textured):
    video, corners = start_video(tmp_path), []
    for index in range(90):
        frame = wood() if textured else np.full((360, 640, 3), 180, np.uint8)
        moves = sum(index >= when for when in moves_at)
        left, top = 60 + 170 * moves, 100 + 70 * moves
        cv2.rectangle(frame, (left, top, 130, 24), (25, 25, 25), -1)
        # It drives to and fro along the obstacle, and in the end along the place where that first lay.
        left, top = (60, 124) if index >= 75 else (left, top)
        x, y = left - 20 + 9 * abs(index % 30 - 15), top - 29
        cv2.rectangle(frame, (x, y, 40, 30), (170, 120, 240), -1)
        video.write(cv2.rectangle(frame, (x + 12, y + 7, 16, 16), (25, 25, 25), -1))
        corners.append([(x, y), (x + 39, y + 29)])
    video.release()
    vehicles = label_clip(tmp_path / "clip.mp4").vehicles
    assert len(vehicles) >= 70
    for vehicle in vehicles:
        np.testing.assert_allclose(
            [vehicle.outline.min(0), vehicle.outline.max(0)], corners[vehicle.frame], atol=5
        )


def test_a_long_clip_is_sampled_or_refused(tmp_path, monkeypatch):
    film(replace(SMALL, frames=30), tmp_path / "clip.mp4")
    monkeypatch.setattr(frames, "_KEPT_FRAMES", 10)
    assert len(frames.sample_frames(tmp_path / "clip.mp4")) == 10
    monkeypatch.setattr(frames, "MAX_FRAMES", 29)
    with pytest.raises(InputError, match="limit of 29 frames"):
        frames.sample_frames(tmp_path / "clip.mp4")


def test_real_labels_hold_the_red_arrow_and_not_the_drawn_trail(real_data):
    clip = label_clip(real_data / "lego_overhead/robot_parcours_1.avi")
    assert len(clip.vehicles) >= 0.6 * len(clip.frames)
    for vehicle in clip.vehicles:
        _, green, red = cv2.split(clip.frames[vehicle.frame].astype(np.int16))
        arrow = np.median(np.argwhere(red - green > 60), axis=0)[::-1]
        assert np.hypot(*(vehicle.centre - arrow)) < 25
