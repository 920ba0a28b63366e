"""Firmware for an ESP32 or a Raspberry Pi Pico W. MicroPython runs this file at power-on."""

from time import sleep_ms

from machine import WDT
from motors import Motors

_WATCHDOG_MS = 1000


def serve(motors: Motors) -> None:
    # Imported only now, so that the motors are off even if these files are broken.
    from radio import Radio
    from vehicle import Vehicle

    vehicle, radio = Vehicle(motors), Radio()
    print("Advertising as", radio.name)
    # Nothing can turn the watchdog off, and it would restart the board while files are copied to it.
    while not radio.has_had_a_host:
        sleep_ms(1)
    watchdog = WDT(timeout=_WATCHDOG_MS)
    while True:
        watchdog.feed()
        if radio.received:
            data = radio.received.pop(0)
            if data is None:
                vehicle.hang_up()
                radio.advertise()
            else:
                vehicle.receive(data)
        vehicle.tick()
        while vehicle.answers:
            radio.send(vehicle.answers.pop(0))
        sleep_ms(1)


motors = Motors()
try:
    serve(motors)
finally:
    motors.run(0, 0)  # The watchdog, if it is armed, then restarts the board.
