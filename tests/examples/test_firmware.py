"""The shipped firmware, whole, under real MicroPython."""

import asyncio
import shutil
import subprocess
from collections import deque
from pathlib import Path

import pytest

from hal.links.ble_scan import NAME_PREFIX
from hal.vehicle.driver import VehicleDriver
from sims.conformance.firmware import check_firmware
from sims.conformance.vehicle import check_vehicle
from sims.link import SimulatedLink
from sims.physics.chassis import PhysicalChassis
from sims.virtual_time import run_in_virtual_time

FIRMWARE = Path(__file__).parents[2] / "examples/firmware"
BRAKING = dict.fromkeys([25, 26, 32, 33], 65535)


class Board:
    def __init__(self, process):
        self.process = process
        self.transmit = lambda data: None
        self.duties, self.adverts, self.orders = {}, [], deque()
        self.feeds = 0
        self.watchdog_ms = None
        self.duties_at_boot = self._read_until_tick() and dict(self.duties)
        for _ in range(3000):
            assert self.tick()
        self.was_armed_with_no_host = self.watchdog_ms is not None
        self.tick("connect")

    def receive(self, data):
        self.orders.append(f"write {data.hex()}")

    def wheels(self):
        return (self.duties[25] - self.duties[26]) / 65535, (self.duties[32] - self.duties[33]) / 65535

    def tick(self, order="wait"):
        self.process.stdin.write(order + "\n")
        self.process.stdin.flush()
        return self._read_until_tick()

    def say(self, line, then_wait_ms=0):
        self.tick(f"write {line.hex()}")
        for _ in range(then_wait_ms):
            self.tick()

    def run_beside(self, check):
        async def keep_ticking():
            while self.tick(self.orders.popleft() if self.orders else "wait"):
                await asyncio.sleep(0.001)

        async def both():
            ticking = asyncio.create_task(keep_ticking())
            result = await check
            assert ticking.cancel()
            return result

        return run_in_virtual_time(both())

    def _read_until_tick(self):
        for line in self.process.stdout:
            match line.split():
                case ["tick"]:
                    return True
                case ["duty", pin, duty]:
                    self.duties[int(pin)] = int(duty)
                case ["notify", data]:
                    self.transmit(bytes.fromhex(data))
                case ["advertise", *packets]:
                    self.adverts.append([*map(bytes.fromhex, packets)])
                case ["watchdog", timeout_ms]:
                    self.watchdog_ms = int(timeout_ms)
                case ["fed"]:
                    self.feeds += 1
        return False


@pytest.fixture
def board(request, tmp_path):
    micropython = shutil.which("micropython") or pytest.skip("needs micropython on the PATH")
    firmware = shutil.copytree(FIRMWARE, tmp_path / "firmware")
    with (firmware / "settings.py").open("a") as settings:
        settings.write(getattr(request, "param", ""))
    command = [micropython, Path(__file__).parent / "board/fake_board.py", firmware]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True) as process:
        yield Board(process)
        process.kill()


def test_it_passes_the_conformance_suite_as_a_timed_vehicle(board):
    assert board.run_beside(check_firmware(SimulatedLink(board, seed=0), board.wheels))


def test_the_driver_drives_it(board):
    board.run_beside(check_vehicle(VehicleDriver(SimulatedLink(board, seed=0))))
    assert board.wheels() == (0, 0)


def test_it_boots_with_the_motors_off_and_refuses_moves(board):
    assert board.duties_at_boot == BRAKING
    board.say(b"F 1\n")
    assert board.wheels() == (0, 0)


def test_it_advertises_a_name_of_its_own_that_the_host_looks_for(board):
    ((advert, response),) = board.adverts
    assert advert.endswith(f"{NAME_PREFIX}-f43926".encode())
    assert max(len(advert), len(response)) <= 31


@pytest.mark.parametrize(("line", "turning"), [(b"L 2\n", (-0.8, 0.8)), (b"R 2\n", (0.8, -0.8))])
def test_a_turn_is_on_the_spot_for_a_tenth_of_a_second(board, line, turning):
    board.say(b"E 1\n" + line, then_wait_ms=99)
    assert board.wheels() == pytest.approx(turning, abs=1e-3)
    board.tick()
    assert board.wheels() == pytest.approx((0.5, 0.5), abs=1e-3)


def test_m_has_the_whole_range_of_duties(board):
    board.say(b"E 0\n")
    for seq, percent in enumerate([1, 20, 55, 100], 1):
        board.say(b"M %d %d %d 500\n" % (seq, percent, -percent))
        assert board.wheels() == pytest.approx((percent / 100, -percent / 100), abs=1e-4)


@pytest.mark.parametrize("board", ["TRIM = 0.25\n"], indirect=True)
def test_trim_slows_one_side_at_every_power(board):
    board.say(b"E 1\nM 2 100 100 500\n")
    assert board.wheels() == pytest.approx((1.0, 0.6), abs=1e-3)
    board.say(b"M 3 50 50 500\n")
    assert board.wheels() == pytest.approx((0.5, 0.3), abs=1e-3)


@pytest.mark.parametrize("ending", [b"", b"S 3\n", b"E 3\n", b"M 3 0 0 500\n"])
def test_it_brakes_when_it_stops(board, ending):
    board.say(b"E 1\nM 2 70 -70 20\n")
    assert board.duties != BRAKING
    board.say(ending or b"\n", then_wait_ms=0 if ending else 20)
    assert board.duties == BRAKING


def test_the_simulated_chassis_steps_with_the_duties_of_this_firmware(board):
    board.say(b"E 1\nR 2\n")
    assert 100 * board.wheels()[0] == pytest.approx(PhysicalChassis().turn_percent, abs=0.01)
    board.say(b"F 3\n")
    assert 100 * board.wheels()[0] == pytest.approx(PhysicalChassis().step_percent, abs=0.01)


def test_the_watchdog_is_armed_only_at_the_first_connection(board):
    assert not board.was_armed_with_no_host and board.watchdog_ms


def test_the_manual_copies_every_file_by_name():
    manual = (FIRMWARE.parents[1] / "docs/first-vehicle.md").read_text(encoding="utf-8")
    assert f"mpremote cp {' '.join(sorted(file.name for file in FIRMWARE.glob('*.py')))} :" in manual


def test_an_exception_turns_the_motors_off_and_starves_the_watchdog(board):
    board.say(b"E 1\nF 2\n", then_wait_ms=10)
    feeds = board.feeds
    assert feeds > 10 and board.watchdog_ms <= 1000 and board.wheels() != (0, 0)
    assert not board.tick("crash")
    assert board.duties == BRAKING and board.feeds == feeds


def test_a_disconnection_stops_it_and_it_advertises_again(board):
    board.say(b"E 1\nF 2\n")
    board.tick("disconnect")
    assert board.wheels() == (0, 0) and len(board.adverts) == 2
