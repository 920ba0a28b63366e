import asyncio
import random
import re
from functools import partial

import pytest

from hal.contracts.vehicle import CommandReport, Drive, Halt, LinkReport, Stage, Step
from hal.errors import DeviceError
from hal.robots.lego import Lego
from hal.robots.letters import Letters
from hal.robots.mbot import Mbot
from hal.robots.ros2 import Ros2
from hal.robots.toio import Toio
from sims.conformance.vehicle import check_reports, check_vehicle
from sims.robots import lego
from sims.robots.mbot import SimulatedMbot
from sims.robots.ros2 import SimulatedRos2
from tests.support.robots import Bench
from tests.support.virtual import in_virtual_time, now

TIMED = ["mbot", "toio", "lego", "lego-plain", "ros2"]
ALL = [*TIMED, "elegoo", "letters", "letters-slow", "letters-pivot"]
EXPIRING = ["toio", "lego", "elegoo"]
RADIO_MBOT = partial(SimulatedMbot, deaf_s=0)


@pytest.mark.parametrize("name", ALL)
@in_virtual_time
async def test_each_robot_keeps_the_vehicle_contract(name):
    bench = Bench(name)
    await check_vehicle(bench.driver)
    assert len(bench.wheels.changes) > 4 and not await bench.is_moving_after(0.2)


@pytest.mark.parametrize("name", TIMED)
@pytest.mark.parametrize("duration_ms", [4, 130, 2000])
@in_virtual_time
async def test_a_drive_runs_the_right_way_for_its_time(name, duration_ms):
    bench = Bench(name)
    async with bench.driver as driver:
        sent_at = now()
        assert await driver.send(Drive(80, -40, duration_ms)) is Stage.ENDED
        started = next(r.at for r in bench.reports if getattr(r, "stage", None) is Stage.STARTED)
        assert 0.04 <= started - sent_at < 0.07 and not await bench.is_moving_after(0.1)
    (began, left, right), ended = (
        next(c for c in bench.wheels.changes if all(c[1:])),
        bench.wheels.changes[-1][0],
    )
    assert left > 0 and left > right and ended - began == pytest.approx(duration_ms / 1000, abs=0.007)
    assert name == "ros2" or right == pytest.approx(-left / 2, abs=0.5)


@pytest.mark.parametrize("name", ALL)
@in_virtual_time
async def test_a_right_step_turns_right_and_then_goes_forward(name):
    bench = Bench(name)
    async with bench.driver as driver:
        assert await driver.send(Step("R")) is Stage.ENDED
    powers = [change[1:] for change in bench.wheels.changes if any(change[1:])]
    assert powers[0][0] > powers[0][1] and any(left == right > 0 for left, right in powers)


@pytest.mark.parametrize("name", ALL)
@in_virtual_time
async def test_a_lost_link_is_survived_as_the_caution_says_and_a_stop_comes_first(name):
    firmware = {"mbot": RADIO_MBOT, "ros2": partial(SimulatedRos2, timeout_s=None)}.get(name)
    bench = Bench(name, firmware)
    async with bench.driver as driver:
        step = driver.send(Step("F"))
        assert await bench.is_moving_after(0.3)
        bench.link.drop(for_s=3)
        bench.written.clear()
        assert await step is Stage.UNCONFIRMED
        assert await bench.is_moving_after(2) == bool(bench.codec.caution) == (name not in EXPIRING)
        assert not await bench.is_moving_after(6) and driver.ready
        commands = [line for line in bench.written if b"advertise" not in line]
        assert commands[0] == bench.codec.stop()[0]


@pytest.mark.parametrize("name", [name for name in ALL if name not in EXPIRING])
@pytest.mark.parametrize("ending", ["time", "halt", "exit"])
@in_virtual_time
async def test_a_lost_stop_is_repeated(name, ending):
    bench = Bench(name, partial(SimulatedRos2, timeout_s=None) if name == "ros2" else None)

    def lose_commands_for_a_moment():
        bench.link.faults.lost_command = 1
        asyncio.get_running_loop().call_later(0.15, setattr, bench.link.faults, "lost_command", 0)

    async with bench.driver as driver:
        driver.send(Step("F"))
        assert await bench.is_moving_after(0.99 if ending == "time" else 0.3)
        lose_commands_for_a_moment()
        if ending == "halt":
            driver.send(Halt())
        assert ending == "exit" or not await bench.is_moving_after(0.35)
    assert not await bench.is_moving_after(0.1)


@pytest.mark.parametrize("name", ["mbot", "lego", "lego-plain"])
@in_virtual_time
async def test_missing_answers_halt_it_and_hold_back_moves(name):
    bench = Bench(name)
    async with bench.driver as driver:
        await driver.send(Halt())
        await asyncio.sleep(0.5)
        bench.link.faults.lost_ack = 1
        assert await driver.send(Drive(50, 50, 2000)) is Stage.UNCONFIRMED
        driver.send(Drive(50, 50, 2000))
        assert not await bench.is_moving_after(0.1)
        assert bench.wheels.changes[-1][0] - bench.wheels.changes[1][0] < 0.5
        assert not await bench.is_moving_after(3.5)
        assert not [report for report in bench.reports if isinstance(report, LinkReport)][-1].up


