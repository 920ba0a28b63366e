import asyncio
import threading

import pytest

from hal.concurrency.offload import ThreadOffload


async def test_work_runs_in_order_on_a_daemon_and_its_errors_come_back():
    async with ThreadOffload() as offload:
        threads = await asyncio.gather(*(offload(threading.current_thread) for _ in range(3)))
        with pytest.raises(ZeroDivisionError):
            await offload(lambda: 1 / 0)
    assert len(set(threads)) == 1 and threads[0].daemon


async def test_work_that_never_returns_holds_up_nothing_and_cancelled_work_is_skipped():
    released, ran = threading.Event(), []
    async with ThreadOffload() as offload:
        thread = await offload(threading.current_thread)
        offload(released.wait)
        offload(lambda: ran.append(1)).cancel()
    released.set()
    thread.join()
    assert not ran
