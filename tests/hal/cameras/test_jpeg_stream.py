import itertools
import random

import cv2
import numpy as np
import pytest

from hal.cameras.jpeg_stream import LARGEST_JPEG_BYTES, split_jpegs
from hal.errors import DeviceError


def jpeg(seed, *options, size=(24, 32)):
    pixels = np.random.default_rng(seed).integers(0, 256, (*size, 3), np.uint8)
    return cv2.imencode(".jpg", pixels, options)[1].tobytes()


def test_jpegs_of_every_kind_are_found_in_any_grouping():
    thumbnail = jpeg(0)
    with_thumbnail = b"\xff\xd8\xff\xe1" + (len(thumbnail) + 2).to_bytes(2) + thumbnail + jpeg(1)[2:]
    whole = [
        with_thumbnail,
        jpeg(2, cv2.IMWRITE_JPEG_PROGRESSIVE, 1),
        jpeg(3, cv2.IMWRITE_JPEG_RST_INTERVAL, 1),
    ]
    stream = jpeg(4)[900:] + b"--frame\r\n\r\n".join([whole[0], jpeg(5)[:-200], *whole[1:]])
    for longest in 1, 7, 500, len(stream):
        draw, cuts = random.Random(longest), [0]
        while cuts[-1] < len(stream):
            cuts.append(cuts[-1] + draw.randint(1, longest))
        assert [
            each.content for each in split_jpegs(stream[a:b] for a, b in itertools.pairwise(cuts))
        ] == whole


def test_a_jpeg_is_given_without_waiting_for_the_next_bytes():
    def chunks():
        yield jpeg(0)
        pytest.fail("it read on")

    assert next(split_jpegs(chunks())).content == jpeg(0)


def test_an_endless_or_enormous_frame_is_refused():
    with pytest.raises(DeviceError, match="MB"):
        list(split_jpegs([jpeg(0)[:-2], *[bytes(1 << 20)] * (LARGEST_JPEG_BYTES >> 20)]))
    with pytest.raises(DeviceError, match="9000×8"):
        list(split_jpegs([jpeg(0, size=(8, 9000))]))


def part(body, *headers):
    return b"\r\n".join([b"\r\n--frame", b"Content-Type: image/jpeg", *headers, b"", body])


def in_pieces(stream, size):
    return (stream[start : start + size] for start in range(0, len(stream), size))


@pytest.mark.parametrize("size", [1, 7, 500, 1 << 20])
def test_each_picture_has_its_own_parts_stamp(size):
    stream = part(jpeg(0), b"X-Timestamp: 12.000345")  # ESP32-CAM: since it booted.
    stream += part(jpeg(1))
    stream += part(jpeg(2)[:-200], b"X-Timestamp: 13.5", b"Content-Length: 99999")
    stream += part(jpeg(3), b"x-timestamp:1799081220.250000")  # mjpg-streamer: Unix time.
    stream += part(jpeg(4), b"X-Timestamp: 0.000000")
    stream += part(jpeg(5), b"X-Timestamp: 1799081220250")
    stamps = [each.captured_at for each in split_jpegs(in_pieces(stream, size))]
    assert stamps == [12.000345, None, 1799081220.25, None, None]


@pytest.mark.parametrize("size", [1, 7, 500, 1 << 20])
def test_a_frame_with_no_end_marker_is_read_by_its_length(size):
    bodies = [jpeg(0)[:-2], jpeg(1) + bytes(40), jpeg(2)[:-2]]
    stream = b"".join(part(body, b"Content-Length: %d" % len(body)) for body in bodies)
    assert [each.content for each in split_jpegs(in_pieces(stream, size))] == [jpeg(0), jpeg(1), jpeg(2)]


@pytest.mark.parametrize("error", [-300, 300])
def test_a_wrong_length_does_not_spoil_a_whole_frame(error):
    stream = b"".join(part(jpeg(n), b"Content-Length: %d" % (len(jpeg(n)) + error)) for n in range(3))
    assert [each.content for each in split_jpegs([stream])] == [jpeg(0), jpeg(1), jpeg(2)]
