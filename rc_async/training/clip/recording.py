"""Recording a clip from the camera."""

import asyncio
import sys
from pathlib import Path

import cv2

from hal.contracts.vision import Camera
from hal.errors import DeviceError, InputError
from hal.files.atomic_file import replacing

FPS = 15
_CODECS = {".avi": "MJPG", ".mkv": "mp4v", ".mov": "mp4v", ".mp4": "mp4v"}
_PATIENCE_S = 10


async def record_clip(camera: Camera, path: Path, duration_s: float) -> None:
    """A slower camera's frames are repeated, so that the clip plays at its true speed."""
    if path.exists():  # noqa: ASYNC240 (nothing else runs)
        raise InputError(
            f"{path}: it exists. Record to another name, or leave out --record to learn from it."
        )
    if path.suffix.lower() not in _CODECS:
        raise InputError(f"{path}: a clip's name must end in one of {' '.join(_CODECS)}")
    with replacing(path) as unfinished:
        video = cv2.VideoWriter()
        try:
            async with camera:
                await _copy_frames(camera, video, unfinished, duration_s)
        except TimeoutError:
            raise DeviceError(f"The camera gave no picture for {_PATIENCE_S} s", "rc-async doctor") from None
        finally:
            video.release()


async def _copy_frames(camera: Camera, video: cv2.VideoWriter, path: Path, duration_s: float) -> None:
    first = await asyncio.wait_for(camera.read(), _PATIENCE_S)
    height, width = first.image.shape[:2]
    if not video.open(str(path), cv2.VideoWriter.fourcc(*_CODECS[path.suffix.lower()]), FPS, (width, height)):
        raise InputError(f"{path.name}: OpenCV cannot write this kind of video. Try .avi")
    print(f"Recording for {duration_s:g} s. Drive the vehicle all over the floor.", file=sys.stderr)
    written = 0
    while written < duration_s * FPS:
        frame = await asyncio.wait_for(camera.read(), _PATIENCE_S)
        if frame.image.shape != first.image.shape:
            raise DeviceError("The camera changed the size of its picture during the recording")
        while written < min(frame.received_at - first.received_at, duration_s) * FPS:
            video.write(frame.image)
            written += 1