@in_virtual_time
async def test_an_mbot_that_falls_silent_during_a_long_move_is_halted():
    bench = Bench("mbot")
    async with bench.driver as driver:
        move = driver.send(Drive(50, 50, 2000))
        await asyncio.sleep(0.1)
        bench.link.faults.lost_ack = 1
        assert not await bench.is_moving_after(0.7) and await move is Stage.UNCONFIRMED


@pytest.mark.parametrize("length", range(1, 10))
@in_virtual_time
async def test_an_mbots_halt_is_confirmed_only_once_it_has_worked_after_a_cut_off_frame(length):
    bench = Bench("mbot")
    async with bench.driver as driver:
        driver.send(Drive(50, 50, 2000))
        assert await bench.is_moving_after(0.1)
        bench.firmware.receive(Mbot().drive(50, 50, 100)[0][:length])
        assert await driver.send(Halt()) is Stage.ENDED and bench.firmware.powers == (0, 0)


@pytest.mark.parametrize("name", ALL)
@in_virtual_time
async def test_any_commands_over_a_faulty_link_end_in_a_stop_and_sound_reports(name):
    bench, rng = Bench(name), random.Random(name)
    async with bench.driver as driver:
        faults = bench.link.faults
        faults.lost_command = faults.lost_ack = faults.slow_write = faults.split_ack = faults.late_ack = 0.05
        for _ in range(300):
            drive = Drive(rng.randint(-100, 100), rng.randint(-100, 100), rng.choice([0, 1, 150, 2000]))
            driver.send(rng.choice([drive, drive, Drive(0, 0, 50), Step(rng.choice("FLR")), Halt()]))
            await asyncio.sleep(rng.choice([0, 0.01, 0.1, 0.6]))
    assert len(bench.wheels.changes) > 50 and not await bench.is_moving_after(0.5)
    check_reports(bench.reports)


@in_virtual_time
async def test_a_bug_in_a_codec_stops_the_robot():
    class Buggy(Mbot):
        def drive(self, left, right, duration_ms):
            return super().drive(left, 2500 // right, duration_ms)

    bench = Bench("mbot", codec=Buggy())
    with pytest.raises(ZeroDivisionError):
        async with bench.driver as driver:
            driver.send(Drive(50, 50, 2000))
            assert await bench.is_moving_after(0.1)
            driver.send(Drive(50, 0, 2000))
            assert not await bench.is_moving_after(0.1)


@in_virtual_time
async def test_an_idle_elegoo_is_kept_alive_and_takes_no_drive():
    bench = Bench("elegoo")
    async with bench.driver as driver:
        await asyncio.sleep(20)
        assert await driver.send(Drive(50, 20, 100)) is Stage.DROPPED
        driver.send(Step("F"))
        assert await bench.is_moving_after(0.2)


def test_no_short_drive_of_a_toio_runs_for_ever():
    assert all(Toio().drive(50, 50, ms)[0][-1] for ms in range(1, 2001))


@in_virtual_time
async def test_letters_are_the_users_own_with_a_stop_between_them_and_no_line_ending():
    bench = Bench("letters", codec=Letters("w", "a", "d", "x", speed="5"))
    async with bench.driver as driver:
        await driver.send(Step("L"))
    assert re.fullmatch(b"x+5x+axw+xxx+", b"".join(bench.written))


@in_virtual_time
async def test_a_stamped_ros_robot_is_driven_at_a_cautious_speed():
    bench = Bench("ros2", partial(SimulatedRos2, stamped=True), Ros2(stamped=True))
    async with bench.driver as driver:
        driver.send(Drive(100, 100, 2000))
        assert await bench.is_moving_after(1.9) and len(bench.wheels.changes) == 2
    assert b'"x": 0.2}' in b"".join(bench.written)


@pytest.mark.parametrize(
    ("devices", "ports"),
    [(lego.OLD_BOOST, None), (lego.OLD_BOOST, "AB"), (lego.TECHNIC, None), ({0: 46, 1: 47, 2: 46}, "AB")],
)
@in_virtual_time
async def test_a_lego_hubs_wheels_are_found(devices, ports):
    bench = Bench("lego", partial(lego.SimulatedLego, devices=devices), Lego(ports))
    bench.link.faults.split_ack = 1
    async with bench.driver as driver:
        driver.send(Drive(30, 60, 500))
        assert await bench.is_moving_after(0.1) and bench.firmware.powers == (30, 60)


@pytest.mark.parametrize(
    ("devices", "ports", "cause"),
    [
        ({1: 46, 3: 47}, None, "B, D.*steering motor cannot be driven yet"),
        ({0: 47, 1: 47, 2: 46}, None, "steering motor cannot be driven yet"),
        ({0: 2}, None, "one for each side"),
        ({}, None, "no motors"),
        (lego.TECHNIC, "AB", "lego.ports names A and B"),
    ],
)
@in_virtual_time
async def test_other_lego_models_are_refused_unmoved(devices, ports, cause):
    bench = Bench("lego", partial(lego.SimulatedLego, devices=devices), Lego(ports))
    with pytest.raises(DeviceError, match=cause):
        await bench.driver.__aenter__()
    assert len(bench.wheels.changes) == 1
    assert all(report.command == Halt() for report in bench.reports if isinstance(report, CommandReport))
