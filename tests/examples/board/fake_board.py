"""Runs under MicroPython: main.py on a board whose pins, radio and clock are lines on stdin and stdout.

Each millisecond it prints `tick`, then obeys one line. So it runs in step with the test's virtual time.
"""

import sys

TICKS_PERIOD = 1 << 30


class Time:
    now = TICKS_PERIOD - 4500  # The counter wraps during the first step.

    def ticks_ms(self):
        return self.now % TICKS_PERIOD

    def ticks_add(self, ticks, delta):
        return (ticks + delta) % TICKS_PERIOD

    def ticks_diff(self, later, earlier):
        return (later - earlier + TICKS_PERIOD // 2) % TICKS_PERIOD - TICKS_PERIOD // 2

    def sleep_ms(self, duration):
        for _ in range(duration):
            print("tick")
            self.now += 1
            bluetooth.obey(*sys.stdin.readline().split())


class Machine:
    @staticmethod
    def unique_id():
        return b"123456789"

    class Pin:
        OUT = 1

        def __init__(self, number, mode, value):
            self.number = number

    class PWM:
        def __init__(self, pin, *, freq, duty_u16):
            self.pin = pin
            self.duty_u16(duty_u16)

        def duty_u16(self, duty):
            assert isinstance(duty, int) and 0 <= duty <= 65535
            print("duty", self.pin.number, duty)

    class WDT:
        def __init__(self, timeout):
            print("watchdog", timeout)

        def feed(self):
            print("fed")


class Bluetooth:
    written = b""

    def BLE(self):
        return self

    def UUID(self, text):
        return bytes(reversed(bytes.fromhex(text.replace("-", ""))))

    def active(self, on):
        pass

    def config(self, gap_name):
        pass

    def gatts_register_services(self, services):
        return ((11, 12),)

    def gatts_set_buffer(self, handle, size, append):
        pass

    def irq(self, handler):
        self.handler = handler

    def gap_advertise(self, interval_us, adv_data, resp_data):
        print("advertise", adv_data.hex(), resp_data.hex())

    def gatts_read(self, handle):
        return self.written

    def gatts_notify(self, connection, handle, data):
        assert handle == 12
        print("notify", data.hex())

    def obey(self, verb, data=""):
        if verb == "crash":
            raise MemoryError
        if verb == "write":
            self.written = bytes.fromhex(data)
            self.handler(3, (0, 11))
        elif verb != "wait":
            self.handler({"connect": 1, "disconnect": 2}[verb], (0, 0, b""))


bluetooth = Bluetooth()
sys.modules.update(time=Time(), machine=Machine, bluetooth=bluetooth)
sys.path.insert(0, sys.argv[1])
__import__("main")
