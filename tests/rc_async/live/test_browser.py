"""The page in headless Chromium, on the program in a process of its own."""

import contextlib
import math
import re
import signal
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import pytest_asyncio
from playwright.async_api import expect

from rc_async import CommandReport, Configured, Halt, Stage, read_events
from tests.support.browser import DESKTOP, click, drag, launched, serving_page
from tests.support.program import serve_sim

pytestmark = pytest.mark.asyncio(loop_scope="module")
PATIENT = {"timeout": 60_000}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chromium():
    async with launched("chromium") as browser:
        yield browser


@pytest_asyncio.fixture(loop_scope="module")
async def browser(chromium):
    yield chromium
    for context in chromium.contexts:
        await context.close()


async def visit(browser, url, device):
    page, complaints = await browser.new_page(**device), []
    page.on("pageerror", lambda error: complaints.append(error))
    page.on(
        "request", lambda request: request.url.startswith(url.split("?")[0]) or complaints.append(request)
    )
    await page.goto(url)
    await page.wait_for_selector("#seen circle[r]")
    return page, complaints


async def test_on_real_devices_it_waits_for_a_click_stops_and_arrives(browser, tmp_path):
    with serve_sim(tmp_path) as sim:
        camera = sim.camera[1].replace("//", "//me:hunter2@")
        devices = "--hw", "real", "--camera", camera, *sim.vehicle
        with serving_page(*devices, "--record", "run.mcap", cwd=tmp_path) as run:
            page, complaints = await visit(browser, run.url, DESKTOP)
            doing = page.locator("#doing")
            await expect(doing).to_have_text("Waiting for a target")
            await expect(page.locator("#simulation")).to_be_hidden()
            assert len(set(sim.path())) == 1
            while not await page.evaluate("picture.getContext('2d').getImageData(320, 240, 1, 1).data[0]"):
                await page.wait_for_timeout(50)

            await page.get_by_role("button", name="Zone", exact=True).click()
            await drag(page, (300, 150), (400, 250))
            await page.get_by_role("button", name="Go to").click()
            await expect(page.locator("#zones polygon")).to_have_count(1)
            await click(page, 350, 200)
            await expect(page.locator("#notice")).to_contain_text("keep-out zone")

            await click(page, 230, 370)
            await expect(doing).to_have_text("Driving", **PATIENT)
            await page.dblclick("#stop")
            await expect(doing).to_have_text("Stopped")
            await page.focus("#release")
            await page.keyboard.press("Space")
            await page.wait_for_timeout(700)
            held_from = len(sim.path())
            await page.wait_for_timeout(700)
            assert await doing.inner_text() == "Stopped" and len(set(sim.path()[held_from:])) == 1
            await page.click("#release")
            await expect(doing).to_contain_text("Arrived", **PATIENT)
            assert math.dist(sim.path()[-1], (230, 370)) <= 20
            assert 200 < int(await page.inner_text("#delay")) < 600

            await page.keyboard.press("Space")
            await expect(doing).to_have_text("Stopped")
            await page.keyboard.down("Shift")
            for point in (500, 400), (500, 100):
                await click(page, *point)
            await expect(page.locator("#targets text")).to_have_text(["1", "2"])

            run.send_signal(signal.SIGTERM)
            await expect(doing).to_have_text("The run has ended")
            said = run.stdout.read()
            assert run.wait() == 143 and "Traceback" not in said and not complaints
            assert "hunter2" not in said + await page.content() + (tmp_path / "run.mcap").read_text("latin-1")
    events = list(read_events(tmp_path / "run.mcap"))
    (zone,) = [event for event in events if isinstance(event, Configured)][-1].config.field.keep_out
    assert [*zone[0], *zone[2]] == pytest.approx([300, 150, 400, 250], abs=1)
    sent = [
        event.command for event in events if isinstance(event, CommandReport) and event.stage is Stage.SENT
    ]
    assert sent[-1] == Halt(lock=True)


@contextlib.contextmanager
def another_site():
    class BlankPage(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<body>")

    with HTTPServer(("127.0.0.1", 0), BlankPage) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


SOCKET_OPENS = """url => new Promise(done => {
    const socket = new WebSocket(url.replace("http", "ws").replace(/\\/(\\?|$)/, "/live$1"));
    socket.onopen = () => done(true);
    socket.onclose = () => done(false);
})"""


async def test_another_site_can_neither_connect_nor_read_nor_frame_it(browser, tmp_path):
    with serving_page("--stay", cwd=tmp_path) as run, another_site() as elsewhere:
        page, _ = await visit(browser, run.url, DESKTOP)
        assert await page.evaluate(SOCKET_OPENS, run.url)
        await page.goto(elsewhere)
        assert not await page.evaluate(SOCKET_OPENS, run.url)
        assert (
            await page.evaluate("url => fetch(url).then(() => 'read', () => 'refused')", run.url) == "refused"
        )
        frame_it = "src => new Promise(onload => document.body.append(Object.assign(frame, { src, onload })))"
        await page.evaluate("window.frame = document.createElement('iframe')")
        await page.evaluate(frame_it, run.url)
        assert page.frames[1].url != run.url


async def test_off_loopback_it_needs_the_token_and_shows_names_as_text(browser, tmp_path):
    with serve_sim(tmp_path) as sim:
        (tmp_path / "<b>car").symlink_to(sim.port)
        devices = "--hw", "real", *sim.positions, "--vehicle", "serial:<b>car"
        with serving_page(*devices, address="0.0.0.0:0", cwd=tmp_path) as run:
            url = re.sub(r"//[^:]+", "//127.0.0.1", run.url, count=1)
            page, complaints = await visit(browser, url, DESKTOP)
            await expect(page.locator("#vehicle")).to_have_text("serial:<b>car")
            for wrong in url.split("?")[0], url + "x":
                assert not await page.evaluate(SOCKET_OPENS, wrong)
            assert await page.evaluate(SOCKET_OPENS, url) and not complaints
            assert (await page.goto(url.split("?")[0])).status == 403
