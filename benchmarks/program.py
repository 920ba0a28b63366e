"""The program in a process of its own, and what Linux tells of that process."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import Row

PROGRAM = [sys.executable, "-m", "rc_async"]
# The peak that `wait4` gives would include this process's own memory at the moment of the fork.
_REPORTING_COST = """
import sys, time
from rc_async.cli.app import run
assert run(sys.argv[1:]) == 0
print(time.process_time(), open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


class Cost(NamedTuple):
    """Of a whole command, with starting Python."""

    cpu_s: float
    peak_mb: float
    said: str

    def rows(self, what: str) -> Iterator[Row]:
        yield Row(f"{what}: CPU time", self.cpu_s, "s")
        yield Row(f"{what}: peak memory", self.peak_mb, "MB")


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def environment(folder: Path) -> dict[str, str]:
    """Without the user's calibrations and recordings, and with compiled modules, as after installing."""
    own = {"XDG_CONFIG_HOME": str(folder), "XDG_DATA_HOME": str(folder), "PYTHONDONTWRITEBYTECODE": ""}
    return os.environ | own | {"PYTHONUNBUFFERED": "1"}


def cost_of(folder: Path, *arguments: object) -> Cost:
    command = [sys.executable, "-c", _REPORTING_COST, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=environment(folder), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    cpu_s, peak_kib = done.stdout.split()[-2:]
    return Cost(float(cpu_s), int(peak_kib) * 1024 / 1e6, done.stdout)


def tenfold(what: str, sizes: tuple[str, str], small: Cost, large: Cost, *, streams: bool) -> Iterator[Row]:
    """The second input is ten times the first."""
    yield from small.rows(f"{what}, {sizes[0]}")
    yield from large.rows(f"{what}, {sizes[1]}")
    yield Row(f"{what}, ten times the input: time", large.cpu_s / small.cpu_s, "×", goal="about 10 at most")
    growth = large.peak_mb / small.peak_mb
    yield Row(f"{what}, ten times the input: memory", growth, "×", goal="about 1" if streams else "")


@contextlib.contextmanager
def running(
    folder: Path, arguments: list[str], pattern: str, program: list[str] = PROGRAM
) -> Iterator[tuple[int, re.Match[str]]]:
    """Gives its process id, once it has printed the pattern."""
    with (
        tempfile.NamedTemporaryFile(dir=folder) as log,
        subprocess.Popen(
            [*program, *arguments], cwd=folder, env=environment(folder), stdout=log, stderr=log
        ) as process,
    ):
        said = Path(log.name).read_text
        try:
            while not (found := re.search(pattern, said())):
                assert process.poll() is None, said()
                time.sleep(0.1)
            yield process.pid, found
            assert process.poll() is None, said()
        finally:
            process.kill()


def cpu_used_s(pid: int) -> float:
    return time.clock_gettime(~pid << 3 | 2)  # What clock_getcpuclockid(3) gives.


def memory_mb(pid: int, kind: str = "VmRSS") -> float:
    """Resident now, or with VmHWM at its peak."""
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{kind}:")[1].split()[0]) * 1024 / 1e6
