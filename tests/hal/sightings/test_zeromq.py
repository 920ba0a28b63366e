import asyncio
import json
import math
from dataclasses import astuple

import pytest
import zmq
import zmq.asyncio

from hal.contracts.vision import Sighting
from hal.errors import DeviceError, InputError
from hal.sightings.messages import decode_sighting, encode_sighting
from hal.sightings.zeromq import SightingPublisher, ZeroMqSightings
from sims.conformance.vision import check_sightings
from sims.world import World

MALFORMED = [
    b"",
    b"\xff\xfe\xfd",
    b"[1, 2]",
    b"[" * 60_000,
    b'{"x": 1}',
    b'{"x": NaN, "y": 1}',
    b'{"x": 1e999, "y": 1}',
    b'{"x": 1e9, "y": 1}',
    b'{"x": ' + b"9" * 5000 + b', "y": 1}',
    b'{"x": "1", "y": 1}',
    b'{"x": true, "y": 1}',
    b'{"x": 1, "y": 1, "width": 0}',
    b'{"x": 1, "y": 1, "heading": Infinity}',
    b'{"x": 1, "y": 1, "age_ms": 1e12}',
    b'{"x": 1, "y": 1, "captured_at": "noon"}',
    b'{"x": 1, "y": 1}' + b" " * 2_000_000,
]


def test_a_message_needs_only_x_and_y_and_may_have_more():
    assert decode_sighting(b'\xef\xbb\xbf{"x": 70, "y": 399.6, "heading": null, "id": []}') == Sighting(
        70, 399.6
    )
    full = Sighting(900.5, 2.25, (1280, 720), -math.pi / 2, 0.5, 38.0, 0.125, captured_at=1799081220.0625)
    assert json.loads(encode_sighting(full))["heading"] == -90
    assert astuple(decode_sighting(encode_sighting(full))) == astuple(full)


@pytest.fixture
async def served():
    """A server, and a source that has subscribed to it."""
    with zmq.asyncio.Context() as context, context.socket(zmq.XPUB) as server:
        server.linger = 0
        async with ZeroMqSightings(
            f"tcp://127.0.0.1:{server.bind_to_random_port('tcp://127.0.0.1')}"
        ) as source:
            await server.recv()
            yield server, source


async def send_x(server, x, **more):
    await server.send_json({"x": x, "y": 1, **more})


async def test_malformed_messages_are_dropped_and_the_rest_come_in_order(served):
    server, source = served
    for x, message in enumerate(MALFORMED):
        await server.send(message)
        await send_x(server, x)
    await server.send_multipart([b"topic", b'{"x": 99, "y": 1}'])
    assert [(await source.next_sighting()).x for _ in range(len(MALFORMED) + 1)] == [
        *range(len(MALFORMED)),
        99,
    ]


async def test_a_repeated_position_is_flagged_whatever_its_age(served):
    server, source = served
    for x, age_ms in (5, 10), (5, 200), (6, 10):
        await send_x(server, x, age_ms=age_ms, captured_at=x + age_ms)
    seen = [await source.next_sighting() for _ in range(3)]
    assert [each.repeated for each in seen] == [False, True, False] and seen[1].age_s >= 0.2


async def test_a_burst_comes_whole_with_its_stamps(served):
    server, source = served
    for number in range(30):
        await send_x(server, number, captured_at=number / 16 - 1)
    assert [(await source.next_sighting()).captured_at for _ in range(30)] == [n / 16 - 1 for n in range(30)]


def test_it_works_on_a_loop_that_cannot_watch_sockets_as_on_windows():
    class Proactor(asyncio.SelectorEventLoop):
        add_reader = asyncio.AbstractEventLoop.add_reader

    async def receive():
        with SightingPublisher("tcp://localhost:0") as publisher:
            task = asyncio.create_task(publisher.relay(World().sightings()))
            async with ZeroMqSightings(publisher.url) as source:
                seen = await source.next_sighting()
            task.cancel()
            return seen

    with asyncio.Runner(loop_factory=Proactor) as runner:
        assert runner.run(receive()).x == pytest.approx(70, abs=5)


async def test_a_slow_reader_skips_a_backlog(served):
    server, source = served
    for number in range(900):
        await send_x(server, number)
    taken = 0
    while (await source.next_sighting()).x != 899:
        taken += 1
        await asyncio.sleep(0.005)
    assert taken < 300


async def test_it_returns_to_a_server_that_sent_an_enormous_message(served):
    server, source = served
    await server.send(bytes(17 << 20))
    waiting = asyncio.create_task(source.next_sighting())
    while not waiting.done():
        await send_x(server, 7)
        await asyncio.sleep(0.1)
    assert waiting.result().x == 7


async def test_our_publisher_and_source_keep_the_contract():
    with SightingPublisher("tcp://localhost:0") as publisher:
        task = asyncio.create_task(publisher.relay(World().sightings()))
        await check_sightings(ZeroMqSightings(publisher.url))
        task.cancel()
        with pytest.raises(DeviceError, match="in use"):
            SightingPublisher(publisher.url).__enter__()


@pytest.mark.parametrize(
    "url", ["localhost:5555", "tcp://host", "tcp://host:0", "tcp://host:70000", "ipc://x"]
)
def test_a_malformed_address_is_refused(url):
    with pytest.raises(InputError, match="tcp://HOST:PORT"):
        ZeroMqSightings(url)
