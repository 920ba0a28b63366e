import asyncio
import contextlib
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import rc_async
from rc_async import Arrived, Ended, EventStream, Frame, Status, load_config, open_controller
from rc_async.process.watchdog import reporting_to_systemd
from tests.support.virtual import in_virtual_time

EXAMPLES = Path(__file__).parents[2] / "examples"
SAYS = {"square.py": ("Arrived(", 5), "own_policy.py": ("Arrived(", 1), "watch_events.py": ("Arrived(", 1)}
SAYS["figure_of_eight.py"] = ("Arrived(", 1)
SAYS["wifi_backend.py"] = ("keeps the contract", 1)
SAYS["own_robot.py"] = ("V 127 -127", 1)


def test_every_example_runs(tmp_path):
    with contextlib.ExitStack() as stack:
        runs = {}  # They take real time and little CPU, so they go side by side.
        for path in EXAMPLES.glob("*.py"):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            runs[path.name] = stack.enter_context(
                subprocess.Popen([sys.executable, path], cwd=tmp_path, **pipes)
            )
            stack.callback(runs[path.name].kill)
        for name, process in runs.items():
            said, complained = process.communicate()
            words, times = SAYS[name]
            assert (process.returncode, complained, said.count(words)) == (0, "", times), name


def test_the_square_fits_in_ten_lines():
    assert sum(map(bool, (EXAMPLES / "square.py").read_text().splitlines())) <= 10


def test_names_are_lazy_and_neither_the_web_server_nor_the_plots_load_for_a_run():
    program = (
        "import sys; from rc_async import models; assert 'numpy' not in sys.modules;"
        "from rc_async import *; assert not {'aiohttp', 'matplotlib', 'torch'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    assert "open_controller" in dir(rc_async) and not hasattr(rc_async, "absent")


@in_virtual_time
async def test_iterating_gives_the_events_in_order_and_ends_with_the_run():
    async def collect(stream):
        return [event async for event in stream]

    async with open_controller(load_config()) as vehicle:
        collecting = asyncio.create_task(collect(vehicle.stream))
        arrival = await vehicle.go_to(150, 400)
    events = await collecting
    assert [event for event in events if isinstance(event, Arrived | Frame)] == [arrival]
    assert isinstance(events[-1], Ended) and await collect(vehicle.stream) == []


async def test_a_slow_reader_loses_the_oldest_events():
    stream = EventStream()
    reader = aiter(stream)
    first = asyncio.ensure_future(anext(reader))
    await asyncio.sleep(0)
    for index in range(1500):
        stream.publish(Status(index, ""))
    assert (await first).at == 500
    await reader.aclose()
    assert not stream.is_heard


@pytest.fixture(params=["path", "abstract"])
def systemd(request, tmp_path_factory, monkeypatch):
    """Gives a function that takes the messages sent so far."""
    name = str(tmp_path_factory.mktemp("notify") / "s")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(name if request.param == "path" else f"\0{name}")
        manager.setblocking(False)
        monkeypatch.setenv("NOTIFY_SOCKET", name if request.param == "path" else f"@{name}")
        monkeypatch.setenv("WATCHDOG_USEC", "10000000")
        monkeypatch.delenv("WATCHDOG_PID", raising=False)

        def received():
            messages = []
            with contextlib.suppress(BlockingIOError):
                while True:
                    messages.append(manager.recv(64).decode())
            return messages

        yield received


@in_virtual_time
async def test_a_run_tells_systemd_that_it_is_ready_alive_and_stopping(systemd):
    async with open_controller(load_config(sim={"render": False})):
        await asyncio.sleep(6)
    assert systemd() == ["READY=1", "WATCHDOG=1", "WATCHDOG=1", "STOPPING=1"]


@in_virtual_time
async def test_the_watchdog_starves_while_the_control_task_does_not_turn(systemd):
    turns = 0
    async with reporting_to_systemd(lambda: turns):
        await asyncio.sleep(31)
        assert systemd() == ["READY=1"]
        turns += 1
        await asyncio.sleep(30)
        assert systemd() == ["WATCHDOG=1"]


async def test_fast_is_refused_on_a_real_clock():
    with pytest.raises(rc_async.InputError, match="run_in_virtual_time"):
        async with open_controller(load_config(fast=True)):
            pass


@in_virtual_time
async def test_a_policy_that_would_not_be_asked_is_refused(policy):
    timed = {"vehicle": "timed", "render": False}
    for options, given in ({}, policy), ({"policy": rc_async.models.POLICY}, None):
        with pytest.raises(rc_async.InputError, match="Leave the policy out"):
            async with open_controller(load_config(sim=timed, **options), policy=given):
                pass
    async with open_controller(load_config(sim=timed, agent="wait"), policy=policy) as vehicle:
        assert await vehicle.go_to(200, 400)
