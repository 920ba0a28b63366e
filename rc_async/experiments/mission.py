"""One run of the real loop against a simulated world, in virtual time."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from hal.contracts.vision import SightingSource
from hal.errors import DeviceError
from hal.robots.codec import Codec
from hal.vehicle.dialects import NUMBERED, Dialect
from hal.vehicle.driver import VehicleDriver
from rc_async.config.calibration import Calibration
from rc_async.config.run import Config
from rc_async.errors import TripFailed
from rc_async.events import EventStream
from rc_async.loop.controller import Controller
from rc_async.policy.contract import Policy
from sims.pose import Pose
from sims.virtual_time import run_in_virtual_time
from sims.world import World

_COASTING_S = 2.5

Job = Callable[[Controller], Awaitable[object]]


@dataclass(frozen=True)
class Outcome:
    failure: str
    """Empty if every target was reached."""
    duration_s: float
    path: list[tuple[float, Pose]]
    """The truth, until the vehicle has come to rest, as far back as the world remembers."""
    calibration: Calibration | None
    interventions: int = 0


def run_mission(
    world: World,
    config: Config,
    policy: Policy,
    *,
    sightings: SightingSource | None = None,
    job: Job | None = None,
    events: EventStream | None = None,
    limit_s: float = 120.0,
    dialect: Dialect | Codec = NUMBERED,
) -> Outcome:
    """By default it follows the config's targets, by positions alone."""

    async def mission() -> Outcome:
        clock, failure = asyncio.get_running_loop().time, ""
        source, vehicle = sightings or world.sightings(), VehicleDriver(world.link, dialect)
        controller = Controller(config, source, vehicle, policy, events)
        try:
            async with asyncio.timeout(limit_s), source, vehicle, controller.running():
                await (job(controller) if job else controller.follow(config.targets))
        except (TripFailed, DeviceError) as error:
            failure = str(error)
        except TimeoutError:
            failure = f"It took over {limit_s:g} s."
        duration_s = clock()
        await asyncio.sleep(_COASTING_S)
        calibration = controller.pilot.calibration() if controller.pilot else None
        return Outcome(failure, duration_s, world.body.track(clock()), calibration, controller.interventions)

    return run_in_virtual_time(mission())
