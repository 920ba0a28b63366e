"""The ribbon-cable camera of a Raspberry Pi or a Jetson, read as MJPEG from the board's own program."""

import os
import select
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from hal.cameras.jpeg_stream import split_jpegs
from hal.cameras.picture import Pictures
from hal.cameras.settings import SILENCE_LIMIT_S, CameraSettings
from hal.errors import DeviceError

_ENDING_LIMIT_S = 5.0
CLOSE_LIMIT_S = SILENCE_LIMIT_S + _ENDING_LIMIT_S + 1
"""Time for a read to give up, and then for the program to end."""
_ADVICE = "check the ribbon cable with the board off; on a Pi, `rpicam-hello --list-cameras` must show it."


def csi_command(index: int, settings: CameraSettings) -> list[str] | None:
    """None on a machine that has no program for such a camera."""
    if shutil.which("rpicam-vid"):
        return _rpicam_command(index, settings)
    if Path("/etc/nv_tegra_release").exists() and shutil.which("gst-launch-1.0"):
        return _argus_command(index, settings)
    return None


def csi_pictures(index: int, settings: CameraSettings) -> Pictures:
    command = csi_command(index, settings)
    if command is None:
        raise DeviceError("There is no program for a CSI camera.", "on a Pi, sudo apt install rpicam-apps.")
    with tempfile.TemporaryFile() as complaints:
        # In a session of its own it misses Ctrl-C. If we are killed, its next write ends it.
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=complaints,
            start_new_session=True,
        ) as process:
            assert process.stdout
            try:
                yield from split_jpegs(_chunks(process.stdout.fileno()))
            finally:
                _end(process)
        complaints.seek(0)
        last_words = complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
    raise DeviceError(f"CSI camera {index} gives no pictures. {last_words}".strip(), _ADVICE)


def _end(process: subprocess.Popen[bytes]) -> None:
    """Killing it can leave a Jetson's nvargus-daemon stuck. It cannot end while its pipe is full."""
    process.send_signal(signal.SIGINT)
    try:
        process.communicate(timeout=_ENDING_LIMIT_S)
    except subprocess.TimeoutExpired:
        process.kill()


def _chunks(pipe: int) -> Iterator[bytes]:
    while select.select([pipe], [], [], SILENCE_LIMIT_S)[0] and (chunk := os.read(pipe, 1 << 18)):
        yield chunk


def _rpicam_command(index: int, settings: CameraSettings) -> list[str]:
    command = f"rpicam-vid --camera {index} --timeout 0 --nopreview --verbose 0 --codec mjpeg --quality 85"
    command += f" --width {settings.width} --height {settings.height} --framerate {settings.fps:g}"
    if settings.lock_focus:
        command += " --autofocus-mode auto"  # It focuses once, at the start.
    if settings.max_exposure_ms:
        command += " --exposure sport"  # It has no cap, only this preference for gain over time.
    return f"{command} --flush --output -".split()


def _argus_command(index: int, settings: CameraSettings) -> list[str]:
    source = ["nvarguscamerasrc", f"sensor-id={index}"]
    if settings.max_exposure_ms:
        source.append(f'exposuretimerange="34000 {round(settings.max_exposure_ms * 1e6)}"')
    shape = f"width={settings.width},height={settings.height},framerate={round(settings.fps)}/1"
    rest = f"! video/x-raw(memory:NVMM),{shape} ! nvjpegenc ! fdsink sync=false"
    return ["gst-launch-1.0", "-q", *source, *rest.split()]
