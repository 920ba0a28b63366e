import asyncio
import contextlib
import socket

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from hal.errors import DeviceError, InputError
from hal.links.open import open_link
from sims.conformance.vehicle import check_link
from sims.fakes import FakeMotors
from sims.firmware import SimulatedFirmware


@contextlib.asynccontextmanager
async def serve(scheme, answer):
    """`answer` gives the reply to some bytes, or None to hang up."""

    async def over_tcp(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            while (data := await reader.read(100)) and (reply := answer(data)) is not None:
                writer.write(reply)

    async def over_websocket(request):
        connection = web.WebSocketResponse()
        await connection.prepare(request)
        async for _, data, _ in connection:
            if (reply := answer(data.encode() if isinstance(data, str) else data)) is None:
                break
            await connection.send_bytes(reply)
        return connection

    if scheme == "tcp":
        async with await asyncio.start_server(over_tcp, "127.0.0.1", 0) as server:
            yield f"tcp://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            await asyncio.sleep(0.05)
    else:
        async with RawTestServer(over_websocket) as server:
            yield f"ws://127.0.0.1:{server.port}"


@pytest.mark.parametrize("scheme", ["tcp", "ws"])
async def test_the_protocol_runs_over_it(scheme):
    firmware = SimulatedFirmware(FakeMotors(), timed=False)

    def answer(data):
        said = []
        firmware.transmit = said.append
        firmware.receive(data)
        return b"".join(said)

    async with serve(scheme, answer) as address:
        await check_link(open_link(address))


@pytest.mark.parametrize("scheme", ["tcp", "ws"])
async def test_any_bytes_pass_and_a_hang_up_is_an_error(scheme):
    async with (
        serve(scheme, lambda data: None if data == b"bye" else data) as address,
        open_link(address) as link,
    ):
        await link.write(b"\xff\x55\x00")
        assert await link.read() == b"\xff\x55\x00"
        await link.write(b"bye")
        with pytest.raises(DeviceError, match="was lost"):
            await link.read()


async def test_a_websocket_that_falls_silent_is_lost():
    async def never_pong(request):
        connection = web.WebSocketResponse(autoping=False)
        await connection.prepare(request)
        async for _ in connection:
            pass
        return connection

    async with RawTestServer(never_pong) as server, open_link(f"ws://127.0.0.1:{server.port}") as link:
        with pytest.raises(DeviceError, match="was lost"):
            await link.read()


@pytest.mark.parametrize("scheme", ["tcp", "ws"])
async def test_a_closed_port_gets_advice_without_the_password(scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(DeviceError, match=r"(?s)cannot be reached.*join its network") as error:
            await open_link(f"{scheme}://me:secret@127.0.0.1:{closed.getsockname()[1]}").__aenter__()
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    "spec", ["tcp://robot", "tcp://robot:x", "tcp://:1", "tcp:robot:1", "ws://", "ws://a..b:1"]
)
def test_a_malformed_address_shows_the_forms(spec):
    with pytest.raises(InputError, match="tcp://HOST:PORT"):
        open_link(spec)
