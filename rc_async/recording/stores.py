"""Where a recording goes, and how it stays within the disk budget. All of it blocks."""

import contextlib
import errno
import re
import secrets
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import structlog
from platformdirs import user_data_path

from hal.errors import InputError
from rc_async.config.watching import RecordingConfig
from rc_async.recording.mcap_file import OVERHEAD_BYTES, McapFile, stored_size
from rc_async.recording.topics import Entry

_PARTS_PER_BUDGET = 10
_OUR_NAME = re.compile(r"run-\d{8}-\d{6}-[0-9a-f]{4}-\d{4,}\.mcap")
_REPEATED_IN_EACH_PART = ("/config", "/tracking")


class NamedFile:
    """The user's own file, which ends at the budget."""

    can_resume = False

    def __init__(self, path: Path, budget_bytes: int) -> None:
        self._budget_bytes = budget_bytes
        try:
            if not path.parent.exists():
                path.parent.mkdir(parents=True)
            if path.is_file() and not path.stat().st_size:  # As mktemp leaves it.
                path.unlink()
            self._file = McapFile(path)
        except FileExistsError:
            raise InputError(
                f"{path}: it exists, and a recording never overwrites. Give a new name."
            ) from None
        except OSError as error:
            raise InputError(f"{path}: the recording cannot be written there: {error.strerror}") from None
        structlog.get_logger().info(f"Recording to {path}")

    def append(self, entries: Sequence[Entry]) -> None:
        if self._file.size + stored_size(entries) + OVERHEAD_BYTES > self._budget_bytes:
            raise OSError(errno.EFBIG, f"{self._file.path} has reached recording.budget_mb")
        self._file.append(entries)

    def close(self) -> None:
        self._file.close()

    def discard(self) -> None:
        self._file.discard()


class BudgetedFolder:
    """A long run is split into parts, and the oldest recordings make way. No other file is touched."""

    can_resume = True

    def __init__(self, folder: Path, budget_bytes: int) -> None:
        self._folder = folder
        self._budget_bytes = budget_bytes
        self._part_bytes = budget_bytes // _PARTS_PER_BUDGET
        self._run_name = f"run-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        self._parts = 0
        self._file: McapFile | None = None
        self._set_up: dict[str, Entry] = {}

    def append(self, entries: Sequence[Entry]) -> None:
        set_up = list(self._set_up.values())
        self._set_up |= {entry.topic: entry for entry in entries if entry.topic in _REPEATED_IN_EACH_PART}
        if self._file and self._file.size + stored_size(entries) + OVERHEAD_BYTES > self._part_bytes:
            self.close()
        if not self._file:
            entries = [*set_up, *entries]
            self._file = self._start_part(max(self._part_bytes, stored_size(entries) + OVERHEAD_BYTES))
        self._file.append(entries)

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()

    def discard(self) -> None:
        if self._file:
            self._file.discard()

    def _start_part(self, room_bytes: int) -> McapFile:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._keep_newest(self._budget_bytes - room_bytes)
        file = McapFile(self._folder / f"{self._run_name}-{self._parts + 1:04}.mcap")
        self._parts += 1
        structlog.get_logger().info(f"Recording to {file.path}")
        return file

    def _keep_newest(self, most_bytes: int) -> None:
        recordings = []
        for path in self._folder.iterdir():
            if _OUR_NAME.fullmatch(path.name):
                with contextlib.suppress(FileNotFoundError):  # Another run may be making room too.
                    facts = path.stat()
                    recordings.append((facts.st_mtime_ns, path, facts.st_size))
        for _, path, size in sorted(recordings, reverse=True):
            most_bytes -= size
            if most_bytes < 0:
                path.unlink(missing_ok=True)


Store = NamedFile | BudgetedFolder


def open_store(config: RecordingConfig) -> Store:
    """Raises `InputError` for a named file. Trouble with the folder shows later, and ends no run."""
    budget_bytes = round(config.budget_mb * 1e6)
    if config.file:
        return NamedFile(config.file, budget_bytes)
    return BudgetedFolder(config.folder or user_data_path("rc-async") / "recordings", budget_bytes)
