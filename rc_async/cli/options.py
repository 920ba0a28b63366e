"""The options of a run, shared by the commands that drive."""

import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from hal.errors import InputError
from rc_async.config.choices import DetectorName, Hardware, RobotName, RuntimeName, SimVehicle

if TYPE_CHECKING:
    from rc_async.config.run import Config

Flag = Annotated[bool, Parameter(negative=(), show_default=False)]

_MISTAKEN_KEY = re.compile(r"^options: ([a-z_.]*[a-z])[.\d]*:", re.MULTILINE)
_OPTION_BY_KEY = {
    "add_delay_ms": "--add-delay",
    "agent": "--agent",
    "delay_ms": "--delay",
    "estimator": "--estimator",
    "sim.seed": "--seed",
    "speed_px_s": "--speed",
    "tag_id": "--tag-id",
    "targets": "--target",
    "targets_m": "--target",
    "tolerance_px": "--tolerance",
    "ui.address": "--ui",
}


@Parameter(name="*")
@dataclass(kw_only=True)
class RunOptions:
    """The devices and their set-up.

    Parameters
    ----------
    hw
        Simulated devices (the default) or real ones.
    camera
        An index, a device path, csi, or an http or rtsp URL. Default: the first camera.
    positions
        tcp://HOST:PORT of a detection server, in place of a camera.
    vehicle
        ble, ble:NAME_OR_ADDRESS, serial:PORT, tcp://HOST:PORT or ws://HOST:PORT.
    robot
        The firmware that it came with. Default: ours, or what a named BLE device's services show.
    delay
        Milliseconds from scene to sighting, if you know them. Otherwise they are measured.
    add_delay
        Hold every sighting this many milliseconds longer.
    tolerance
        How many pixels from a target count as reached. Default: 3 for a timed vehicle, 20 for a step vehicle.
    tag_id
        Another tag than 0.
    detector
        What finds tag 0: the shipped network (the default), or cv2.aruco.
    model
        A detector other than the shipped one.
    class_name
        Which of that model's classes is the vehicle.
    runtime
        What runs the networks. Default: LiteRT.
    device
        An OpenVINO device for the detector, such as GPU or MYRIAD.
    config
        A TOML file. Options override it.
    fast
        Simulate in virtual time, as fast as the computer can.
    seed
        Of the simulation.
    sim_vehicle
        The simulated vehicle. Default: thesis.
    """

    hw: Hardware | None = None
    camera: str | None = None
    positions: str | None = None
    vehicle: str | None = None
    robot: RobotName | None = None
    delay: float | None = None
    add_delay: float | None = None
    tolerance: float | None = None
    tag_id: int | None = None
    detector: DetectorName | None = None
    model: Path | None = None
    class_name: str | None = None
    runtime: RuntimeName | None = None
    device: str | None = None
    config: Path | None = None
    fast: Flag = False
    seed: int | None = None
    sim_vehicle: SimVehicle | None = None

    def load(self, **more: object) -> "Config":
        from rc_async.config.loading import load_config

        if self.camera and self.positions:
            raise InputError("--positions takes the place of --camera. Give one of them.")
        options = asdict(self)
        options["delay_ms"], options["add_delay_ms"] = options.pop("delay"), options.pop("add_delay")
        options["sim"] = {"seed": options.pop("seed"), "vehicle": options.pop("sim_vehicle")}
        options["tolerance_px"] = options.pop("tolerance")
        options["fast"] = self.fast or None
        try:
            config = load_config(options.pop("config"), **options, **more)
        except InputError as mistake:
            raise InputError(_MISTAKEN_KEY.sub(_as_typed, str(mistake))) from None
        if config.hw == "sim" and (self.camera or self.positions or self.vehicle or self.robot):
            raise InputError("--camera, --positions, --vehicle and --robot name real devices. Add --hw real.")
        return config


def _as_typed(key: re.Match[str]) -> str:
    return f"{_OPTION_BY_KEY[key[1]]}:" if key[1] in _OPTION_BY_KEY else key[0]


def parse_route(lines: str | None) -> dict[str, list[tuple[float, ...]]]:
    """The config's keys for these targets, one a line, which take the place of any in the file."""
    route: dict[str, list[tuple[float, ...]]] = {}
    for text in [] if lines is None else lines.split("\n"):
        x, y, *heading = [part.strip() for part in text.lower().split(",", 2)] if "," in text else ("", "")
        unit = "m" if y.endswith("m") else ""
        numbers = (x.removesuffix(unit), y.removesuffix(unit), *(part.removesuffix("°") for part in heading))
        try:
            route.setdefault("targets_m" if unit else "targets", []).append(tuple(map(float, numbers)))
        except ValueError:
            raise InputError(
                f"{text!r} is no target: give two numbers, and a heading if you want one, "
                "such as 480,100 or 480,100,90 or 0.5m,0.3m"
            ) from None
    return route


def parse_point(text: str, unit: str = "") -> tuple[float, float]:
    try:
        x, y = (float(number.strip().removesuffix(unit)) for number in text.lower().split(","))
    except ValueError:
        raise InputError(f"{text!r} is no place: give two numbers, such as 480,100 or 0.5m,0.3m") from None
    return x, y


def parse_pair(text: str, complaint: str) -> tuple[int, int]:
    """Such as 640x480."""
    try:
        across, down = map(int, text.lower().replace("×", "x").split("x"))
    except ValueError:
        raise InputError(complaint) from None
    return across, down
