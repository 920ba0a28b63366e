"""Spreading an experiment over the processor's cores."""

import multiprocessing
import os
import signal
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from rc_async.experiments.grid import THESIS_RIG, Condition, Rig
from rc_async.experiments.judging import Run
from rc_async.experiments.simulated import simulate

_SEEDS_PER_BATCH = 5


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def simulate_all(
    conditions: Sequence[Condition],
    seeds: range,
    processes: int,
    policy: Path | None = None,
    rig: Rig = THESIS_RIG,
) -> Iterator[Run]:
    """The runs and their order are the same for any number of processes."""
    batches = [seeds[first : first + _SEEDS_PER_BATCH] for first in range(0, len(seeds), _SEEDS_PER_BATCH)]
    jobs = [(condition, batch, policy, rig) for condition in conditions for batch in batches]
    if (processes := min(processes, len(jobs))) == 1:
        yield from chain.from_iterable(map(_simulate_job, jobs))
        return
    # Unlike an executor's, a pool's workers end when their parent is killed.
    with multiprocessing.get_context("spawn").Pool(processes, _ignore_interrupts) as pool:
        yield from chain.from_iterable(pool.imap(_simulate_job, jobs))


def _simulate_job(job: tuple[Condition, range, Path | None, Rig]) -> list[Run]:
    return simulate(*job)


def _ignore_interrupts() -> None:
    """Ctrl-C reaches the workers too, and is left to the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
