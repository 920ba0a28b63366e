"""Opening devices side by side, so that one error can name all that is missing."""

import asyncio
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack

from hal.errors import DeviceError


async def open_together(
    stack: AsyncExitStack, devices: Mapping[str, AbstractAsyncContextManager[object]]
) -> None:
    """The keys name the devices in the error. The stack closes the last one first, whichever opened first."""
    openings = []
    for device in devices.values():
        place = await stack.enter_async_context(AsyncExitStack())
        openings.append(place.enter_async_context(device))
    missing = {}
    for name, outcome in zip(devices, await asyncio.gather(*openings, return_exceptions=True), strict=True):
        if isinstance(outcome, DeviceError | OSError):
            missing[name] = outcome
        elif isinstance(outcome, BaseException):
            raise outcome
    if len(missing) == 1:
        ((name, error),) = missing.items()
        problem, advice = (error.problem, error.advice) if isinstance(error, DeviceError) else (error, "")
        raise DeviceError(f"{name}: {problem}", advice) from error
    if missing:
        causes = [f"{name}: {error}" for name, error in missing.items()]
        raise DeviceError("\n- ".join(["Several devices are not ready:", *causes]))
