"""Writing a camera's frames to a video that plays at their true speed."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import cv2

from hal.contracts.vision import Frame
from hal.errors import DeviceError, InputError
from hal.files.atomic_file import replacing

FPS = 15
_CODECS = {".avi": "MJPG", ".mkv": "mp4v", ".mov": "mp4v", ".mp4": "mp4v"}


class ClipWriter:
    def __init__(self, path: Path, longest_s: float) -> None:
        self._path, self._longest_s = path, longest_s
        self._video = cv2.VideoWriter()
        self._first: Frame | None = None
        self._written = 0

    @property
    def length_s(self) -> float:
        return self._written / FPS

    @property
    def is_full(self) -> bool:
        return self.length_s >= self._longest_s

    def add(self, frame: Frame) -> None:
        """A slower camera's frames are repeated, and a faster one's are skipped."""
        if not self._first:
            self._first, (height, width) = frame, frame.image.shape[:2]
            codec = cv2.VideoWriter.fourcc(*_CODECS[self._path.suffix.lower()])
            if not self._video.open(str(self._path), codec, FPS, (width, height)):
                raise InputError(f"{self._path.name}: OpenCV cannot write this kind of video. Try .avi")
        if frame.image.shape != self._first.image.shape:
            raise DeviceError("The camera changed the size of its picture during the recording")
        while self.length_s < min(frame.received_at - self._first.received_at, self._longest_s):
            self._video.write(frame.image)
            self._written += 1

    def close(self) -> None:
        self._video.release()


@contextmanager
def writing_clip(path: Path, longest_s: float) -> Iterator[ClipWriter]:
    """The file appears at the end, unless the block raises."""
    if path.suffix.lower() not in _CODECS:
        raise InputError(f"{path}: a clip's name must end in one of {' '.join(_CODECS)}")
    with replacing(path) as unfinished, closing(ClipWriter(unfinished, longest_s)) as clip:
        yield clip
