"""From a config to a running controller."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import partial
from typing import NamedTuple

import structlog

from hal.addresses.redact import redact
from hal.concurrency.offload import ThreadOffload
from hal.concurrency.opening import open_together
from hal.contracts.vehicle import Vehicle
from hal.contracts.vision import Offload, SightingSource
from hal.errors import DeviceError, InputError
from hal.runtimes.choice import open_runtime
from hal.sightings.camera import CameraSightings
from hal.vehicle.driver import VehicleDriver
from rc_async import models
from rc_async.assembly.demo import Demo
from rc_async.assembly.page_store import PageStore
from rc_async.assembly.real import make_detector, make_sightings, make_vehicle
from rc_async.assembly.robot import attend_to_robot
from rc_async.assembly.saved import saved_calibration, with_saved_floor
from rc_async.assembly.simulated import make_world, true_pose
from rc_async.assembly.simulator_controls import SimulatorControls
from rc_async.config.run import Config
from rc_async.events import Configured, Ended, EventStream, Fault
from rc_async.live.page import LivePage
from rc_async.loop.controller import Controller
from rc_async.loop.field import check_in_picture
from rc_async.policy.contract import Policy
from rc_async.policy.dqn import DqnPolicy
from rc_async.process.watchdog import reporting_to_systemd
from rc_async.recording.recorder import Recorder
from sims.virtual_time import ModelledOffload, VirtualTimeLoop
from sims.world import World

_POLL_S = 0.01
_NOT_FAST = (
    "fast needs a virtual clock. Start the program with run_in_virtual_time(main()), or leave fast out."
)
_POLICY_UNUSED = (
    "A policy chooses among whole steps, and the predictive agent drives this timed vehicle by its wheels. "
    "Leave the policy out, or choose the agent wait, naive or kalman."
)


class Run(NamedTuple):
    controller: Controller
    demo: Demo
    vehicle_identity: str = ""


def make_policy(config: Config) -> Policy:
    """Always on the CPU: the network is too small to gain from a trip to another device."""
    return DqnPolicy(config.policy or models.POLICY, open_runtime(config.runtime))


@asynccontextmanager
async def open_controller(
    config: Config, *, policy: Policy | None = None, events: EventStream | None = None
) -> AsyncIterator[Controller]:
    """Open the config's devices and start the loop, with the live page and the recording that it asks for.

    On every way out, stop is the last command sent. Raises `InputError` for a bad config, before any
    motion, and `DeviceError` when a device fails.
    """
    async with open_run(config, policy=policy, events=events) as run:
        yield run.controller


@asynccontextmanager
async def open_run(
    config: Config, *, policy: Policy | None = None, events: EventStream | None = None
) -> AsyncIterator[Run]:
    """As `open_controller`, with the demo route that the command line and the live page share."""
    config, events = with_saved_floor(config), events or EventStream()
    if config.fast and not _is_time_virtual():
        raise InputError(_NOT_FAST)
    has_own_policy = bool(policy or config.policy)
    policy, store = policy or make_policy(config), PageStore(config)
    async with AsyncExitStack() as stack:
        world = make_world(config.sim) if config.hw == "sim" else None
        sightings, vehicle = _make_devices(config, world, await _offload(stack), events)
        truth = partial(true_pose, world) if world else None
        controller = Controller(config, sightings, vehicle, policy, events, truth)
        demo = Demo(controller)
        # The stack is left in reverse, so the vehicle is stopped before these two are waited for.
        page = await _open_page(stack, Run(controller, demo), world, store)
        if config.recording.enabled:
            await stack.enter_async_context(Recorder(config, events, await _offload(stack)))
        stack.enter_context(_announced(config, events))
        # The vehicle is closed first, so that nothing delays the stop.
        await open_together(stack, {"Camera": sightings, "Vehicle": vehicle})
        attend_to_robot(vehicle, controller)
        if has_own_policy and vehicle.abilities.timed and config.agent == "predictive":
            raise InputError(_POLICY_UNUSED)
        identity = str(getattr(vehicle, "identity", ""))
        if not config.calibration and (known := saved_calibration(config, identity)):
            controller.reconfigure(controller.config.model_copy(update={"calibration": known}))
        if isinstance(sightings, CameraSightings):
            from rc_async.assembly.camera_watch import CameraWatch

            for x, y, *_ in config.targets:
                check_in_picture((x, y), sightings.frame_size)
            await _add_saved_zones(controller, sightings, store)
            watch = CameraWatch(controller, await _offload(stack), store.follow)
            await stack.enter_async_context(watch.watching(sightings))
        await stack.enter_async_context(controller.running())
        if not isinstance(sightings, CameraSightings):
            await _add_saved_zones(controller, sightings, store)
        await stack.enter_async_context(demo)
        if page:
            stack.enter_context(page.open_to_orders())
        await stack.enter_async_context(reporting_to_systemd(lambda: controller.turns))
        yield Run(controller, demo, identity)


async def _add_saved_zones(controller: Controller, sightings: SightingSource, store: PageStore) -> None:
    """They need the picture's size, which a detection server gives only with its first sighting."""
    if not store.saved:
        return
    if isinstance(sightings, CameraSightings):
        frame_size = sightings.frame_size
    else:
        while not controller.pilot:  # noqa: ASYNC110
            await asyncio.sleep(_POLL_S)
        frame_size = controller.pilot.start.frame_size
    controller.reconfigure(store.with_saved_zones(controller.config, frame_size))
    structlog.get_logger().info(f"Using the keep-out zones saved in {store.zones_file}")


def _is_time_virtual() -> bool:
    return isinstance(asyncio.get_running_loop(), VirtualTimeLoop)


async def _offload(stack: AsyncExitStack) -> Offload:
    return ModelledOffload() if _is_time_virtual() else await stack.enter_async_context(ThreadOffload())


async def _open_page(
    stack: AsyncExitStack, run: Run, world: World | None, store: PageStore
) -> LivePage | None:
    """Nobody can watch virtual time."""
    controller, demo = run.controller, run.demo
    if not controller.config.ui.enabled or _is_time_virtual():
        return None
    controls = SimulatorControls(world, controller, demo) if world else None
    return await stack.enter_async_context(LivePage(controller, controls, store, await _offload(stack)))


@contextmanager
def _announced(config: Config, events: EventStream) -> Iterator[None]:
    clock = asyncio.get_running_loop().time
    events.publish(Configured(clock(), config))
    try:
        yield
    except (DeviceError, InputError, OSError) as failure:
        events.publish(Fault(clock(), redact(str(failure))))
        raise
    finally:
        events.publish(Ended(clock()))


def _make_devices(
    config: Config, world: World | None, offload: Offload, events: EventStream
) -> tuple[SightingSource, Vehicle]:
    if not world:
        return make_sightings(config, offload, events.publish), make_vehicle(config)
    return _watch_world(config, world, offload, events), VehicleDriver(world.link)


def _watch_world(config: Config, world: World, offload: Offload, events: EventStream) -> SightingSource:
    if not config.sim.render:
        return world.sightings()
    if config.sim.ncs2:
        from sims.ncs2 import SimulatedNcs2

        stick = SimulatedNcs2()
        detector, offload = stick.pipelined(make_detector(config, stick)), stick.offload
    else:
        detector = make_detector(config)
    return CameraSightings(world.camera(config.tag_id), detector, offload, events.publish)
