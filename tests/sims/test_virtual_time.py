"""A notebook runs its cells inside an event loop, as these tests are run."""

import asyncio
import signal
import threading

import pytest

from sims.virtual_time import run_in_virtual_time


async def test_it_gives_results_and_errors_inside_a_running_loop():
    async def wait_an_hour():
        await asyncio.sleep(3600)
        return asyncio.get_running_loop().time()

    assert run_in_virtual_time(wait_an_hour()) == pytest.approx(3600)
    with pytest.raises(TimeoutError):
        run_in_virtual_time(asyncio.wait_for(wait_an_hour(), 1))


def test_a_notebooks_interrupt_lets_the_program_clean_up():
    cleaned = []

    async def forever():
        try:
            threading.Timer(0.2, signal.pthread_kill, (threading.main_thread().ident, signal.SIGINT)).start()
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(1)
            cleaned.append(True)

    async def cell():
        with pytest.raises(KeyboardInterrupt):
            run_in_virtual_time(forever())

    previous, loop = signal.signal(signal.SIGINT, signal.default_int_handler), asyncio.new_event_loop()
    try:
        loop.run_until_complete(cell())
    finally:
        loop.close()
        signal.signal(signal.SIGINT, previous)
    assert cleaned
