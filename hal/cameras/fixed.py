"""Several fixed cameras as one that moves."""

from collections.abc import Collection, Mapping
from contextlib import AsyncExitStack
from typing import Self

from hal.concurrency.opening import open_together
from hal.contracts.viewpoint import View
from hal.contracts.vision import Camera, Frame
from hal.errors import DeviceError


class FixedCameras:
    """All stay open, so that a move takes no longer than a frame."""

    def __init__(self, cameras: Mapping[View, Camera]) -> None:
        self._cameras = dict(cameras)

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            await open_together(stack, {str(view): camera for view, camera in self._cameras.items()})
            self._held = stack.pop_all()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._held.aclose()

    @property
    def views(self) -> Collection[View]:
        return self._cameras.keys()

    async def look_from(self, view: View) -> Frame:
        try:
            return await self._cameras[view].read()
        except DeviceError as error:
            raise DeviceError(f"{view}: {error.problem}", error.advice) from error
