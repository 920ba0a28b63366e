"""Whether a video file is as long as it says.

Counting frames cannot tell: a trimmed MP4 declares frames that are never shown, and a Matroska
file's count is only an estimate.
"""

from pathlib import Path
from typing import BinaryIO

_MATROSKA_HEADER_AND_SEGMENT = (b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67")
_MOST_CHUNKS = 100_000


def is_cut_short(path: Path) -> bool:
    """Knows AVI, MP4, QuickTime, Matroska and WebM. Other formats state no length."""
    size = path.stat().st_size
    with path.open("rb") as file:
        end = 0
        for _ in range(_MOST_CHUNKS):
            length = _chunk_length(file, end)
            end += length
            if length == 0 or end >= size:
                break
    return end > size


def _chunk_length(file: BinaryIO, start: int) -> int:
    """Of the outermost chunk at `start`, with its header. 0 if it is unknown."""
    file.seek(start)
    head = file.read(16).ljust(16, b"\0")
    if head[:4] == b"RIFF":
        return 0 if head[4:8] == b"\xff" * 4 else 8 + int.from_bytes(head[4:8], "little")
    if head[4:8] in (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide"):
        length = int.from_bytes(head[:4])
        return int.from_bytes(head[8:]) if length == 1 else length
    if head[:4] in _MATROSKA_HEADER_AND_SEGMENT:
        # The leading zeros say how many bytes the number takes, and all ones mean "still recording".
        width = 9 - head[4].bit_length()
        all_ones = (1 << 7 * width) - 1
        length = int.from_bytes(head[4 : 4 + width]) & all_ones
        return 0 if length == all_ones else 4 + width + length
    return 0
