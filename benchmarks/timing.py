"""What the benchmarks share."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    what: str
    value: float
    unit: str
    peer: str = ""
    peer_value: float | None = None
    """In the same unit, measured in the same run. Less is better."""
    goal: str = ""

    def line(self, area: str) -> str:
        """As a row of the Markdown table."""
        peer = ratio = ""
        if self.peer_value is not None:
            peer = f"{self.peer}: {self.peer_value:.4g} {self.unit}"
            ratio = f"{self.peer_value / self.value:.1f}×"
        return f"| {area} | {self.what} | {self.value:.4g} {self.unit} | {self.goal} | {peer} | {ratio} |"


def median_ms(*works: Callable[[], object], rounds: int = 30) -> list[float]:
    """The median CPU time of each work. They take turns, so that the machine's load hits all alike."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, taken in zip(works, times, strict=True):
            work()  # Refill the caches that the previous work emptied.
            started = time.process_time()
            work()
            taken.append(time.process_time() - started)
    return [1000 * statistics.median(taken) for taken in times]
