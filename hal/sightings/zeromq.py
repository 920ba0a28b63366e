"""Sightings from a detection server, and the server's side too."""

import asyncio
import contextlib
import re
from collections import deque
from dataclasses import replace
from functools import partial
from typing import NoReturn, Self

import zmq

from hal.addresses.redact import redact_address
from hal.concurrency.offload import DaemonThread, call_in_loop
from hal.contracts.vision import Sighting, SightingSource
from hal.errors import DeviceError, InputError
from hal.sightings.messages import LARGEST_MESSAGE_BYTES, decode_sighting, encode_sighting

_LONGEST_BURST = 64
"""Of more unread messages than this, the oldest are dropped."""
_HANG_UP_BYTES = 16 << 20
_FROZEN_AFTER_S = 5.0
_RECONNECT_AFTER_S = 2.0
"""ZeroMQ neither notices a server that lost power, nor returns to one that it hung up on."""


class ZeroMqSightings:
    """Entering does not wait for the server, which may start later.

    A thread receives. It notes when each message arrives however busy the event loop is, and unlike
    `zmq.asyncio` it works on Windows' Proactor loop.
    """

    def __init__(self, url: str) -> None:
        self._url = _checked(url, lowest_port=1)
        self.silence_cause = f"No message has come from {self._url}."
        self._unread: deque[tuple[bytes, float]] = deque(maxlen=_LONGEST_BURST)
        self._previous: Sighting | None = None
        self._must_reopen = False

    async def __aenter__(self) -> Self:
        self._loop = asyncio.get_running_loop()
        self._arrived = asyncio.Event()
        self._failure: zmq.ZMQError | None = None
        self._unread.clear()
        self._context = zmq.Context()
        try:
            socket = self._subscribe()
        except zmq.ZMQError as error:
            self._context.term()
            raise InputError(f"{self._url} is not an address: {error.strerror}.") from error
        self._thread = DaemonThread(partial(self._receive, socket), "sightings")
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self._context.term()  # It interrupts the thread, which closes its socket at once.
        await self._thread.wait_briefly()

    def reopen(self) -> None:
        self.silence_cause = f"{self._url} keeps sending the same position."
        self._must_reopen = True

    async def next_sighting(self) -> Sighting:
        while True:
            message, received_at = await self._next_message()
            try:
                sighting = decode_sighting(message)
            except ValueError as error:
                self.silence_cause = f"The last message from {self._url} was dropped: {error}."
                continue
            self.silence_cause = f"{self._url} has stopped sending: it is down, or does not see the vehicle."
            previous, self._previous = self._previous, replace(sighting, age_s=0.0, captured_at=None)
            waited_s = self._loop.time() - received_at
            return replace(sighting, age_s=sighting.age_s + waited_s, repeated=previous == self._previous)

    async def _next_message(self) -> tuple[bytes, float]:
        await asyncio.sleep(0)  # A flood must not starve the other tasks.
        self._arrived.clear()
        while not self._unread:
            if self._failure:
                raise DeviceError(f"Sightings from {self._url} failed: {self._failure.strerror}.")
            await self._arrived.wait()
            self._arrived.clear()
        return self._unread.popleft()

    def _receive(self, socket: zmq.Socket[bytes]) -> None:
        try:
            while True:
                with socket:
                    while socket.poll(round(1000 * _RECONNECT_AFTER_S)) and not self._must_reopen:
                        *_topic, message = socket.recv_multipart()
                        self._unread.append((message[: LARGEST_MESSAGE_BYTES + 1], self._loop.time()))
                        if not self._arrived.is_set():
                            call_in_loop(self._loop, self._arrived.set)
                self._must_reopen = False
                socket = self._subscribe()
        except zmq.ZMQError as error:
            self._failure = error
            call_in_loop(self._loop, self._arrived.set)

    def _subscribe(self) -> zmq.Socket[bytes]:
        with contextlib.ExitStack() as stack:
            socket: zmq.Socket[bytes] = stack.enter_context(self._context.socket(zmq.SUB))
            socket.set(zmq.LINGER, 0)
            socket.set(zmq.MAXMSGSIZE, _HANG_UP_BYTES)
            socket.set(zmq.RCVHWM, _LONGEST_BURST)
            socket.set(zmq.IPV6, "[" in self._url)
            socket.subscribe(b"")
            socket.connect(self._url)
            stack.pop_all()
        return socket


class SightingPublisher:
    def __init__(self, url: str) -> None:
        self.url = _checked(url, lowest_port=0)
        """Once entered, port 0 has become the port that was free."""

    def __enter__(self) -> Self:
        self._context = zmq.Context()
        self._socket = self._context.socket(zmq.PUB)
        self._socket.set(zmq.SNDHWM, _LONGEST_BURST)
        self._socket.set(zmq.IPV6, "[" in self.url)
        try:
            self._socket.bind(self.url.replace("//localhost:", "//127.0.0.1:"))
        except zmq.ZMQError as error:
            self._context.destroy(linger=0)
            raise DeviceError(
                f"Sightings cannot be served at {self.url}: {error.strerror}.",
                "choose a free port, and an address of this machine.",
            ) from error
        self.url = self._socket.get_string(zmq.LAST_ENDPOINT)
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._context.destroy(linger=0)

    async def relay(self, source: SightingSource) -> NoReturn:
        """Not knowing whether the vehicle moves, it reopens any source that keeps repeating itself."""
        clock = asyncio.get_running_loop().time
        changed_at = clock()
        while True:
            sighting = await source.next_sighting()
            self._socket.send(encode_sighting(sighting))
            if not sighting.repeated:
                changed_at = clock()
            elif clock() - changed_at > _FROZEN_AFTER_S:
                source.reopen()
                changed_at = clock()


def _checked(url: str, lowest_port: int) -> str:
    address = re.fullmatch(r"tcp://([\w.*-]+|\[[\w:.%]+\]):([0-9]{1,5})/?", url.strip(), re.IGNORECASE)
    if not address or not lowest_port <= int(address[2]) <= 65535:
        raise InputError(f"{redact_address(url)!r} is not of the form tcp://HOST:PORT.")
    return f"tcp://{address[1]}:{address[2]}"
