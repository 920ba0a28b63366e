"""Headless Chromium and Firefox on the live page, and a network that can fail between them."""

import asyncio
import contextlib
import re
import shutil

import pytest
from playwright.async_api import async_playwright

from tests.support.program import running


def phone(width, height):
    return {"viewport": {"width": width, "height": height}, "is_mobile": True, "has_touch": True}


DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = phone(390, 720)


@contextlib.asynccontextmanager
async def launched(name):
    """Debian's own builds. Playwright drives that Firefox through WebDriver BiDi."""
    if not (path := shutil.which(name)):
        pytest.skip(f"needs {name} on the PATH")
    async with async_playwright() as playwright:
        if name == "chromium":
            flags = ["--disable-gpu", "--disable-quic"]
            browser = await playwright.chromium.launch(executable_path=path, args=flags)
        else:
            browser = await playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        async with browser:
            yield browser


@contextlib.contextmanager
def serving_page(*arguments, cwd, address="127.0.0.1:0"):
    """The program, with the address that it printed as `.url`."""
    with running("--ui", address, *arguments, cwd=cwd) as process:
        said = ""
        while not (found := re.search(r"Live page: (\S+)", said)):
            line = process.stdout.readline()
            assert line, said
            said += line
        process.url = found[1]
        yield process


async def on_screen(page, x, y):
    """Where a pixel of the 640×480 picture is shown."""
    box = await page.locator("#overlay").bounding_box()
    return box["x"] + (x + 0.5) * box["width"] / 640, box["y"] + (y + 0.5) * box["height"] / 480


async def click(page, x, y):
    await page.mouse.click(*await on_screen(page, x, y))


async def drag(page, start, end):
    await page.mouse.move(*await on_screen(page, *start))
    await page.mouse.down()
    await page.mouse.move(*await on_screen(page, *end), steps=3)
    await page.mouse.up()


async def swipe(page, start, by):
    """With a finger, in pixels of the screen. Only in Chromium."""
    session = await page.context.new_cdp_session(page)
    for step in range(7):
        finger = {"x": start[0] + by[0] * step / 6, "y": start[1] + by[1] * step / 6}
        kind = "touchMove" if step else "touchStart"
        await session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    await session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


class Network:
    """A relay from its own port to `server_port`, both on loopback."""

    async def __aenter__(self):
        self.server_port, self._is_down, self._flowing, self._relays = None, False, asyncio.Event(), set()
        self._flowing.set()
        self._stalled = []
        self._listener = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._listener.sockets[0].getsockname()[1]}/"
        return self

    async def __aexit__(self, *exc_info):
        self._listener.close()
        self.cut()
        await asyncio.gather(*self._relays, return_exceptions=True)

    def stall(self):
        """The open connections carry nothing more, and neither end is told. New ones work."""
        self._flowing.clear()
        self._stalled.append(self._flowing)
        self._flowing = asyncio.Event()
        self._flowing.set()

    def cut(self):
        self._is_down = True
        for relay in self._relays:
            relay.cancel()

    def mend(self):
        """What was stalled arrives late."""
        self._is_down = False
        for flowing in self._stalled:
            flowing.set()

    async def _relay(self, from_browser, to_browser):
        flowing = self._flowing
        self._relays.add(asyncio.current_task())

        async def pump(reader, writer):
            with contextlib.suppress(OSError):
                while data := await reader.read(65536):
                    await flowing.wait()
                    writer.write(data)
            await flowing.wait()
            writer.close()

        with contextlib.closing(to_browser), contextlib.suppress(OSError, asyncio.CancelledError):
            if not self._is_down:
                from_server, to_server = await asyncio.open_connection("127.0.0.1", self.server_port)
                with contextlib.closing(to_server):
                    await asyncio.gather(pump(from_browser, to_server), pump(from_server, to_browser))
