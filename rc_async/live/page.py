"""The live page's life within a run."""

import asyncio
import select
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Self

import structlog

from hal.contracts.vision import Offload
from rc_async.live.access import Access
from rc_async.live.clips import Clips
from rc_async.live.handler import OrderHandler
from rc_async.live.services import Simulation, Store
from rc_async.live.view import View
from rc_async.loop.controller import Controller

_POLL_EVERY_S = 0.1


class LivePage:
    """Entering takes the port. The web server is loaded, off the loop, at the first connection."""

    def __init__(
        self, controller: Controller, simulation: Simulation | None, store: Store, offload: Offload
    ) -> None:
        self._controller, self._simulation, self._offload = controller, simulation, offload
        self._view = View(controller, simulation)
        self._clips = Clips(controller, self._view, offload)
        self._handler = OrderHandler(controller, self._view, simulation, store, self._clips, offload)
        self._serving: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        self._access = Access(self._controller.config.ui)
        self._controller.stream.listen(self._view)
        self._controller.stream.listen(self._clips)
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self._controller.stream.forget(self._view)
        self._controller.stream.forget(self._clips)
        await self._clips.close()
        if self._serving:
            self._serving.cancel()
            await asyncio.wait([self._serving])
        self._access.socket.close()

    @contextmanager
    def open_to_orders(self) -> Iterator[None]:
        """Leave this before the vehicle, so that no order can follow its last stop."""
        for line in self._access.directions():
            structlog.get_logger().info(line)
        self._serving = asyncio.create_task(self._serve())
        if self._simulation and self._controller.config.ui.stay:
            self._simulation.keep_in_view()
        try:
            yield
        finally:
            self._handler.is_open = False
            if self._simulation:
                self._simulation.close()

    async def _serve(self) -> None:
        try:
            await self._first_connection()
            server = await self._offload(lambda: import_module("rc_async.live.server"))
            await server.Server(self._access, self._view, self._handler, self._offload).run()
        except Exception:
            structlog.get_logger().exception("The live page has failed, and the run goes on without it")

    async def _first_connection(self) -> None:
        # Windows's event loop has no add_reader, so this polls.
        while not select.select([self._access.socket], [], [], 0)[0]:  # noqa: ASYNC110
            await asyncio.sleep(_POLL_EVERY_S)
