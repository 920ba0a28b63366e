"""A simulated run in the test's own loop, for a browser to visit."""

import asyncio
import re
from urllib.parse import urlsplit

from playwright.async_api import expect
from structlog.testing import capture_logs

from rc_async import load_config
from rc_async.assembly.run import open_run
from tests.support.browser import DESKTOP

PATIENCE_S = 30
expect.set_options(timeout=1000 * PATIENCE_S)


class Site:
    """One address, behind which runs come and go."""

    def __init__(self, browser, network):
        self.network, self.errors, self._browser = network, [], browser
        self._task = None

    async def start(self, *, render=False, token=None, sim=None, **options):
        ui, sim = {"address": "127.0.0.1:0", "token": token}, {"render": render, **(sim or {})}
        config = load_config(ui=ui, sim=sim, recording={"enabled": False}, **options)
        opened, self._ending = asyncio.Future(), asyncio.Event()

        async def run():
            async with open_run(config) as running:
                opened.set_result(running)
                await self._ending.wait()

        with capture_logs() as logs:
            self._task = asyncio.create_task(run())
            await asyncio.wait([opened, self._task], return_when=asyncio.FIRST_COMPLETED)
        self.controller, self.demo, *_ = opened.result() if opened.done() else self._task.result()
        address = urlsplit(re.search(r"Live page: (\S+)", logs[-1]["event"])[1])
        self.network.server_port, self.url = address.port, f"{self.network.url}?{address.query}"

    async def end(self):
        if self._task:
            self._ending.set()
            await self._task

    async def visit(self, device=DESKTOP, *, seen=True):
        if self._browser.browser_type.name == "firefox":
            device = {"viewport": device["viewport"]}
        page = await self._browser.new_page(**device)
        page.on("pageerror", lambda error: self.errors.append(error))
        await page.goto(self.url)
        await expect(page.locator("#boundary")).to_have_attribute(
            "points", re.compile(r"\d" if seen else "^$")
        )
        return page

    async def visit_stopped(self, device=DESKTOP, **options):
        await self.start(**options)
        self.controller.stop()
        return await self.visit(device)

    @property
    def zones(self):
        return self.controller.config.field.keep_out


async def until(holds):
    async with asyncio.timeout(PATIENCE_S):
        while not holds():
            await asyncio.sleep(0.02)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def says(page, text):
    await expect(page.locator("#notice")).to_contain_text(text)


async def settled(page):
    """Returns once the page has sent, and heard the answer to, an order that changes nothing here."""
    await button(page, "Put back at start").evaluate("button => button.dataset.order = 'nothing'")
    await button(page, "Put back at start").click()
    await says(page, "did not understand")
