import asyncio
import base64
import contextlib
import itertools
import os
import socket
import sys
import threading
import time
import traceback

import cv2
import numpy as np
import pytest

from hal.cameras.open import list_usb_cameras, open_camera
from hal.cameras.opencv import usb_pictures
from hal.cameras.picture import Picture
from hal.cameras.redact import redact
from hal.cameras.settings import CameraSettings
from hal.cameras.threaded import ThreadedCamera
from hal.errors import DeviceError, InputError
from hal.sightings.camera import CameraSightings
from sims.conformance.vision import check_camera
from sims.fakes import FakeDetector
from sims.serve.mjpeg import MjpegServer
from sims.virtual_time import ModelledOffload

GREY = np.full((48, 64, 3), 90, np.uint8)
JPEG = cv2.imencode(".jpg", GREY)[1].tobytes()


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


@contextlib.asynccontextmanager
async def web_server(respond):
    async def serve(reader, writer):
        writer.write(respond(await reader.readuntil(b"\r\n\r\n")))
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}"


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
        url = f"{scheme}://me:{secret}@127.0.0.1:{closed_port.getsockname()[1]}/?pwd={secret}"
        await open_camera(url).__aenter__()
    assert secret not in "".join([*traceback.format_exception(caught.value), *capfd.readouterr()])


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("rtsp://me:p@ss@cam/1", "rtsp://***@cam/1"),
        ("http://me:a/b?c#d@cam/", "http://***@cam/"),
        ("http://me:key=1@cam/", "http://***@cam/"),
        ("me:secret@cam", "***@cam"),
        ("http://cam/v.cgi?user=me&PWD=a@b&rate=5", "http://cam/v.cgi?user=me&PWD=***&rate=5"),
        ("rtsp://cam/user=me_password=x_channel=1", "rtsp://cam/user=me_password=***"),
        ("/dev/video0", "/dev/video0"),
    ],
)
def test_redaction(source, shown):
    assert redact(source) == shown


@pytest.mark.parametrize(
    "spec", ["-1", "webcam", "http://", "http://me:se/cret@cam", "ftp://me:cret@cam", __file__]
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


class Webcam:
    def __init__(self, exposure):
        self.controls = {
            cv2.CAP_PROP_AUTOFOCUS: 1,
            cv2.CAP_PROP_AUTO_EXPOSURE: 3,
            cv2.CAP_PROP_EXPOSURE: exposure,
        }
        self.released = threading.Event()
        self.release = self.released.set

    def get(self, control):
        return self.controls.get(control, 0)

    def isOpened(self):
        return True

    def set(self, control, value):
        if allowed := control in self.controls:
            self.controls[control] = value
        return allowed

    def read(self):
        time.sleep(0.002)
        return True, GREY


@pytest.mark.parametrize(("exposure", "fixed"), [(660, [0, 1, 200]), (80, [0, 3, 80])])
async def test_focus_is_locked_and_exposure_capped_and_both_are_given_back(monkeypatch, exposure, fixed):
    webcam = Webcam(exposure)
    monkeypatch.setattr(cv2, "VideoCapture", lambda *args: webcam)
    async with open_camera("0") as camera:
        for _ in range(30):
            await camera.read()
        assert list(webcam.controls.values()) == fixed
    webcam.released.wait()
    assert list(webcam.controls.values()) == [1, 3, exposure]


@pytest.mark.parametrize(("platform", "stamp"), [("linux", 81.2345), ("win32", None)])
def test_v4l2_gives_the_drivers_time(monkeypatch, platform, stamp):
    webcam = Webcam(80)
    webcam.controls[cv2.CAP_PROP_POS_MSEC] = 81234.5
    monkeypatch.setattr(cv2, "VideoCapture", lambda *args: webcam)
    monkeypatch.setattr(sys, "platform", platform)
    assert next(usb_pictures(0, CameraSettings())).captured_at == stamp


def test_only_nodes_that_give_pictures_are_listed(tmp_path):
    for number, name, index in (0, "unicam-image", 0), (10, "C270", 0), (11, "C270", 1), (2, "Lid", 0):
        (node := tmp_path / f"video{number}").mkdir()
        (node / "name").write_text(name + "\n")
        (node / "index").write_text(f"{index}\n")
    assert list(list_usb_cameras(tmp_path).items()) == [(2, "Lid"), (10, "C270")]


@pytest.fixture
def rpicam(tmp_path, monkeypatch):
    def install(code):
        (tmp_path / "rpicam-vid").write_text(f"#!{sys.executable}\nimport os, sys, time\n{code}")
        (tmp_path / "rpicam-vid").chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    return install


async def test_a_pi_camera_is_read_from_rpicam(rpicam):
    checks = "assert '--camera 1' in ' '.join(sys.argv) and '800' in sys.argv"
    rpicam(f"{checks}\nwhile True: os.write(1, {JPEG!r}); time.sleep(0.02)")
    async with open_camera("csi:1", CameraSettings(width=800)) as camera:
        assert np.array_equal((await camera.read()).image, GREY)


async def test_rpicams_complaint_is_passed_on(rpicam):
    rpicam("sys.exit('ERROR: no cameras available')")
    with pytest.raises(DeviceError, match=r"(?s)no cameras available.*ribbon"):
        await open_camera("csi").__aenter__()
