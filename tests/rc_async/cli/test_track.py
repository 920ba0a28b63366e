import csv
import struct

import cv2
import numpy as np
import pytest

from rc_async.cli.app import run
from rc_async.models import TAG
from sims.pose import Pose
from sims.renderer import Renderer

RENDERER = Renderer(seed=0, size=(320, 240))
ABSENT = Pose(-500, 0, 0)


def write_video(path, poses, codec="MJPG"):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 15, (320, 240))
    for pose in poses:
        writer.write(RENDERER.render(pose))
    writer.release()
    return path


def jpeg(pose):
    return cv2.imencode(".jpg", RENDERER.render(pose))[1].tobytes()


def track(source, out, *options):
    assert run(["track", str(source), "--csv", str(out), *options]) == 0
    header, *rows = csv.reader(out.read_text("utf-8").splitlines())
    assert header == ["frame", "x", "y", "score"] + ["file"] * source.is_dir()
    assert [int(row[0]) for row in rows] == list(range(len(rows)))
    return [(round(float(x)), round(float(y))) if x or y else None for _, x, y, *_ in rows]


def refusal(capsys, source, out, *options):
    assert run(["track", str(source), "--csv", str(out), *options]) == 2
    return capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.avi", "MJPG", ["--detector", "aruco"]),
        ("élan 1.MP4", "mp4v", []),
        ("a.mkv", "mp4v", ["--model", str(TAG)]),
    ],
)
def test_a_video_gets_a_row_for_every_frame(tmp_path, name, codec, options):
    video = write_video(tmp_path / name, [Pose(60, 80, 0), Pose(66, 80, 0), ABSENT, Pose(200, 100, 1)], codec)
    assert track(video, tmp_path / "new/out.csv", *options) == [(60, 80), (66, 80), None, (200, 100)]


def test_a_folder_is_taken_in_name_order_and_turned_by_exif(tmp_path):
    turn_clockwise = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x0112, 3, 1, 6, 0, 0)
    segment = b"\xff\xe1" + struct.pack(">H", len(turn_clockwise) + 2) + turn_clockwise
    (tmp_path / "c é.JPEG").write_bytes(b"\xff\xd8" + segment + jpeg(Pose(60, 80, 0))[2:])
    (tmp_path / "b.jpg").write_bytes(jpeg(ABSENT))
    (tmp_path / "a.jpg").write_bytes(jpeg(Pose(60, 80, 0)))
    (tmp_path / "._a.jpg").write_bytes(b"left by macOS")
    (tmp_path / "notes.txt").write_text("not an image")
    assert track(tmp_path, tmp_path / "out.csv") == [(60, 80), None, (239 - 80, 60)]


@pytest.mark.parametrize(("name", "codec"), [("a.avi", "MJPG"), ("a.mp4", "mp4v"), ("a.mkv", "mp4v")])
@pytest.mark.parametrize("kept", [0, 0.6])
def test_a_video_cut_short_is_named_and_leaves_no_file(tmp_path, capsys, name, codec, kept):
    video = write_video(tmp_path / name, [Pose(60 + step, 80, 0) for step in range(45)], codec)
    video.write_bytes(video.read_bytes()[: int(kept * video.stat().st_size)])
    message = refusal(capsys, video, tmp_path / "out.csv")
    assert name in message
    assert "corrupt" in message
    assert list(tmp_path.iterdir()) == [video]


def test_a_video_damaged_in_the_middle_is_refused(tmp_path, capsys):
    video = write_video(tmp_path / "a.mp4", [Pose(60 + step, 80, 0) for step in range(45)], "mp4v")
    data = np.fromfile(video, np.uint8)
    data[len(data) // 3 : len(data) // 2] = 0
    data.tofile(video)
    assert "corrupt" in refusal(capsys, video, tmp_path / "out.csv")


@pytest.mark.parametrize("content", [b"", b"words", jpeg(ABSENT)[:2000]], ids=["empty", "text", "cut"])
def test_a_corrupt_image_is_named(tmp_path, capsys, content):
    (tmp_path / "bad.jpg").write_bytes(content)
    assert "bad.jpg: not an image" in refusal(capsys, tmp_path, tmp_path / "out.csv")


def test_missing_footage_is_named(tmp_path, capsys):
    assert "no such video" in refusal(capsys, tmp_path / "a.mp4", tmp_path / "out.csv")
    assert "no images" in refusal(capsys, tmp_path, tmp_path / "out.csv")


def test_it_replaces_its_own_result_and_nothing_else(tmp_path, capsys):
    video = write_video(tmp_path / "a.avi", [ABSENT])
    assert track(video, tmp_path / "out.csv") == track(video, tmp_path / "out.csv") == [None]
    before = video.read_bytes()
    assert "not a result of `track`" in refusal(capsys, video, video)
    assert video.read_bytes() == before


def test_a_model_is_not_used_for_a_tag_that_it_does_not_know(tmp_path, capsys):
    video = write_video(tmp_path / "a.avi", [ABSENT])
    message = refusal(capsys, video, tmp_path / "out.csv", "--model", str(TAG), "--tag-id", "3")
    assert "not trained for tag 3" in message


def test_a_video_that_declares_more_than_it_shows_is_not_corrupt(tmp_path):
    video = write_video(tmp_path / "trimmed.mp4", [Pose(60 + step, 80, 0) for step in range(45)], "mp4v")
    data = bytearray(video.read_bytes())
    struct.pack_into(">I", data, data.rindex(b"elst") + 12, 1000)  # An edit list that keeps one second.
    video.write_bytes(data)
    assert track(video, tmp_path / "out.csv") == [(60 + step, 80) for step in range(15)]


def test_numbered_photos_come_in_order_and_each_row_names_its_file_as_text(tmp_path):
    names = ["-1.jpg", "7.25.jpg", "7.5.jpg", "=1+1.jpg", 'a, "é".jpg', "frame2.jpg", "frame10.jpg"]
    for index, name in enumerate(names):
        (tmp_path / name).write_bytes(jpeg(Pose(60 + 10 * index, 80, 0)))
    for _ in ("written", "replaced"):
        assert track(tmp_path, tmp_path / "out.csv") == [(x, 80) for x in range(60, 130, 10)]
    written = [row["file"] for row in csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines())]
    assert written == ["./-1.jpg", *names[1:3], "./=1+1.jpg", *names[4:]]
