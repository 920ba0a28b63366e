"""Recording a clip from the camera."""

import asyncio
import sys
from pathlib import Path

from hal.contracts.vision import Camera
from hal.errors import DeviceError, InputError
from hal.video.clip_writer import writing_clip

_PATIENCE_S = 10


async def record_clip(camera: Camera, path: Path, duration_s: float) -> None:
    if path.exists():  # noqa: ASYNC240 (nothing else runs)
        raise InputError(
            f"{path}: it exists. Record to another name, or leave out --record to learn from it."
        )
    try:
        with writing_clip(path, duration_s) as clip:
            async with camera:
                print(
                    f"Recording for {duration_s:g} s. Drive the vehicle all over the floor.", file=sys.stderr
                )
                while not clip.is_full:
                    clip.add(await asyncio.wait_for(camera.read(), _PATIENCE_S))
    except TimeoutError:
        raise DeviceError(f"The camera gave no picture for {_PATIENCE_S} s", "rc-async doctor") from None
