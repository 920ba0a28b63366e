"""Two motors on an H-bridge that has two inputs for each, such as the DRV8833."""

import settings
from machine import PWM, Pin

_PWM_HZ = 20_000  # Too high to hear.
_FULL_DUTY = 65535


class Motor:
    def __init__(self, pins: tuple[int, int], gain: float) -> None:
        self._inputs = [PWM(Pin(pin, Pin.OUT, value=0), freq=_PWM_HZ, duty_u16=0) for pin in pins]
        self._gain = gain

    def run(self, percent: int) -> None:
        held, pulsed = self._inputs if percent > 0 else reversed(self._inputs)
        duty = self._gain * abs(percent) / 100
        # With both inputs high the bridge brakes. Between pulses, that keeps the speed linear in the duty.
        # At 0 % it stops the vehicle in a third of the distance that it would coast.
        pulsed.duty_u16(round((1 - duty) * _FULL_DUTY))
        held.duty_u16(_FULL_DUTY)


class Motors:
    def __init__(self) -> None:
        most = 1 + abs(settings.TRIM)
        self._left = Motor(settings.LEFT_PINS, (1 + settings.TRIM) / most)
        self._right = Motor(settings.RIGHT_PINS, (1 - settings.TRIM) / most)

    def run(self, left_percent: int, right_percent: int) -> None:
        self._left.run(left_percent)
        self._right.run(right_percent)
