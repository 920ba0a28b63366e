"""Recording a run without ever making it wait for the disk."""

import asyncio
import contextlib
import math
import time
from functools import partial
from typing import Self

import structlog

from hal.concurrency.alarm import Alarm
from hal.contracts.vehicle import CommandReport
from hal.contracts.vision import Frame, Offload
from hal.errors import DeviceError, InputError
from rc_async.config.run import Config
from rc_async.events import Configured, Event, EventStream, TrackingStarted
from rc_async.recording.stores import open_store
from rc_async.recording.topics import encode

_WRITE_EVERY_S = 0.25
_MOST_WAITING_EVENTS = 20_000
_MOST_WAITING_FRAMES = 4
_RESUME_AFTER_S = 60.0
_CLOSING_LIMIT_S = 2.0


class Recorder:
    """Records while it is entered. Give it an offload of its own, which a slow disk may block for long."""

    def __init__(self, config: Config, events: EventStream, offload: Offload) -> None:
        self._config, self._events, self._offload = config.recording, events, offload
        self._is_simulated = config.hw == "sim"
        self._loop = asyncio.get_running_loop()
        self._clock_zero_ns = time.time_ns() - round(self._loop.time() * 1e9)
        self._alarm = Alarm()
        self._waiting: list[Event] = []
        self._frames_waiting = 0
        self._paused_until = -math.inf
        self._has_moved = self._has_seen = self._is_closing = False

    async def __aenter__(self) -> Self:
        self._store = open_store(self._config, is_simulated=self._is_simulated)
        self._events.listen(self._keep)
        self._writing = asyncio.create_task(self._keep_writing())
        return self

    async def __aexit__(self, _kind: object, failure: BaseException | None, _traceback: object) -> None:
        self._events.forget(self._keep)
        self._is_closing = True
        self._alarm.ring()
        # A run that was refused leaves nothing in the way of the corrected command.
        was_refused = isinstance(failure, InputError) and not self._has_moved
        # Nor does a service that restarts without its devices fill the folder.
        is_empty = isinstance(failure, DeviceError) and not (
            self._has_seen or self._config.file or self._config.frames
        )
        try:
            async with asyncio.timeout(_CLOSING_LIMIT_S):
                await self._writing
                if not failure:
                    await self._offload(self._store.confirm)
                await self._offload(self._store.discard if was_refused or is_empty else self._store.close)
        except OSError as error:
            structlog.get_logger().warning(
                "The recording may lack its end", cause=error.strerror or "slow disk"
            )

    def _keep(self, event: Event) -> None:
        self._has_seen |= isinstance(event, TrackingStarted)
        if isinstance(event, CommandReport):
            self._has_moved |= getattr(event.command, "duration_s", 0) > 0
        if self._loop.time() < self._paused_until and not isinstance(event, Configured | TrackingStarted):
            return
        if isinstance(event, Frame):
            if not self._config.frames or self._frames_waiting >= _MOST_WAITING_FRAMES:
                return
            self._frames_waiting += 1
            self._alarm.ring()
        self._waiting.append(event)
        if len(self._waiting) == _MOST_WAITING_EVENTS:
            self._pause("the disk does not keep up")

    async def _keep_writing(self) -> None:
        while True:
            is_last = self._is_closing
            if self._waiting and self._loop.time() >= self._paused_until:
                batch, self._waiting, self._frames_waiting = self._waiting, [], 0
                try:
                    await self._offload(partial(self._write, batch))
                except Exception as error:
                    self._pause(getattr(error, "strerror", None) or repr(error))
            if is_last:
                return
            if not (self._is_closing or self._frames_waiting):
                await self._alarm.sleep_until(self._loop.time() + _WRITE_EVERY_S)

    def _write(self, batch: list[Event]) -> None:
        try:
            if self._has_moved:
                self._store.confirm()
            self._store.append([encode(event, self._clock_zero_ns) for event in batch])
        except OSError:
            with contextlib.suppress(OSError):
                self._store.close()
            raise

    def _pause(self, cause: str) -> None:
        self._paused_until = self._loop.time() + (_RESUME_AFTER_S if self._store.can_resume else math.inf)
        self._waiting = [event for event in self._waiting if isinstance(event, Configured | TrackingStarted)]
        self._frames_waiting = 0
        outcome = "paused" if self._store.can_resume else "ended"
        structlog.get_logger().warning(f"The recording has {outcome}, and the run goes on", cause=cause)
