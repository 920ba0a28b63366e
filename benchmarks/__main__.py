"""Each area runs in a process of its own, so that one which fails, crashes or hangs costs no other's rows."""

import contextlib
import os
import signal
import subprocess
import sys
import time

AREAS = (
    "startup",
    "driving",
    "tag",
    "devices",
    "control",
    "live",
    "recording",
    "experiment",
    "calibration",
    "dqn",
    "learn",
    "viewpoint",
)
_LONGEST_AREA_S = 1800
_MEASURE = """
import sys
table, sys.stdout = sys.stdout, sys.stderr
from benchmarks.{0} import measure
for row in measure():
    print(row.line("{0}"), file=table, flush=True)
"""


def _run(area: str) -> str:
    """What went wrong, if anything."""
    with subprocess.Popen([sys.executable, "-c", _MEASURE.format(area)], start_new_session=True) as process:
        try:
            return f"exit status {status}" if (status := process.wait(_LONGEST_AREA_S)) else ""
        except subprocess.TimeoutExpired:
            return f"not done after {_LONGEST_AREA_S} s"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def main(areas: list[str]) -> int:
    if not set(areas) <= set(AREAS):
        print(f"Usage: python -m benchmarks [AREA...]\nThe areas: {' '.join(AREAS)}", file=sys.stderr)
        return 2
    print("| Area | What | Ours | Goal | Peer | Ratio |\n|---|---|---|---|---|---|", flush=True)
    failures, started_at = 0, time.monotonic()
    for area in areas or AREAS:
        if failure := _run(area):
            failures += 1
            print(f"| {area} | **Failed: {failure}** | | | | |", flush=True)
    print(f"\nIt took {time.monotonic() - started_at:.0f} s. Areas that failed: {failures}.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
