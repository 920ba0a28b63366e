"""The one owner of a link: it connects, writes, reads, reconnects, and makes stop the last command."""

import asyncio
from collections.abc import Callable
from typing import Self

from hal.concurrency.alarm import Alarm
from hal.contracts.vehicle import Abilities, Command, Drive, Halt, Link, LinkReport, Report, Stage
from hal.errors import DeviceError, problem_of
from hal.robots.codec import Codec
from hal.vehicle.conversation import Conversation
from hal.vehicle.dialects import NUMBERED, Dialect, Numbered
from hal.vehicle.streaming import SetpointStream

_WRITE_LIMIT_S = 2.0
_GREETING_LIMIT_S = 5.0
"""Many boards reset when their port opens, and are deaf for 2 s."""
_SILENCE_LIMIT_S = 3.0
_FAREWELL_LIMIT_S = 1.0
_FIRST_RETRY_S, _LONGEST_RETRY_S = 0.1, 2.0
_PROBES = 5


class VehicleDriver:
    """A `Vehicle` over any `Link`. It can be entered once.

    While the link is down, every command is dropped at once; a halt still sets or clears the lock.
    With a `Codec` it streams set-points to a robot's own firmware. `recognise` is asked for one once the link
    is first open, and what it gives takes the place of the dialect.
    """

    def __init__(
        self,
        link: Link,
        dialect: Dialect | Codec = NUMBERED,
        recognise: Callable[[], Codec | None] = lambda: None,
    ) -> None:
        self._link = link
        self._recognise = recognise
        self._speak(dialect)
        self._listeners: list[Callable[[Report], None]] = []
        self._connected = self._up = self._was_up = self._leaving = False
        self._loss: Exception | None = None
        self._failure: Exception | None = None
        self._alarm = Alarm()

    def _speak(self, dialect: Dialect | Codec) -> None:
        self._dialect = dialect
        self._timed = isinstance(dialect, Codec) and dialect.proportional
        self._talk: Conversation | SetpointStream = (
            SetpointStream(dialect, self._report)
            if isinstance(dialect, Codec)
            else Conversation(dialect, self._report)
        )

    @property
    def abilities(self) -> Abilities:
        return Abilities(self._timed, self._talk.can_cut)

    @property
    def ready(self) -> bool:
        return self._up and not self._talk.locked

    @property
    def round_trip_s(self) -> float:
        return self._talk.round_trip.typical_s

    @property
    def identity(self) -> str:
        """Which device this is, once entered. Empty if the link cannot tell."""
        return str(getattr(self._link, "identity", ""))

    @property
    def codec(self) -> Codec | None:
        """Of a robot's own firmware. It is known for certain once entered."""
        return self._dialect if isinstance(self._dialect, Codec) else None

    def listen(self, on_report: Callable[[Report], None]) -> None:
        self._listeners.append(on_report)

    def send(self, command: Command) -> asyncio.Future[Stage]:
        if self._failure:
            raise self._failure
        last_stage: asyncio.Future[Stage] = self._loop.create_future()
        is_halt = isinstance(command, Halt)
        if self._connected and not self._leaving and (self._up or is_halt):
            self._talk.submit(command, self._loop.time(), last_stage)
            self._alarm.ring()
        else:
            if isinstance(command, Halt) and not self._leaving:
                self._talk.locked = command.lock
            self._talk.drop(command, self._loop.time(), last_stage)
        return last_stage

    def tell(self, message: bytes) -> None:
        """Give a robot's own firmware something that is no command. A newer one replaces one that waits."""
        assert isinstance(self._talk, SetpointStream)
        self._talk.message = message
        self._alarm.ring()

    async def __aenter__(self) -> Self:
        self._loop = asyncio.get_running_loop()
        self._first_up: asyncio.Future[None] = self._loop.create_future()
        self._keeper = asyncio.create_task(self._keep_connected(), name="vehicle link")
        try:
            await self._first_up
            if isinstance(self._dialect, Numbered):
                self._timed = await self._knows_drive()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self._leave()
        cancellation = None
        while not self._keeper.done():
            try:
                await asyncio.wait([self._keeper])
            except asyncio.CancelledError as error:
                cancellation = error  # Even a second Ctrl-C waits for the stop, which has its own limit.
        if raised := self._failure or cancellation:
            raise raised

    async def _knows_drive(self) -> bool:
        for _ in range(_PROBES):
            stage = await self.send(Drive(0, 0, 0))
            if stage in (Stage.ENDED, Stage.REFUSED):
                return stage is Stage.ENDED
            if not self._up:
                self._first_up = self._loop.create_future()
                await self._first_up
        return False

    def _leave(self) -> None:
        if self._leaving:
            return
        self._leaving = True
        if self._connected:
            self._talk.submit(Halt(lock=True), self._loop.time())
            self._alarm.ring()
        else:
            self._talk.locked = True
            self._keeper.cancel()

    def _fail(self, error: Exception) -> None:
        """A bug in a listener or a link: stop the vehicle now, and raise it to the user of this driver."""
        self._failure = self._failure or error
        if not self._first_up.done():
            self._first_up.set_result(None)
        self._loop.call_soon(self._leave)

    def _report(self, report: Report) -> None:
        for listener in self._listeners:
            try:
                listener(report)
            except Exception as error:
                self._fail(error)

    async def _keep_connected(self) -> None:
        retry_s = _FIRST_RETRY_S
        while not self._leaving:
            self._was_up = False
            try:
                async with self._link:
                    if (
                        self._dialect is NUMBERED
                        and not self._first_up.done()
                        and (codec := self._recognise())
                    ):
                        self._speak(codec)
                    await self._converse()
            except (DeviceError, OSError) as error:
                if not self._first_up.done():
                    self._first_up.set_exception(error)
                    return
                if not self._was_up and not self._leaving:
                    self._report(LinkReport(self._loop.time(), False, problem_of(error)))
            except Exception as error:
                self._fail(error)
                return
            if not self._leaving:
                retry_s = _FIRST_RETRY_S if self._was_up else min(2 * retry_s, _LONGEST_RETRY_S)
                await asyncio.sleep(retry_s)

    async def _converse(self) -> None:
        self._connected, self._loss = True, None
        self._talk.submit(Halt(self._talk.locked), self._loop.time())
        reader = asyncio.create_task(self._read_answers(), name="vehicle answers")
        cause = ""
        try:
            await self._write_commands()
        except Exception as error:
            cause = problem_of(error)
            raise
        finally:
            self._connected = self._up = False
            self._talk.lose_link(self._loop.time())
            if self._was_up and (self._failure or not self._leaving):
                self._report(LinkReport(self._loop.time(), False, cause or problem_of(self._failure)))
            reader.cancel()
            await asyncio.wait([reader])

    async def _write_commands(self) -> None:
        talk = self._talk
        while talk.halting or not self._leaving:
            if self._loss:
                raise self._loss
            self._note_greeting()
            now = self._loop.time()
            if now - talk.unanswered_since > self._silence_limit_s():
                self._give_up()
            if lines := self._begin_write(now):
                for line in lines:
                    await self._write(line)
                talk.end_write(self._loop.time())
            else:
                await self._alarm.sleep_until(talk.deadline)

    def _begin_write(self, now: float) -> list[bytes]:
        try:
            return self._talk.begin_write(now)
        except DeviceError:
            raise
        except Exception as error:  # A bug in a codec must not leave its robot driving.
            if self._leaving:
                raise
            self._fail(error)
            return []

    def _give_up(self) -> None:
        error = DeviceError(
            "The vehicle does not answer.",
            "check its power and that its firmware runs; on a serial port, check the baud rate.",
        )
        if self._first_up.done():
            raise error
        self._first_up.set_exception(error)
        self._leave()  # It may hear though it cannot answer, so it is still told to stop.

    def _silence_limit_s(self) -> float:
        if self._leaving:
            return _FAREWELL_LIMIT_S
        return _SILENCE_LIMIT_S if self._up else _GREETING_LIMIT_S

    async def _write(self, line: bytes) -> None:
        try:
            async with asyncio.timeout(_WRITE_LIMIT_S):
                await self._link.write(line)
        except TimeoutError:
            raise DeviceError(f"A write to the vehicle took over {_WRITE_LIMIT_S:g} s.") from None
        except (DeviceError, OSError):
            raise
        except Exception as error:
            self._fail(error)
            self._leave()

    async def _read_answers(self) -> None:
        unread = b""
        try:
            while True:
                unread = self._talk.receive(unread + await self._link.read(), self._loop.time())
                self._alarm.ring()
        except (DeviceError, OSError) as error:
            self._loss = error
            self._alarm.ring()
        except Exception as error:
            self._fail(error)

    def _note_greeting(self) -> None:
        if self._talk.greeted and not self._up:
            self._up = self._was_up = True
            self._report(LinkReport(self._loop.time(), True))
            if not self._first_up.done():
                self._first_up.set_result(None)
