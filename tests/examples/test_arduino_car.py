"""The Arduino sketch, compiled for an Uno and run in simavr. All times are by the simulated clock."""

import asyncio
import random
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from hal.vehicle.driver import VehicleDriver
from sims.conformance.firmware import check_firmware
from sims.conformance.vehicle import check_vehicle
from sims.link import SimulatedLink
from sims.virtual_time import run_in_virtual_time

SKETCH = Path(__file__).parents[2] / "examples/arduino_car/arduino_car.ino"
UNO = Path(__file__).parent / "uno"
ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")
CORE_FILES = "main.cpp HardwareSerial.cpp HardwareSerial0.cpp Print.cpp abi.cpp hooks.c wiring.c"
CORE_FILES += " wiring_analog.c wiring_digital.c"
# The PWM pin and the two direction pins of the left motor, then of the right.
MOTOR_PINS = 5, 7, 8, 6, 9, 11
BRAKING = (255,) * 6


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    has_compilers = shutil.which("avr-gcc") and shutil.which("gcc")
    if not (has_compilers and ARDUINO.is_dir() and Path("/usr/include/simavr").is_dir()):
        pytest.skip("needs Debian's gcc, gcc-avr, avr-libc, arduino-core-avr, libsimavr-dev and libelf-dev")
    folder, core = tmp_path_factory.mktemp("uno"), ARDUINO / "cores/arduino"
    avr_gcc = ["avr-gcc", "-mmcu=atmega328p", "-DF_CPU=16000000L", "-Os", "-ffunction-sections"]
    avr_gcc += [f"-I{core}", f"-I{ARDUINO}/variants/standard"]
    as_sketch = ["-std=gnu++11", "-Wall", "-Wextra", "-Werror", "-include", "Arduino.h", "-x", "c++"]
    sources = [UNO / "late_clock.cpp", *(core / name for name in CORE_FILES.split())]
    for step in (
        [*avr_gcc, *as_sketch, "-c", SKETCH, "-o", "sketch.o"],
        [*avr_gcc, "-std=gnu++11", "-Wl,--gc-sections", "sketch.o", *sources, "-o", "sketch.elf"],
        ["gcc", "-O2", UNO / "uno.c", "-lsimavr", "-lelf", "-o", "uno"],
    ):
        subprocess.run(step, cwd=folder, check=True)
    return [folder / "uno", folder / "sketch.elf"]


class Uno:
    def __init__(self, process):
        self._process, self._unsent = process, b""
        self.heard = bytearray()
        self.transmit = self.heard.extend
        self.run(5)

    def receive(self, data):
        self._unsent += data

    def run(self, ms):
        """For up to 255 ms."""
        self._process.stdin.write(struct.pack(">BH", ms, len(self._unsent)) + self._unsent)
        self._process.stdin.flush()
        self._unsent = b""
        reply = next(line for line in self._process.stdout if line.startswith(b"uno "))
        numbers = [int(word) for word in reply.split()[1:]]
        self.duties = tuple(numbers[pin] for pin in MOTOR_PINS)
        if sent := bytes(numbers[14:]):
            self.transmit(sent)

    def say(self, data):
        """Gives the answers. A byte takes a little over 1 ms each way."""
        self.heard.clear()
        self.receive(data)
        for _ in range(len(data) + 10):
            self.run(2)
        return bytes(self.heard)

    def wheels(self):
        return tuple(pwm * (in1 - in2) / 255**2 for pwm, in1, in2 in (self.duties[:3], self.duties[3:]))

    def ms_until(self, condition):
        for ms in range(2500):
            if condition():
                return ms
            self.run(1)
        pytest.fail(f"The wheels stay at {self.wheels()}")

    def run_beside(self, check):
        async def both():
            checking = asyncio.ensure_future(check)
            while not checking.done():
                self.run(4)
                await asyncio.sleep(0.004)
            return checking.result()

        return run_in_virtual_time(both())


@pytest.fixture
def uno(command):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Uno(process)
        process.kill()


