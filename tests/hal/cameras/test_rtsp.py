"""OpenCV and FFmpeg against a least RTSP camera: JPEG over RTP (RFC 2435), interleaved on TCP."""

import asyncio
import contextlib
import itertools
import re
import struct

import cv2
import numpy as np

from hal.cameras.open import open_camera
from sims.conformance.vision import check_camera

SDP = b"v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 26\r\na=control:0\r\n"
QUALITY = 80


async def send_frames(writer):
    jpeg = cv2.imencode(".jpg", np.full((48, 64, 3), 90, np.uint8), [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1]
    scan = jpeg.tobytes().split(b"\xff\xda")[1][12:-2]
    for number in itertools.count():
        packet = struct.pack("!BBHII", 0x80, 0x80 | 26, number, 3000 * (number + number // 2), 1)
        packet += struct.pack("!IBBBB", 0, 1, QUALITY, 64 // 8, 48 // 8) + scan
        writer.write(struct.pack("!cBH", b"$", 0, len(packet)) + packet)
        await asyncio.sleep(1 / 30)


async def act_as_camera(reader, writer):
    with contextlib.ExitStack() as stack, contextlib.suppress(EOFError, OSError):
        stack.callback(writer.close)
        while request := await reader.readuntil(b"\r\n\r\n"):
            body = SDP if request.startswith(b"DESCRIBE") else b""
            writer.write(b"RTSP/1.0 200 OK\r\n" + re.search(rb"CSeq: \d+\r\n", request)[0])
            writer.write(b"Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n")
            writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            if request.startswith(b"PLAY"):
                stack.callback(asyncio.create_task(send_frames(writer)).cancel)


async def test_an_rtsp_camera_keeps_the_contract():
    async with await asyncio.start_server(act_as_camera, "127.0.0.1", 0) as server:
        camera = open_camera(f"rtsp://127.0.0.1:{server.sockets[0].getsockname()[1]}/live")
        async with camera:
            assert np.allclose((await camera.read()).image, np.full((48, 64, 3), 90), atol=3)
        await check_camera(camera)
        await asyncio.sleep(0.1)


async def test_frames_carry_rtps_own_times():
    async with await asyncio.start_server(act_as_camera, "127.0.0.1", 0) as server:
        async with open_camera(f"rtsp://127.0.0.1:{server.sockets[0].getsockname()[1]}/live") as camera:
            stamps = [(await camera.read()).captured_at for _ in range(20)][1:]
        await asyncio.sleep(0.1)
    ticks = 30 * np.array(stamps)
    assert np.allclose(ticks, ticks.round(), atol=0.01) and all(np.diff(ticks) > 0)
    assert len(set(ticks.round() % 3)) == 2  # The camera skips every third tick.
