"""A new robot, whose firmware takes lines such as `V 255 -128` and never stops by itself.

rc-async --hw real --vehicle examples/own_robot.py:make --target 480,100
"""

from rc_async import Codec, VehicleDriver, open_link


class Rover(Codec):
    title = "rover"
    settling_s = 2.5  # Its Arduino restarts when the USB port opens.

    def drive(self, left: int, right: int, duration_ms: int) -> list[bytes]:
        """The powers are from -100 to 100 %. The driver sends the stop when the time is up."""
        return [b"V %d %d\n" % (round(2.55 * left), round(2.55 * right))]

    def stop(self) -> list[bytes]:
        return [b"V 0 0\n"]


def make(address: str = "serial:/dev/ttyUSB0") -> VehicleDriver:
    return VehicleDriver(open_link(address), Rover())


if __name__ == "__main__":
    print("To spin right, it sends", Rover().drive(50, -50, 100))
