"""Blocking work on a daemon thread, which unlike the default executor cannot hold up the exit."""

import asyncio
import contextlib
import queue
import threading
from collections.abc import Callable
from typing import Any, Self, TypeVar

_Result = TypeVar("_Result")

_LEAVING_LIMIT_S = 0.5


def call_in_loop(loop: asyncio.AbstractEventLoop, callback: Callable[..., object], *args: object) -> None:
    """From a daemon thread, which may outlive its loop."""
    with contextlib.suppress(RuntimeError):
        loop.call_soon_threadsafe(callback, *args)


class DaemonThread:
    def __init__(self, work: Callable[[], None], name: str) -> None:
        loop = asyncio.get_running_loop()
        self._ended = asyncio.Event()

        def run() -> None:
            try:
                work()
            finally:
                call_in_loop(loop, self._ended.set)

        threading.Thread(target=run, name=name, daemon=True).start()

    async def wait_briefly(self, limit_s: float = _LEAVING_LIMIT_S) -> None:
        """Let it end cleanly if it can: Python may abort if it exits while native code is returning."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(limit_s):
                await self._ended.wait()


class ThreadOffload:
    """An `Offload`, while it is entered. Work runs in order, one piece at a time."""

    async def __aenter__(self) -> Self:
        self._loop = asyncio.get_running_loop()
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], asyncio.Future[Any]] | None]
        self._jobs = queue.SimpleQueue()
        self._thread = DaemonThread(self._serve, "offload")
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self._jobs.put(None)
        await self._thread.wait_briefly()

    def __call__(self, work: Callable[[], _Result], /) -> asyncio.Future[_Result]:
        outcome: asyncio.Future[_Result] = self._loop.create_future()
        self._jobs.put((work, outcome))
        return outcome

    def _serve(self) -> None:
        for work, outcome in iter(self._jobs.get, None):
            if outcome.cancelled():
                continue
            try:
                call_in_loop(self._loop, _settle, outcome, outcome.set_result, work())
            except Exception as error:
                call_in_loop(self._loop, _settle, outcome, outcome.set_exception, error)


def _settle(outcome: asyncio.Future[Any], setter: Callable[[Any], None], value: object) -> None:
    if not outcome.cancelled():
        setter(value)
