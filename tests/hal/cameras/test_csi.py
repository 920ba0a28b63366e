import os
import sys

import numpy as np
import pytest

from hal.cameras import csi
from hal.cameras.open import open_camera
from hal.cameras.settings import CameraSettings
from hal.errors import DeviceError
from tests.support.web_camera import GREY, JPEG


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


async def test_the_boards_program_is_interrupted_drained_and_waited_for(rpicam, tmp_path):
    rpicam(f"""
try:
    while True: os.write(1, {JPEG!r}); time.sleep(0.02)
except KeyboardInterrupt:
    sys.stdout.buffer.write(bytes(1 << 20))
    time.sleep(1)
    open({str(tmp_path / "released")!r}, "w").close()
""")
    async with open_camera("csi") as camera:
        await camera.read()
    assert (tmp_path / "released").exists()


async def test_a_program_that_ignores_the_interrupt_is_killed(rpicam, tmp_path, monkeypatch):
    monkeypatch.setattr(csi, "_ENDING_LIMIT_S", 0.1)
    rpicam(f"""
import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)
with open({str(tmp_path / "pid")!r}, "w") as file: file.write(str(os.getpid()))
while True: os.write(1, {JPEG!r}); time.sleep(0.02)
""")
    async with open_camera("csi") as camera:
        await camera.read()
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)
