"""The server, from a WebSocket client in the same loop."""

import asyncio
import contextlib
import json
import math
import re

import aiohttp
import pytest
from structlog.testing import capture_logs

from rc_async import CommandReport, Frame, Halt, Stage, load_config, open_controller
from rc_async.live import broadcast
from rc_async.live.broadcast import Viewer
from rc_async.live.refusals import Reason


@contextlib.asynccontextmanager
async def serving(**options):
    config = load_config(ui={"address": "127.0.0.1:0"}, recording={"enabled": False}, **options)
    async with aiohttp.ClientSession() as client, contextlib.AsyncExitStack() as stack:
        with capture_logs() as logs:
            controller = await stack.enter_async_context(open_controller(config))
        yield controller, client, re.search(r"http\S+", logs[0]["event"])[0]


async def state_where(socket, holds):
    async for message in socket:
        if message.type is aiohttp.WSMsgType.TEXT and holds(state := json.loads(message.data)):
            return state
    pytest.fail("the socket closed")


async def test_a_frame_is_encoded_only_when_asked_for_and_once_for_all(monkeypatch):
    encoded = []
    monkeypatch.setattr(broadcast, "encode_jpeg", lambda image, *_: encoded.append(image) or b"jpeg")
    async with serving() as (controller, client, url):
        frames = []
        controller.stream.listen(lambda event: isinstance(event, Frame) and frames.append(event))
        sockets = [await client.ws_connect(url + "live") for _ in range(3)]
        await state_where(sockets[0], lambda _: len(frames) > 5)
        assert not encoded
        for socket in sockets:
            await socket.send_json({"do": "picture"})
        for socket in sockets:
            while (await socket.receive()).data != b"jpeg":
                pass
            await socket.close()
        count, seen = len(encoded), len(frames)
        while len(frames) < seen + 4:
            await asyncio.sleep(0.05)
        assert len({id(image) for image in encoded}) == len(encoded) == count


async def test_nothing_queues_for_a_viewer_that_does_not_read():
    class FullSocket:
        def __init__(self):
            self.sent, self.drained = [], asyncio.Event()

        async def send_str(self, text):
            self.sent.append(text)
            await self.drained.wait()

    viewer = Viewer(socket := FullSocket())
    feeding = asyncio.create_task(viewer.feed())
    for state in range(100):
        viewer.show(state)
        await asyncio.sleep(0)
    socket.drained.set()
    await asyncio.sleep(0.01)
    feeding.cancel()
    assert socket.sent == [0, 99]


async def test_bad_orders_are_explained_and_change_nothing():
    square = [[100, 100], [400, 100], [400, 400], [100, 400]]
    refusals = [
        ({}, Reason.NOT_UNDERSTOOD),
        ({"do": "zone", "colour": "red"}, Reason.NOT_UNDERSTOOD),
        ({"do": "go"}, Reason.BAD_PLACE),
        ({"do": "go", "point": [math.nan, 1]}, Reason.BAD_PLACE),
        ({"do": "go", "point": ["1.200,5", ""]}, Reason.BAD_PLACE),
        ({"do": "go", "point": [635, 5]}, Reason.OUTSIDE_FIELD),
        ({"do": "go", "point": [40, 30]}, Reason.IN_ZONE),
        ({"do": "go", "point_m": [0.5, 0.5]}, Reason.NO_METRES),
        ({"do": "zone", "polygon": [[1, 1], [50, 1], [50, 1], [1, 1]]}, Reason.THIN_ZONE),
        ({"do": "zone", "polygon": [[1, 1], [50, 1], [50, 1.7], [1, 1.7]]}, Reason.THIN_ZONE),
        ({"do": "zone", "polygon": square}, Reason.TOO_MANY_ZONES),
        ({"do": "remove_zone", "polygon": square}, Reason.NO_SUCH_ZONE),
        ({"do": "delay", "delay_ms": 1e9}, Reason.BAD_DELAY),
        ({"do": "floor", "corners": [[1, 1], [2, 2], [3, 3], [4, 4]], "sides_m": [1, 1]}, Reason.BAD_CORNERS),
        ({"do": "floor", "corners": square, "sides_m": ["0", "1"]}, Reason.BAD_SIDE),
        ({"do": "floor", "corners": square, "sides_m": ["inf", "1"]}, Reason.BAD_SIDE),
        ({"do": "path", "line": [[300, 300]]}, Reason.SHORT_LINE),
        ({"do": "path", "line": square * 400}, Reason.LONG_LINE),
        ({"do": "path", "line": [[300, 300], [30, 30], [300, 100]]}, Reason.LINE_IN_ZONE),
        ({"do": "drive", "forward": 1}, Reason.HELD_UP),
        ({"do": "record_clip"}, Reason.NO_PICTURE),
        ({"do": "save_clip"}, Reason.NOT_RECORDING),
        ({"do": "undo_floor"}, Reason.NO_FLOOR_TO_UNDO),
        ({"do": "release", "stops": 7}, Reason.STOPPED_AGAIN),
    ]
    async with serving(sim={"render": False}, field={"keep_out": [[(1, 1), (9, 1), (9, 9)]] * 50}) as run:
        controller, client, url = run
        controller.stop()
        config, trip, socket = (
            controller.config,
            controller.go_to(300, 300),
            await client.ws_connect(url + "live"),
        )
        await state_where(socket, lambda state: state["pilot"])
        await socket.send_str("not json")
        for number, (order, reason) in enumerate(refusals):
            await socket.send_json(order | {"id": number})
            reply = await state_where(socket, lambda message: "reply" in message)
            assert reply == {"reply": number, "refusal": reason}
        assert controller.config is config and not trip.done()


async def test_a_foreign_host_gets_nothing_and_only_the_pages_files_are_served():
    async with serving(sim={"render": False}) as (_, client, url):
        for path, headers, status in [
            ("", {}, 200),
            ("main.js", {}, 200),
            ("", {"Host": "other.example"}, 403),
            ("live", {"Host": "other.example", "Origin": "http://other.example"}, 403),
            ("server.py", {}, 404),
        ]:
            async with client.get(url + path, headers=headers) as response:
                assert response.status == status
                assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]


async def test_no_order_follows_the_last_stop_and_the_viewer_is_told_of_the_end():
    async def keep_releasing(socket):
        with contextlib.suppress(ConnectionError):
            while True:
                await socket.send_json({"do": "stop"})
                await socket.send_json({"do": "release"})
                await asyncio.sleep(0.005)

    heard = []
    async with serving(sim={"render": False}) as (controller, client, url):
        controller.stream.listen(heard.append)
        socket = await client.ws_connect(url + "live")
        releasing = asyncio.create_task(keep_releasing(socket))
        await state_where(socket, lambda state: state["pilot"])
        ending = asyncio.create_task(state_where(socket, lambda state: state["ended"]))
    await asyncio.gather(releasing, ending)
    sent = [
        event.command for event in heard if isinstance(event, CommandReport) and event.stage is Stage.SENT
    ]
    assert sent[-1] == Halt(lock=True)
