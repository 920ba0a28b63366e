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
_OUR_NAME = re.compile(r"run-\d{8}-\d{6}-[0-9a-f]{4}(?P<simulated>-sim)?-\d{4,}\.mcap")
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

    def confirm(self) -> None:
        pass

    def close(self) -> None:
        self._file.close()

    def discard(self) -> None:
        self._file.discard()


class BudgetedFolder:
    """A long run is split into parts, and the oldest recordings make way. No other file is touched.

    Simulated recordings go first, and a simulated run deletes no real one.
    """

    can_resume = True

    def __init__(self, folder: Path, budget_bytes: int, *, is_simulated: bool) -> None:
        self._is_simulated, self._is_confirmed = is_simulated, False
        self._folder = folder
        self._budget_bytes = budget_bytes
        self._part_bytes = budget_bytes // _PARTS_PER_BUDGET
        self._run_name = f"run-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}" + "-sim" * is_simulated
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

    def confirm(self) -> None:
        """The run was not refused, so other runs' recordings may make way for it."""
        if not self._is_confirmed:
            self._is_confirmed = True
            if self._file:
                self._make_room(max(self._part_bytes, self._file.size))

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()

    def discard(self) -> None:
        if self._file:
            self._file.discard()

    def _start_part(self, room_bytes: int) -> McapFile:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._make_room(room_bytes)
        file = McapFile(self._folder / f"{self._run_name}-{self._parts + 1:04}.mcap")
        self._parts += 1
        structlog.get_logger().info(f"Recording to {file.path}")
        return file

    def _make_room(self, room_bytes: int) -> None:
        """For the part that is open, or about to be."""
        spare_bytes, expendable = self._budget_bytes - room_bytes, []
        for path in self._folder.iterdir():
            if (name := _OUR_NAME.fullmatch(path.name)) and not (self._file and path == self._file.path):
                with contextlib.suppress(FileNotFoundError):  # Another run may be making room too.
                    facts, is_real = path.stat(), not name["simulated"]
                    may_yield = self._is_confirmed and not (is_real and self._is_simulated)
                    if may_yield or path.name.startswith(self._run_name):
                        expendable.append((is_real, facts.st_mtime_ns, path, facts.st_size))
                    else:
                        spare_bytes -= facts.st_size
        # A folder that is full of real recordings still keeps the last few simulated ones.
        spare_bytes = max(spare_bytes, self._part_bytes)
        for *_, path, size in sorted(expendable, reverse=True):
            spare_bytes -= size
            if spare_bytes < 0:
                path.unlink(missing_ok=True)
                structlog.get_logger().info(f"Deleted the old recording {path}, to keep within the budget")


Store = NamedFile | BudgetedFolder


def open_store(config: RecordingConfig, *, is_simulated: bool) -> Store:
    """Raises `InputError` for a named file. Trouble with the folder shows later, and ends no run."""
    budget_bytes = round(config.budget_mb * 1e6)
    if config.file:
        return NamedFile(config.file, budget_bytes)
    folder = config.folder or user_data_path("rc-async") / "recordings"
    return BudgetedFolder(folder, budget_bytes, is_simulated=is_simulated)
