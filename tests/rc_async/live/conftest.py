import contextlib

import pytest_asyncio

from tests.support.browser import Network, launched
from tests.support.site import Site


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def launch():
    browsers = {}
    async with contextlib.AsyncExitStack() as stack:

        async def once(name):
            if name not in browsers:
                browsers[name] = await stack.enter_async_context(launched(name))
            return browsers[name]

        yield once


@pytest_asyncio.fixture(loop_scope="module")
async def browser(request, launch):
    return await launch(getattr(request, "param", "chromium"))


@pytest_asyncio.fixture(loop_scope="module")
async def site(browser):
    async with Network() as network:
        made = Site(browser, network)
        yield made
        for context in browser.contexts:
            await context.close()
        await made.end()
    assert not made.errors
