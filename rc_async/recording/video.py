"""A recording as a video, one picture at a time."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2

from hal.contracts.vision import Frame, Image
from hal.errors import InputError
from hal.files.atomic_file import replacing
from hal.files.new_file import check_new
from rc_async.events import Event, Seen
from rc_async.pictures.trail import Trail
from rc_async.recording.overlay import Overlay
from rc_async.recording.reader import StoredFrame, read_run
from rc_async.recording.run_state import RunState
from rc_async.recording.topics import decode_frame

FPS = 15
_CODEC = "vp09"
"""Of the codecs that OpenCV's Linux wheels can write into MP4, the only one that browsers play."""
_LONGEST_SIDE_PX = 1280
_LONGEST_SILENCE_S = 5.0


def write_video(files: Sequence[Path], path: Path) -> float:
    """Gives its length in seconds."""
    check_new(path, ".mp4")
    count, writer = 0, cv2.VideoWriter()
    with replacing(path) as staged:
        try:
            for image in drawn_frames(read_run(files, lambda _: None)):
                size = image.shape[1], image.shape[0]
                if not count and not writer.open(str(staged), cv2.VideoWriter.fourcc(*_CODEC), FPS, size):
                    raise InputError(f"{path}: this build of OpenCV cannot write VP9 video there")
                writer.write(image)
                count += 1
        finally:
            writer.release()
        # OpenCV does not raise when a write fails.
        if not count or cv2.VideoCapture(str(staged)).get(cv2.CAP_PROP_FRAME_COUNT) != count:
            raise InputError(f"{path}: the video could not be written whole. The disk may be full.")
        check_new(path, ".mp4")
    return count / FPS


def drawn_frames(events: Iterable[Event | StoredFrame]) -> Iterator[Image]:
    """`FPS` a second from the first sighting, each with what was known at its time."""
    state, trail = RunState(), Trail(most_points=1500, spacing_px=2)
    overlay: Overlay | None = None
    frame: StoredFrame | None = None
    started_at = due_at = math.inf

    def draw() -> Image:
        assert overlay
        image = overlay.draw(decode_frame(frame.message) if frame else None, state, trail.points, due_at)
        overlay.caption(image, state, due_at - started_at)
        return image

    for event in events:
        assert not isinstance(event, Frame)
        skip_from = due_at + _LONGEST_SILENCE_S
        while due_at < event.at:
            yield draw()
            due_at = due_at + 1 / FPS if due_at < skip_from else event.at
        if isinstance(event, StoredFrame):
            frame = event
            continue
        state(event)
        if isinstance(event, Seen) and state.start:
            trail.add(event.sighting)
            if not overlay:
                overlay, started_at, due_at = Overlay(_video_size(state.start.frame_size)), event.at, event.at
    if overlay:
        yield draw()


def _video_size(frame_size: tuple[int, int]) -> tuple[int, int]:
    """Its sides are even, since colour is stored at half size."""
    scale = min(_LONGEST_SIDE_PX / max(frame_size), 1)
    width, height = (2 * max(round(side * scale / 2), 1) for side in frame_size)
    return width, height
