import asyncio
import contextlib
import hashlib
import itertools
import re
import shutil
import socket
import ssl
import subprocess
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from hal.cameras import http
from hal.cameras.open import open_camera
from hal.cameras.settings import CameraSettings
from hal.errors import DeviceError
from tests.support.web_camera import GREY, JPEG, web_server


def snapshot(body=JPEG, *headers, kind=b"image/jpeg"):
    return b"\r\n".join([b"HTTP/1.1 200 OK", b"Content-Type: " + kind, *headers, b"", body])


async def frames_from(url, count=3):
    async with open_camera(url, CameraSettings(fps=100)) as camera:
        return [await camera.read() for _ in range(count)]


@pytest.mark.parametrize(
    "answer",
    [
        snapshot(JPEG, b"Content-Length: %d" % len(JPEG)),
        snapshot(JPEG[:-2]),
        snapshot(JPEG, kind=b"application/octet-stream"),
        snapshot(cv2.imencode(".png", GREY)[1].tobytes(), kind=b"image/png"),
    ],
    ids=["with a length", "with no end marker", "of no kind", "png"],
)
async def test_a_snapshot_address_gives_frame_after_frame(answer):
    async with web_server(lambda request: answer) as host:
        frames = await frames_from(f"http://{host}/shot", 10)
    assert all(np.array_equal(frame.image, GREY) for frame in frames)


@pytest.mark.parametrize(("answer_s", "period_s"), [(0.01, 0.05), (0.2, 0.2)])
async def test_it_is_polled_as_fast_as_it_answers_up_to_the_rate_asked_for(monkeypatch, answer_s, period_s):
    clock, asked_at = SimpleNamespace(now=0.0), []

    def sleep(seconds):
        clock.now += seconds

    def respond(request):
        asked_at.append(clock.now)
        sleep(answer_s)
        return snapshot()

    def poll(url):
        with contextlib.closing(http.http_pictures(url, 20)) as pictures:
            list(itertools.islice(pictures, 6))

    monkeypatch.setattr(http, "time", SimpleNamespace(monotonic=lambda: clock.now, sleep=sleep))
    async with web_server(respond) as host:
        await asyncio.to_thread(poll, f"http://{host}/")
    assert np.diff(asked_at) == pytest.approx([period_s] * 5)


