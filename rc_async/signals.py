"""Ending cleanly on a signal."""

import asyncio
import signal
import sys
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

_Result = TypeVar("_Result")

# On Windows the event loop takes no signal handlers, and asyncio itself cancels on Ctrl-C.
_SIGNALS = () if sys.platform == "win32" else (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


def run_until_signal(
    main: Coroutine[Any, Any, _Result], loop_factory: Callable[[], asyncio.AbstractEventLoop] | None = None
) -> _Result:
    """Signal N cancels `main`, and once that has cleaned up, exits with 128+N. Later signals are ignored."""
    received: list[int] = []
    with asyncio.Runner(loop_factory=loop_factory) as runner:
        loop = runner.get_loop()
        task = loop.create_task(main)

        def interrupt(number: int) -> None:
            if not received:
                received.append(number)
                task.cancel()

        for number in _SIGNALS:
            loop.add_signal_handler(number, interrupt, number)
        runner.run(asyncio.wait([task]))
    if received and task.cancelled():
        raise SystemExit(128 + received[0])
    return task.result()
