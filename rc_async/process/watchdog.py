"""Telling systemd that the control loop is alive. See sd_notify(3)."""

import asyncio
import contextlib
import os
import socket
from collections.abc import AsyncIterator, Callable

_FEEDS_PER_TIMEOUT = 4


@contextlib.asynccontextmanager
async def reporting_to_systemd(turns: Callable[[], int]) -> AsyncIterator[None]:
    """The watchdog is fed only while `turns` grows. Outside a `Type=notify` service this does nothing."""
    _notify("READY=1")
    timeout_us, watched = (
        os.environ.get("WATCHDOG_USEC", ""),
        os.environ.get("WATCHDOG_PID", str(os.getpid())),
    )
    is_watched = timeout_us.isdecimal() and int(timeout_us) and watched == str(os.getpid())
    feeding = asyncio.create_task(_feed(turns, int(timeout_us) / 1e6)) if is_watched else None
    try:
        yield
    finally:
        if feeding:
            feeding.cancel()
        _notify("STOPPING=1")


async def _feed(turns: Callable[[], int], timeout_s: float) -> None:
    while True:
        before = turns()
        await asyncio.sleep(timeout_s / _FEEDS_PER_TIMEOUT)
        if turns() > before:
            _notify("WATCHDOG=1")


def _notify(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.setblocking(False)
            sender.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)
