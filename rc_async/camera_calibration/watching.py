"""Pictures and views of the chessboard, straight from the camera."""

import asyncio

import numpy as np
import structlog

from hal.contracts.vision import Camera, Image
from hal.errors import DeviceError
from rc_async.camera_calibration.chessboard import Board, find_corners
from rc_async.camera_calibration.photos import Views, not_found
from rc_async.geometry.arena import Floats

PATIENCE_S = 30.0
_STILL_FOR_S = 0.7
_STILL_PER_WIDTH, _ELSEWHERE_PER_WIDTH = 0.003, 0.05


async def views_from_camera(camera: Camera, board: Board, count: int) -> Views:
    """One each time that the board rests in a new place. There are fewer if none is new for 30 s."""
    clock, log = asyncio.get_running_loop().time, structlog.get_logger()
    views: Views | None = None
    resting: Floats | None = None
    async with camera:
        rested_at = taken_at = clock()
        while clock() - taken_at < PATIENCE_S and (not views or len(views.corners) < count):
            try:
                frame = await asyncio.wait_for(camera.read(), PATIENCE_S)
            except TimeoutError:
                raise DeviceError(f"The camera gave no picture for {PATIENCE_S:g} s.") from None
            if views and frame.image.shape != views.image.shape:
                raise DeviceError("The camera's picture changed size.")
            corners, width = find_corners(frame.image, board), frame.image.shape[1]
            if corners is None or resting is None or _apart(corners, resting) > _STILL_PER_WIDTH * width:
                resting, rested_at = corners, frame.received_at
            elif frame.received_at - rested_at >= _STILL_FOR_S:
                views = views or Views(frame.image, [])
                if all(_apart(corners, taken) > _ELSEWHERE_PER_WIDTH * width for taken in views.corners):
                    views.corners.append(corners)
                    taken_at = clock()
                    log.info(f"View {len(views.corners)} of {count} is taken")
    if not views:
        raise not_found(board, "The camera")
    return views


def _apart(one: Floats, other: Floats) -> float:
    return float(np.hypot(*(one - other).T).max())


async def one_picture(camera: Camera) -> Image:
    """Taken once the exposure has settled."""
    try:
        async with asyncio.timeout(PATIENCE_S), camera:
            await camera.read()
            await asyncio.sleep(_STILL_FOR_S)
            return (await camera.read()).image
    except TimeoutError:
        raise DeviceError(f"The camera gave no picture for {PATIENCE_S:g} s.") from None
