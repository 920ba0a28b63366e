import asyncio
import base64
import contextlib
import itertools
import socket
import threading
import time
import traceback

import cv2
import numpy as np
import pytest

from hal.cameras.open import open_camera
from hal.cameras.picture import Picture
from hal.cameras.threaded import ThreadedCamera
from hal.errors import DeviceError, InputError
from hal.sightings.camera import CameraSightings
from sims.conformance.vision import check_camera
from sims.fakes import FakeDetector
from sims.serve.mjpeg import MjpegServer
from sims.virtual_time import ModelledOffload
from tests.support.web_camera import GREY, JPEG, web_server


@contextlib.asynccontextmanager
async def streaming():
    async def show():
        for number in itertools.count():
            server.show(np.full_like(GREY, number % 256))
            await asyncio.sleep(0.03)

    async with MjpegServer() as server:
        task = asyncio.create_task(show())
        yield server
        task.cancel()


async def test_an_mjpeg_stream_keeps_the_contract_and_leaves_no_thread():
    threads = set(threading.enumerate())
    async with streaming() as server:
        await check_camera(open_camera(server.url))
    for thread in set(threading.enumerate()) - threads:
        thread.join()


async def test_a_stream_that_ends_is_reported():
    async with contextlib.AsyncExitStack() as stack:
        async with streaming() as server:
            camera = await stack.enter_async_context(open_camera(server.url))
        with pytest.raises(DeviceError, match=server.url):
            while True:
                await camera.read()


async def test_sightings_go_on_over_a_stream_that_keeps_ending_and_changes_size():
    small, large = (cv2.imencode(".jpg", np.full((side, side, 3), 255, np.uint8))[1] for side in (16, 32))
    bodies = itertools.chain([small, b"no picture", b"\xff\xd8\xff\xd9" * 9], itertools.repeat(large))
    head = b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace\r\n\r\n"
    async with web_server(lambda request: head + bytes(next(bodies))) as host:
        source = CameraSightings(open_camera(f"http://{host}"), FakeDetector(), ModelledOffload())
        async with source:
            assert [(await source.next_sighting()).frame_size for _ in range(2)] == [(16, 16), (32, 32)]


async def test_a_login_is_sent_and_a_chunked_stream_is_read():
    def respond(request):
        if base64.b64encode(b"me:p@ss/1") not in request:
            return b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="camera"\r\n\r\n'
        head = b"HTTP/1.1 200 OK\r\nContent-Type: multipart/x-mixed-replace\r\nTransfer-Encoding: chunked\r\n"
        return head + b"\r\n%x\r\n%s\r\n" % (len(JPEG), JPEG)

    async with web_server(respond) as host:
        async with open_camera(f"HTTP://me:p@ss%2F1@{host}/my vidéo") as camera:
            assert np.array_equal((await camera.read()).image, GREY)
        with pytest.raises(DeviceError, match=r"(?s)401.*USER:PASSWORD"):
            await open_camera(f"http://me:wrong@{host}/").__aenter__()


async def test_other_video_over_http_is_left_to_opencv(tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "a.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 15, (64, 48))
    for _ in range(30):
        writer.write(GREY)
    writer.release()
    response = b"HTTP/1.0 200 OK\r\nContent-Type: video/avi\r\n\r\n" + (tmp_path / "a.avi").read_bytes()
    async with web_server(lambda request: response) as host, open_camera(f"http://{host}/a.avi") as camera:
        frame = await camera.read()
    assert frame.image.shape == GREY.shape and frame.captured_at is None


async def test_a_burst_reaches_a_quick_detector_whole_and_with_its_stamps():
    async def show():
        for burst in itertools.count():
            for number in range(5 * burst, 5 * burst + 5):
                server.show(np.full_like(GREY, 255), 100 + number / 8)
            await asyncio.sleep(0.4)

    async with MjpegServer() as server:
        task = asyncio.create_task(show())
        async with CameraSightings(open_camera(server.url), FakeDetector(), ModelledOffload(0)) as source:
            stamps = [(await source.next_sighting()).captured_at for _ in range(16)]
        task.cancel()
    steps = np.diff(stamps)
    assert all(steps > 0) and np.median(steps) == 1 / 8


async def test_a_clock_that_stands_still_gives_no_stamps():
    def pictures():
        while True:
            yield Picture(GREY, 5.0)
            time.sleep(0.002)

    async with ThreadedCamera("stuck", pictures) as camera:
        assert [(await camera.read()).captured_at for _ in range(3)][1:] == [None, None]


async def test_a_web_page_is_told_from_a_stream():
    async with web_server(lambda request: b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n") as host:
        with pytest.raises(DeviceError, match="web page"):
            await open_camera(f"http://{host}").__aenter__()


@pytest.mark.parametrize("scheme", ["http", "https", "rtsp"])
async def test_a_password_reaches_neither_the_error_nor_the_terminal(scheme, capfd):
    secret = "hunter" + "2"
    with socket.socket() as closed_port, pytest.raises(DeviceError) as caught:
        closed_port.bind(("127.0.0.1", 0))
        url = f"{scheme}://me:{secret}@127.0.0.1:{closed_port.getsockname()[1]}/?pwd={secret}&p={secret}"
        await open_camera(url).__aenter__()
    assert secret not in "".join([*traceback.format_exception(caught.value), *capfd.readouterr()])


@pytest.mark.parametrize(
    "spec",
    [
        "-1",
        "webcam",
        "http://",
        "http://me:se/cret@cam",
        "ftp://me:cret@cam",
        "https://cam#sha256=12",
        f"http://cam#sha256={0:064}",
        __file__,
    ],
)
def test_a_malformed_option_is_refused(spec):
    with pytest.raises(InputError, match="--camera") as caught:
        open_camera(spec)
    assert "cret" not in str(caught.value)


async def test_a_missing_device_says_what_to_try(tmp_path):
    with pytest.raises(DeviceError, match=r"(?s)no camera.*rc-async devices"):
        await open_camera(str(tmp_path / "video0")).__aenter__()


async def test_a_read_that_never_returns_blocks_neither_leaving_nor_reopening():
    released = threading.Event()

    def pictures():
        yield Picture(GREY)
        assert threading.current_thread().daemon
        released.wait()
        yield Picture(GREY)

    camera = ThreadedCamera("hung", pictures)
    for _ in range(2):
        async with camera:
            await camera.read()
    released.set()
