"""Runs spread over processes, each kept as a line of JSON so that a trial can be interrupted and resumed."""

import json
import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

Summary = dict[str, Any]
_Job = TypeVar("_Job", bound=tuple)


def run_all(
    work: Callable[..., Summary], jobs: Sequence[_Job], log: Path | None, processes: int
) -> dict[_Job, Summary]:
    """`work(*job)` for each job that the log lacks, in order, until Ctrl-C or SIGTERM.

    Gives those of the jobs that are done by then. With no processes it only reads the log.
    """
    done = _read(log) if log and log.exists() else {}
    if processes and (missing := [job for job in dict.fromkeys(jobs) if job not in done]):
        with (
            (log or Path(os.devnull)).open("a", buffering=1, encoding="utf-8") as file,
            multiprocessing.Pool(processes, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool,
        ):
            before = signal.signal(signal.SIGTERM, signal.default_int_handler)
            try:
                with suppress(KeyboardInterrupt):
                    for job, summary in pool.imap_unordered(partial(_run, work), missing):
                        print(json.dumps({"job": job, **summary}), file=file)
                        done[job] = summary
            finally:
                signal.signal(signal.SIGTERM, before)
    found = {job: done[job] for job in jobs if job in done}
    if len(found) < len(set(jobs)):
        print(f"{len(found)} of {len(set(jobs))} runs are done.", file=sys.stderr)
    return found


def crash_of(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"Crashed in {place.name}, line {place.lineno}: {error!r}"


def _run(work: Callable[..., Summary], job: _Job) -> tuple[_Job, Summary]:
    return job, work(*job)


def _read(log: Path) -> dict[Any, Summary]:
    """A line that a crash cut short is skipped, and so is the one appended to it. Both are run again."""
    done = {}
    for line in log.read_text(encoding="utf-8").splitlines():
        with suppress(json.JSONDecodeError):
            summary = json.loads(line)
            done[tuple(summary.pop("job"))] = summary
    return done
