"""Calibrating on purpose: a drive that exercises everything that the estimator learns."""

import asyncio
import math

import numpy as np

from rc_async.assembly.run import open_run
from rc_async.config.calibration import Calibration
from rc_async.config.run import Config
from rc_async.errors import TripFailed
from rc_async.events import EventStream
from rc_async.geometry.plane import Point
from rc_async.loop.pilot import Pilot
from rc_async.terminal.running import ProgressLog
from rc_async.terminal.tolerance import ToleranceCheck

_FIGURE_OF_EIGHT_DEG = (40, 320, 140, 220, 40, 140)
_RADIUS_SHARE = 0.65


async def measure(config: Config) -> tuple[Calibration, str]:
    """With the identity of the vehicle that answered."""
    events, tolerance = EventStream(), ToleranceCheck()
    events.listen(ProgressLog(tolerance))
    async with open_run(config, events=events) as run:
        controller = tolerance.controller = run.controller
        controller.reconfigure(controller.config.model_copy(update={"calibration": None}))
        while not controller.pilot:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        await controller.follow(_course(controller.pilot))
        if calibration := controller.pilot.calibration():
            return calibration, run.vehicle_identity
    raise TripFailed("The field is too small to calibrate in.")


def _course(pilot: Pilot) -> list[Point]:
    """Inside the largest circle of open floor."""
    left, top, right, bottom = pilot.arena.bounds
    x, y = (grid.ravel() for grid in np.meshgrid(np.linspace(left, right, 41), np.linspace(top, bottom, 41)))
    clearance = pilot.arena.clearance(x, y)
    best = clearance.argmax()
    radius = _RADIUS_SHARE * clearance[best]
    return [
        pilot.tracker.floor.to_image(
            (float(x[best] + radius * math.cos(angle)), float(y[best] + radius * math.sin(angle)))
        )
        for angle in map(math.radians, _FIGURE_OF_EIGHT_DEG)
    ]


def describe(found: Calibration) -> str:
    rows = {"Delay": f"{found.delay_ms:.0f} ms"}
    if found.power_percent:
        rows["Speed"] = f"{found.step_px:.0f} px/s at {found.power_percent} % power"
        rows["Spin"] = f"{10 * found.turn_deg:.0f}°/s"
        dead_band = max(found.power_percent - 100 / found.power_slope, 0)
        rows["Dead band"] = f"below {dead_band:.0f} % power, the wheels do not keep turning"
        driving = "brakes" if found.braking_percent >= 50 else "coasts"
        stopping = "coasts" if found.overrun_ms > (found.lag_ms or math.inf) else "brakes"
        rows["H-bridge"] = f"{driving} between its pulses, and {stopping} when the power ends"
        rows["Scrub"] = f"a turn loses {found.scrub_percent:.0f} % power to tyres that skid"
    else:
        rows["Step"] = f"{found.step_px:.1f} px"
        rows["Turn"] = f"{found.turn_deg:.1f}°"
    if found.lag_ms is not None:
        rows["Lag"] = f"the motors follow a command in about {found.lag_ms:.0f} ms"
    rows["Turns"] = "reversed: swapped motors or a mirrored image" if found.turns_reversed else "as told"
    rows["Pull"] = f"{abs(found.pull_deg):.1f}° a second to the {'right' if found.pull_deg > 0 else 'left'}"
    rows["Tag"] = "{:z.1f} px ahead of the axle, {:z.1f} px to its right".format(*found.tag_offset_px)
    if found.tag_angle_deg is not None:
        rows["Tag"] += f", turned by {found.tag_angle_deg:z.0f}°"
    return "\n".join(f"{name:9} {value}" for name, value in rows.items())
