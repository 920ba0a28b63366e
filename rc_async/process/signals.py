"""Ending cleanly on a signal."""

import asyncio
import contextlib
import signal
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from hal.concurrency.offload import call_in_loop

_Result = TypeVar("_Result")

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
_SIGNALS = tuple(getattr(signal, name) for name in _NAMES if hasattr(signal, name))


def run_until_signal(
    main: Coroutine[Any, Any, _Result], loop_factory: Callable[[], asyncio.AbstractEventLoop] | None = None
) -> _Result:
    """Signal N cancels `main`, and once that has cleaned up, exits with 128+N. Later signals are ignored.

    Only `main` is cancelled, so the tasks that write the vehicle's stop are still there to do it.
    """
    received: list[int] = []
    with contextlib.ExitStack() as handlers, asyncio.Runner(loop_factory=loop_factory) as runner:
        loop = runner.get_loop()
        task = loop.create_task(main)

        def interrupt(number: int) -> None:
            if not received:
                received.append(number)
                task.cancel()

        for number in _SIGNALS:
            _handle(loop, number, interrupt, handlers)
        try:
            return runner.run(asyncio.wait_for(task, None))
        except asyncio.CancelledError:
            if not received:
                raise
    raise SystemExit(128 + received[0])


def _handle(
    loop: asyncio.AbstractEventLoop, number: int, handler: Callable[[int], None], undo: contextlib.ExitStack
) -> None:
    try:
        loop.add_signal_handler(number, handler, number)
    except NotImplementedError:  # Windows' event loops have none.
        before = signal.signal(number, lambda *_: call_in_loop(loop, handler, number))
        undo.callback(signal.signal, number, before)