def test_it_passes_the_conformance_suite_as_a_timed_vehicle(uno):
    assert uno.run_beside(check_firmware(SimulatedLink(uno, seed=0), uno.wheels))


def test_the_driver_drives_it_after_a_modules_unfinished_line(uno):
    uno.say(b"OK+CONN")
    uno.run_beside(check_vehicle(VehicleDriver(SimulatedLink(uno, seed=0))))
    assert uno.duties == BRAKING


def test_it_boots_braking_and_refuses_moves(uno):
    assert uno.duties == BRAKING
    assert uno.say(b"M 1 50 50 500\n") == b"ERR 1\n" and uno.duties == BRAKING


def test_m_has_the_whole_range_of_duties_and_a_wheel_at_zero_brakes(uno):
    uno.say(b"E 0\n")
    for seq, (percent, duty) in enumerate([(1, 3), (20, 51), (55, 140), (99, 252), (100, 255)], 1):
        uno.say(b"M %d %d %d 500\n" % (seq, percent, -percent))
        assert uno.duties == (duty, 255, 0, duty, 0, 255)
    uno.say(b"M 9 0 40 500\n")
    assert uno.duties == (255, 255, 255, 102, 255, 0)


@pytest.mark.parametrize(("line", "turning"), [(b"L 2\n", (-0.8, 0.8)), (b"R 2\n", (0.8, -0.8))])
def test_a_turn_is_on_the_spot_for_a_tenth_of_a_second_and_a_step_follows(uno, line, turning):
    uno.receive(b"E 1\n" + line)
    uno.ms_until(lambda: uno.wheels() == turning)
    assert uno.ms_until(lambda: uno.wheels() == (128 / 255,) * 2) == pytest.approx(100, abs=2)
    assert uno.ms_until(lambda: uno.duties == BRAKING) == pytest.approx(1000, abs=2)


@pytest.mark.parametrize("start_ms", [0, 255], ids=["across the wrap of millis", "after it"])
@pytest.mark.parametrize("flood", [b"", b"X 7\n" * 200], ids=["in silence", "in a flood"])
def test_a_move_ends_by_itself_on_time(uno, start_ms, flood):
    uno.run(start_ms)
    uno.receive(b"E 1\nM 2 100 100 500\n" + flood)
    uno.ms_until(lambda: uno.wheels() == (1, 1))
    assert uno.ms_until(lambda: uno.duties == BRAKING) == pytest.approx(500, abs=10 if flood else 2)


@pytest.mark.parametrize("line", [b"S 3\n", b"E 3\n", b"M 3 0 0 500\n", b"M 3 50 50 0\n"])
def test_it_brakes_when_a_move_is_cut(uno, line):
    uno.say(b"E 1\nM 2 70 -70 2000\n")
    assert uno.duties != BRAKING
    uno.say(line)
    assert uno.duties == BRAKING


def test_the_longest_command_is_obeyed_and_near_misses_are_refused(uno):
    uno.say(b"E 1\n")
    for line in (
        b"M 10 -100 -100 02000",
        b"M 10 -100 -100 2000\rx",
        b"F 10" + b" " * 300,
        b"M 10 65586 50 500",  # 50, in 16 bits.
        b"M 10 50 50 66036",
        b"M 10 - 50 500",
        b"M 10 5 5 500 5",
        b"M 10 5 5 5\x000",
        b"FF 10",
        b"D 10 0 0 0",
    ):
        assert uno.say(line + b"\n") == b"ERR 10\n" and uno.duties == BRAKING, line
    assert uno.say(b"M 10 -100 -100 2000\r\n") == b"GO 10\n" and uno.wheels() == (-1, -1)


def test_noise_moves_nothing_and_the_next_command_is_obeyed(uno):
    uno.say(b"E 1\n")
    uno.receive(bytes(random.Random(0).choices([*range(256), *b"\n 1" * 20], k=1500)))
    for _ in range(2000):
        uno.run(1)
        assert uno.duties == BRAKING
    assert uno.say(b"\nM 2 100 100 500\n").endswith(b"GO 2\n")
