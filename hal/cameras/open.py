"""From `--camera` to a camera."""

import re
from functools import partial
from pathlib import Path

from hal.addresses.redact import redact_address
from hal.cameras.address import check_address
from hal.cameras.csi import CLOSE_LIMIT_S, csi_command, csi_pictures
from hal.cameras.opencv import stream_pictures
from hal.cameras.settings import CameraSettings
from hal.cameras.threaded import ThreadedCamera
from hal.cameras.usb import UsbCamera
from hal.errors import InputError

# The boards' codecs, image processors and raw CSI receivers have video nodes too.
_NOT_A_WEBCAM = re.compile(r"bcm2835|unicam|rp1-cfe|pispbe|rpivid|rpi-hevc|vi-output")
_DEFAULTS = CameraSettings()


def list_usb_cameras(nodes: Path = Path("/sys/class/video4linux")) -> dict[int, str]:
    """Each camera's index and name, on Linux. A webcam's further nodes carry only metadata."""
    names = {
        int(node.name.removeprefix("video")): (node / "name").read_text(errors="replace").strip()
        for node in nodes.glob("video*")
        if (node / "index").read_text().strip() == "0"
    }
    return {index: name for index, name in sorted(names.items()) if not _NOT_A_WEBCAM.search(name)}


def open_camera(spec: str = "", settings: CameraSettings = _DEFAULTS) -> ThreadedCamera:
    """The camera opens when it is entered. With no `spec`, it is the first one."""
    spec = spec.strip() or str(next(iter(list_usb_cameras()), "csi" if csi_command(0, settings) else 0))
    name = redact_address(spec)
    if re.fullmatch(r"[0-9]{1,4}", spec):
        return UsbCamera(int(spec), settings)
    if csi := re.fullmatch(r"csi(?::([0-9]))?", spec.lower()):
        pictures = partial(csi_pictures, int(csi[1] or 0), settings)
        return ThreadedCamera(name, pictures, close_limit_s=CLOSE_LIMIT_S)
    if parts := re.fullmatch(r"(?i)(https?|rtsps?)(://.*)", spec):
        check_address(url := parts[1].lower() + parts[2])
        if url.startswith("rtsp"):
            return ThreadedCamera(name, partial(stream_pictures, url))
        from hal.cameras.http import http_pictures  # Its library is slow to load.

        return ThreadedCamera(name, partial(http_pictures, url, settings.fps))
    if Path(spec).is_file():
        raise InputError(f"--camera {name} is a file. A vehicle needs a live picture; `track` reads videos.")
    if spec.startswith("/"):
        return UsbCamera(spec, settings)
    raise InputError(
        f"--camera {name} is none of an index, a device path, an http or rtsp URL, csi, MODULE:FACTORY."
    )
