"""An event loop whose clock jumps to the next timer, so that runs are quick and repeatable."""

import asyncio
import selectors
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from hal.concurrency.offload import call_in_loop

_Result = TypeVar("_Result")

# Real descriptors carry only signals and the live page, so most turns can skip the system call.
_TURNS_PER_POLL = 64


class _JumpingSelector(selectors.DefaultSelector):
    now = 0.0
    _turns = 0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout is None:
            return super().select(None)
        self.now += timeout
        self._turns += 1
        return super().select(0) if self._turns % _TURNS_PER_POLL == 0 else []


class VirtualTimeLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self._clock = _JumpingSelector()
        super().__init__(self._clock)

    def time(self) -> float:
        return self._clock.now


def run_in_virtual_time(main: Coroutine[Any, Any, _Result]) -> _Result:
    """It blocks, also where an event loop is running already, as in a notebook."""
    if not _is_loop_running():
        return _run(main, VirtualTimeLoop())
    # A thread can run only one loop.
    loop = VirtualTimeLoop()
    task = loop.create_task(main)
    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(_run, asyncio.wait([task]), loop).result()
        except BaseException:  # The notebook's interrupt.
            call_in_loop(loop, task.cancel)
            raise
    return task.result()


def _run(main: Coroutine[Any, Any, _Result], loop: VirtualTimeLoop) -> _Result:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        return runner.run(main)


def _is_loop_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


@dataclass(frozen=True)
class ModelledOffload:
    """Runs the work inline, then lets the time pass that it is taken to need."""

    duration_s: float = 0.002

    async def __call__(self, work: Callable[[], _Result], /) -> _Result:
        result = work()
        await asyncio.sleep(self.duration_s)
        return result
