"""Reading videos and folders of images, one frame at a time."""

import logging
import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from hal.contracts.vision import Image
from hal.errors import InputError
from hal.video.container import is_cut_short

if TYPE_CHECKING:
    import PIL.Image

IMAGE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".heic", ".heif", ".hif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg", ".mpo"}
    | {".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
)
_PILLOW_FORMATS = ("JPEG", "PNG", "AVIF", "HEIF", "BMP", "JPEG2000", "PPM", "TIFF", "WEBP")
_COMPANION_SUFFIXES = frozenset(
    {".aae", ".cache", ".cfg", ".csv", ".data", ".db", ".ini", ".json", ".labels", ".md", ".names"}
    | {".toml", ".txt", ".xml", ".xmp", ".yaml", ".yml"}
)
"""Labels, notes and settings: what lies beside photos, and is surely not one."""


@dataclass(frozen=True)
class Footage:
    frames: Iterator[Image]
    count: int | None
    """As the file declares it, if it does."""
    fps: float | None
    continuous: bool
    """A video, as opposed to unrelated images."""
    files: Sequence[Path] = ()
    """Of the images, one for each frame."""


class ImageHeader(NamedTuple):
    size: tuple[int, int]
    """The width and height, as stored."""
    orientation: int
    """EXIF's: 1 is upright, and from 5 on the width and height change places."""

    @property
    def upright_size(self) -> tuple[int, int]:
        return self.size[::-1] if self.orientation > 4 else self.size


def open_footage(path: Path) -> Footage:
    """A video, a single image, or a folder's images in name order."""
    if not path.exists():
        raise InputError(f"{path}: no such video or folder")
    if not path.is_dir() and not is_image(path):
        return open_video(path)
    files = list_images(path) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path}: no images in this folder ({' '.join(sorted(IMAGE_SUFFIXES))})")
    return Footage(map(read_image, files), len(files), None, continuous=False, files=files)


def is_image(path: Path) -> bool:
    """Hidden files are not: macOS leaves a `._NAME.jpg` beside each photo on a memory stick."""
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".") and not path.is_dir()


def list_images(folder: Path) -> list[Path]:
    return select_images(folder.iterdir())


def select_images(paths: Iterable[Path]) -> list[Path]:
    """In name order, with a warning about whatever else beside them could be a photo, or hold some."""
    ordered = sorted(paths, key=_natural_order)
    images = dict.fromkeys(filter(is_image, ordered))
    folders = {image.parent for image in images}
    others = (path for path in ordered if path not in images and path.parent in folders)
    if skipped := [str(path) for path in others if not _is_companion(path)]:
        names = ", ".join(skipped[:5]) + f" and {len(skipped) - 5} more" * (len(skipped) > 5)
        logging.getLogger(__name__).warning("Warning: left out, as not an image of a known format: %s", names)
    return list(images)


def _is_companion(path: Path) -> bool:
    return path.name.startswith((".", "LICENSE", "README")) or path.suffix.lower() in _COMPANION_SUFFIXES


def _natural_order(path: Path) -> tuple[str, Path]:
    """frame2 comes before frame10, and the time 7.25 before 7.5."""
    return re.sub(r"(\d+)(\.\d+)?", lambda number: number[1].zfill(30) + (number[2] or ""), str(path)), path


def read_image(path: Path) -> Image:
    """Turned as its EXIF data says. Its content decides the format, since a suffix is often wrong."""
    try:
        data = path.read_bytes()  # `cv2.imread` cannot open a path with accents on Windows.
        if data[4:8] == b"ftyp":
            return _decode_heif(path)
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data else None
    except (OSError, cv2.error) as error:
        raise InputError(f"{path}: cannot be read: {error}") from error
    if image is None:
        raise InputError(f"{path}: not an image, or a corrupt one")
    return np.asarray(image, np.uint8)


def read_header(path: Path) -> ImageHeader:
    """Without decoding the pixels."""
    import PIL.ExifTags
    import PIL.Image

    exif = PIL.Image.Exif()
    with _opened(path) as photo:
        with suppress(SyntaxError, struct.error):  # OpenCV ignores damaged EXIF data too.
            exif.load(photo.info.get("exif") or b"")  # `getexif` would decode a PNG.
        orientation = exif.get(PIL.ExifTags.Base.Orientation, 1)
        return ImageHeader(photo.size, orientation if orientation in range(1, 9) else 1)


@contextmanager
def _opened(path: Path) -> Iterator["PIL.Image.Image"]:
    import PIL.Image
    import pillow_heif

    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    try:
        with PIL.Image.open(path, formats=_PILLOW_FORMATS) as photo:
            yield photo
    except (
        OSError,
        ValueError,
        EOFError,
        SyntaxError,
        RuntimeError,
        PIL.Image.DecompressionBombError,
    ) as error:
        raise InputError(f"{path}: not an image, or a corrupt one") from error


def _decode_heif(path: Path) -> Image:
    """HEIC and AVIF. OpenCV reads no HEIC, and AVIF only on some systems and without its rotation."""
    import PIL.Image
    import PIL.ImageOps

    with _opened(path) as photo:
        upright = PIL.ImageOps.exif_transpose(photo)
    if upright.mode == "I;16":  # Pillow would clip deep grey levels, not scale them.
        upright = PIL.Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
    return np.asarray(cv2.cvtColor(np.asarray(upright.convert("RGB")), cv2.COLOR_RGB2BGR), np.uint8)


def open_video(path: Path) -> Footage:
    """The frames raise `InputError` where a damaged video breaks off."""
    if not path.is_file():
        raise InputError(f"{path}: no such video")
    if is_cut_short(path):
        raise InputError(f"{path}: the video is corrupt: the file is cut short")
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    if not capture.isOpened():
        raise InputError(f"{path}: not a video, or a corrupt one")
    count, fps = int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), capture.get(cv2.CAP_PROP_FPS)
    if not 0 < count < path.stat().st_size:  # A file that was streamed holds a placeholder.
        count = 0
    frames = _decode(capture, path, count, fps)
    return Footage(frames, count or None, fps if fps > 0 else None, continuous=True)


def _decode(capture: cv2.VideoCapture, path: Path, declared: int, fps: float) -> Iterator[Image]:
    count, reached_s = 0, 0.0
    try:
        while (read := capture.read())[0]:
            count, reached_s = count + 1, capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            yield np.asarray(read[1], np.uint8)
        # Decoding stops at a damaged frame as it does at the end, but then there is more to read.
        resumes = any(capture.grab() for _ in range(30))
    finally:
        capture.release()
    if count == 0:
        raise InputError(f"{path}: no frame can be decoded. The video is corrupt, or its codec is unknown")
    # Only AVI declares exactly what it shows. A frame dropped in recording still takes its time there.
    lacks_frames = path.suffix.lower() == ".avi" and max(count, reached_s * fps + 1) < 0.98 * declared - 2
    if resumes or lacks_frames:
        raise InputError(f"{path}: the video is corrupt. It breaks off after {count} of {declared} frames")