async def test_a_snapshot_has_its_headers_stamp_and_is_not_given_twice():
    stamps = (b"X-Timestamp: %d.000250" % (7 + number // 3) for number in itertools.count())
    async with web_server(lambda request: snapshot(JPEG, next(stamps))) as host:
        times = [frame.captured_at for frame in await frames_from(f"http://{host}/capture", 4)]
    assert np.mod(times, 1) == pytest.approx([0.00025] * 4) and all(np.diff(times) > 0)


async def test_a_snapshot_with_no_picture_is_reported():
    async with web_server(lambda request: snapshot(b"busy")) as host:
        with pytest.raises(DeviceError, match=r"(?s)no picture.*:81/stream"):
            await frames_from(f"http://{host}/")


@pytest.mark.parametrize("also", [b"", b'WWW-Authenticate: Basic realm="cam"\r\n'])
@pytest.mark.parametrize("algorithm", ["MD5", "md5", "SHA-256"])
async def test_a_digest_login_works_and_is_preferred_to_basic(algorithm, also):
    def digest(text):
        return hashlib.new(algorithm.replace("-", "").lower(), text.encode()).hexdigest()

    def respond(request):
        heard.append(request)
        sent = dict(re.findall(r'(\w+)="?([^",\r]+)', request.decode().partition("Digest ")[2]))
        if sent:
            login, target = digest("me:cam:p@ß/1"), digest("GET:/shot?size=2")
            if sent["response"] == digest(f"{login}:n1:{sent['nc']}:{sent['cnonce']}:auth:{target}"):
                return snapshot()
        challenge = f'Digest realm="cam", qop="auth", nonce="n1", algorithm={algorithm}'.encode()
        return b"HTTP/1.0 401 No\r\n%sWWW-Authenticate: %s\r\n\r\n" % (also, challenge)

    heard = []
    async with web_server(respond) as host:
        assert np.array_equal((await frames_from(f"http://me:p@ß%2F1@{host}/shot?size=2"))[-1].image, GREY)
        with pytest.raises(DeviceError, match=r"(?s)401.*USER:PASSWORD"):
            await frames_from(f"http://me:wrong@{host}/shot?size=2")
    assert not any(b"Basic" in request for request in heard)


@pytest.mark.parametrize(
    "answer",
    [
        b"",
        b"\x00\x01 not HTTP\r\n\r\n",
        b"HTTP/1.0 401 No\r\nWWW-Authenticate: Digest\r\n\r\n",
        b'HTTP/1.0 401 No\r\nWWW-Authenticate: Digest realm="a", nonce="b", algorithm=ROT13\r\n\r\n',
        b"HTTP/1.0 302 Found\r\nLocation: /?p=hunter2\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Type: image/jpeg\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
    ],
)
async def test_a_broken_answer_is_a_device_error(answer):
    async with web_server(lambda request: answer) as host:
        with pytest.raises(DeviceError) as caught:
            await frames_from(f"http://me:hunter2@{host}/?p=hunter2")
    assert "hunter2" not in str(caught.value)


@pytest.fixture
def phone(tmp_path):
    """A server's TLS context, and its certificate's fingerprint."""
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=a"
    names = "-addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"openssl {request} {names}".split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    return tls, hashlib.sha256(ssl.PEM_cert_to_DER_cert((tmp_path / "cert").read_text())).digest()


async def test_a_self_signed_certificate_is_trusted_by_the_fingerprint_that_the_advice_gives(phone):
    (tls, fingerprint), heard = phone, []
    async with web_server(lambda request: heard.append(request) or snapshot(), tls) as host:
        url = f"https://me:secret@{host}/shot?p=1"
        for ending, fault in ("", "is not trusted"), (f"#sha256={0:064}", "is not the one"):
            with pytest.raises(DeviceError, match=f"(?s){fault}.* #sha256={fingerprint.hex()}$"):
                await frames_from(url + ending)
        assert not heard
        for written in fingerprint.hex(), fingerprint.hex(":").upper():
            assert np.array_equal((await frames_from(f"{url}#sha256={written}"))[-1].image, GREY)


async def test_a_certificate_that_the_system_trusts_needs_no_fingerprint(phone, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
    async with web_server(lambda request: snapshot(), phone[0]) as host:
        assert np.array_equal((await frames_from(f"https://{host}/"))[-1].image, GREY)


@pytest.fixture(params=[1, 2], ids=["basic", "digest"])
def motion(request, tmp_path):
    """Debian's webcam server. With no camera, it streams a grey picture with a notice."""
    if not shutil.which("motion"):
        pytest.skip("needs motion")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "motion.conf").write_text(
        f"daemon off\nvideo_device {tmp_path}/absent\ntarget_dir {tmp_path}\nwidth 320\nheight 240\n"
        f"movie_output off\nwebcontrol_port 0\nstream_port {port}\nstream_localhost on\nstream_maxrate 15\n"
        f"stream_auth_method {request.param}\nstream_authentication me:secret\n"
    )
    with subprocess.Popen(
        ["motion", "-n", "-c", tmp_path / "motion.conf"], stderr=subprocess.DEVNULL
    ) as server:
        while server.poll() is None:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        yield f"127.0.0.1:{port}"
        server.kill()


async def test_the_real_motion_server_lets_us_in_to_its_stream_and_its_snapshots(motion):
    for path in "", "current":
        frames = await frames_from(f"http://me:secret@{motion}/{path}")
        assert [frame.image.shape for frame in frames] == [(240, 320, 3)] * 3
    with pytest.raises(DeviceError, match="401"):
        await frames_from(f"http://me:wrong@{motion}/")
