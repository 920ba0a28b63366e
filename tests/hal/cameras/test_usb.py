import asyncio
import contextlib
import itertools
import os
import subprocess
import sys
import threading
import time

import cv2
import numpy as np
import pytest

from hal.cameras.open import list_usb_cameras, open_camera
from hal.cameras.settings import CameraSettings
from hal.cameras.usb import usb_pictures
from hal.errors import DeviceError
from hal.sightings.camera import CameraSightings
from rc_async.checks import inventory
from sims.fakes import FakeDetector
from sims.virtual_time import ModelledOffload

AUTOFOCUS, MODE, EXPOSURE = cv2.CAP_PROP_AUTOFOCUS, cv2.CAP_PROP_AUTO_EXPOSURE, cv2.CAP_PROP_EXPOSURE
MANUAL, AUTOMATIC = 1, 3


class Webcam:
    """As many do, it reports the exposure that was last set, whatever it chose by itself."""

    def __init__(self, needed_ms=8, reported=156, mode=AUTOMATIC):
        self.needed_ms, self.changes = needed_ms, []
        self.controls = {AUTOFOCUS: 1, MODE: mode, EXPOSURE: reported}

    def get(self, control):
        return self.controls.get(control, 0)

    def isOpened(self):
        return True

    def release(self):
        pass

    def set(self, control, value):
        self.changes.append(control)
        if allowed := control in self.controls and (control != EXPOSURE or self.controls[MODE] == MANUAL):
            self.controls[control] = value
        return allowed

    @property
    def exposure_ms(self):
        return self.controls[EXPOSURE] / 10 if self.controls[MODE] == MANUAL else self.needed_ms

    def read(self):
        time.sleep(0.001)
        level = min(120 * (self.exposure_ms / self.needed_ms) ** 0.7, 255)
        return True, np.full((48, 64, 3), level, np.uint8)


@pytest.fixture
def plug_in(monkeypatch):
    def plug(webcam):
        monkeypatch.setattr(cv2, "VideoCapture", lambda *args: webcam)
        return contextlib.closing(usb_pictures(0, CameraSettings()))

    return plug


def take(pictures, count=40):
    return list(itertools.islice(pictures, count))


@pytest.mark.parametrize("reported", [3, 156, 660])
@pytest.mark.parametrize(("needed_ms", "exposure_ms"), [(1, 1), (12, 12), (33, 20), (66, 20), (500, 500)])
def test_the_cap_is_kept_only_where_it_shortens_the_exposure_and_leaves_a_picture(
    plug_in, reported, needed_ms, exposure_ms
):
    webcam = Webcam(needed_ms, reported)
    with plug_in(webcam) as pictures:
        washed_out = [each for each in take(pictures) if each.content.mean() > 140]
        assert (webcam.exposure_ms, webcam.controls[AUTOFOCUS]) == (exposure_ms, 0) and len(washed_out) <= 2
    assert webcam.controls == {AUTOFOCUS: 1, MODE: AUTOMATIC, EXPOSURE: reported}


def test_the_camera_exposes_by_itself_again_when_the_sun_comes_out(plug_in):
    with plug_in(webcam := Webcam(needed_ms=40)) as pictures:
        take(pictures)
        webcam.needed_ms = 2
        assert take(pictures, 4)[-1].content.mean() == 120


def test_a_short_exposure_that_the_user_set_is_kept(plug_in):
    with plug_in(webcam := Webcam(needed_ms=10, reported=50, mode=MANUAL)) as pictures:
        take(pictures)
        assert webcam.exposure_ms == 5 and EXPOSURE not in webcam.changes


@pytest.mark.parametrize(("platform", "stamp"), [("linux", 81.2345), ("win32", None)])
def test_v4l2_gives_the_drivers_time(plug_in, monkeypatch, platform, stamp):
    webcam = Webcam()
    webcam.controls[cv2.CAP_PROP_POS_MSEC] = 81234.5
    monkeypatch.setattr(sys, "platform", platform)
    with plug_in(webcam) as pictures:
        assert next(pictures).captured_at == stamp


def test_a_format_that_the_camera_has_already_is_not_set_again(plug_in):
    webcam = Webcam()
    webcam.controls |= {cv2.CAP_PROP_FRAME_WIDTH: 640, cv2.CAP_PROP_FRAME_HEIGHT: 480, cv2.CAP_PROP_FPS: 30}
    with plug_in(webcam) as pictures:
        next(pictures)
    assert webcam.changes == [cv2.CAP_PROP_FPS]


async def test_a_camera_that_takes_20_s_to_open_as_on_windows_is_waited_for(monkeypatch):
    loop, opened = asyncio.get_running_loop(), threading.Event()
    monkeypatch.setattr(cv2, "VideoCapture", lambda *args: opened.wait() and Webcam())
    source = CameraSightings(open_camera("0"), FakeDetector(), ModelledOffload())
    opening = asyncio.create_task(source.__aenter__())
    await asyncio.sleep(0.01)
    monkeypatch.setattr(loop, "time", lambda: time.monotonic() + 20)
    await asyncio.sleep(0.01)
    opened.set()
    async with contextlib.AsyncExitStack() as stack:
        stack.push_async_exit(await opening)
        assert source.frame_size == (64, 48)


def test_windows_slow_hardware_transforms_are_off_before_opencv_loads():
    name = "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"
    program = f"import os, sys, rc_async.cli.app; print(os.environ[{name!r}], 'cv2' in sys.modules)"
    environment = {key: value for key, value in os.environ.items() if key != name}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment) == b"0 False\n"


@pytest.fixture
def mac(monkeypatch):
    """As OpenCV's AVFoundation backend: it fails until allowed, and can ask only from the main thread."""

    class MacWebcam(Webcam):
        user_agrees, allowed, requests = True, False, 0

        def __init__(self, *args):
            super().__init__()
            self.isOpened = lambda allowed=self.allowed: allowed
            if threading.current_thread() is threading.main_thread():
                MacWebcam.allowed, MacWebcam.requests = self.user_agrees, self.requests + 1

    monkeypatch.setattr(cv2, "VideoCapture", MacWebcam)
    monkeypatch.setattr(sys, "platform", "darwin")
    return MacWebcam


async def test_macos_is_asked_for_permission_on_the_main_thread_and_not_again_while_driving(mac):
    camera = open_camera("0")
    for _ in range(2):
        async with camera:
            await camera.read()
    assert mac.requests == 1


async def test_without_permission_the_advice_names_the_setting(mac):
    mac.user_agrees = False
    with pytest.raises(DeviceError, match="Privacy & Security > Camera"):
        await open_camera("0").__aenter__()
    assert "Privacy & Security > Camera" in (await inventory._cameras())[0][1]


def test_only_nodes_that_give_pictures_are_listed(tmp_path):
    for number, name, index in (0, "unicam-image", 0), (10, "C270", 0), (11, "C270", 1), (2, "Lid", 0):
        (node := tmp_path / f"video{number}").mkdir()
        (node / "name").write_text(name + "\n")
        (node / "index").write_text(f"{index}\n")
    assert list(list_usb_cameras(tmp_path).items()) == [(2, "Lid"), (10, "C270")]
