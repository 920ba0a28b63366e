"""What the page's orders do to a run, in virtual time."""

import asyncio
import contextlib
import math

import pytest

from rc_async import Arrived, Controller, Fault, InputError, TripFailed, VehicleDriver, load_config
from rc_async.assembly.classroom import Classroom
from rc_async.assembly.run import make_policy
from rc_async.assembly.simulated import make_world
from rc_async.camera_calibration.saved import saved_camera
from rc_async.live.orders import Helm, Order
from rc_async.terminal.route import DEMO_ROUTE, drive_route
from sims.pose import Pose
from sims.virtual_time import ModelledOffload
from tests.support.virtual import in_virtual_time, now


class Bench:
    def __init__(self, config):
        self.world, self.heard, self.told = make_world(config.sim), [], []
        self.sightings, self.vehicle = self.world.sightings(), VehicleDriver(self.world.link)
        self.controller = Controller(config, self.sightings, self.vehicle, make_policy(config))
        self.controller.stream.listen(self.heard.append)
        self.classroom = Classroom(self.world, self.controller) if config.hw == "sim" else None
        self.helm = Helm(self.controller, self.classroom, ModelledOffload(), self.told.append)

    def order(self, do, **values):
        self.helm.obey(Order(do=do, **values))

    @property
    def arrivals(self):
        return [event.target for event in self.heard if isinstance(event, Arrived)]

    @property
    def faults(self):
        return [event.cause for event in self.heard if isinstance(event, Fault)]

    async def finish(self):
        while self.controller.targets:
            await asyncio.sleep(0.1)


@contextlib.asynccontextmanager
async def bench(**options):
    made = Bench(load_config(**options))
    async with made.sightings, made.vehicle, made.controller.running():
        await asyncio.sleep(0.2)
        yield made


@in_virtual_time
async def test_a_route_that_the_page_overrides_fails_once_the_clicked_trip_is_done():
    async with bench(targets=[(500, 100)]) as run:
        driving = asyncio.create_task(drive_route(run.controller))
        await asyncio.sleep(3)
        run.order("go", point=(300, 380))
        with pytest.raises(TripFailed, match="took the route's place"):
            await driving
        assert run.arrivals == [(300, 380)]


@in_virtual_time
async def test_a_waypoint_added_to_a_route_is_driven_before_the_run_ends():
    async with bench(targets=[(250, 350)]) as run:
        driving = asyncio.create_task(drive_route(run.controller))
        await asyncio.sleep(1)
        run.order("add", point=(400, 300))
        await driving
        assert run.arrivals == [(250, 350), (400, 300)]


@in_virtual_time
async def test_a_zone_drawn_over_the_target_fails_the_run_and_is_no_bad_option():
    async with bench(targets=[(500, 100)]) as run:
        driving = asyncio.create_task(drive_route(run.controller))
        await asyncio.sleep(3)
        run.order("zone", polygon=[(450, 50), (550, 50), (550, 150), (450, 150)])
        with pytest.raises(TripFailed, match="keep-out"):
            await driving
        assert "keep-out" in run.faults[0]
        run.order("undo_zone")
        assert not run.controller.config.field.keep_out


@pytest.mark.parametrize("hw", ["sim", "real"])
@in_virtual_time
async def test_with_no_target_given_a_failed_click_is_shown_and_the_next_is_driven(hw):
    async with bench(hw=hw) as run:
        driving = asyncio.create_task(drive_route(run.controller))
        await asyncio.sleep(0.1)
        run.world.body.strength = 0
        run.order("go", point=(300, 380))
        await run.finish()
        assert "does not move" in run.faults[0]
        run.world.body.strength = 1
        run.order("go", point=(250, 350))
        await run.finish()
        await asyncio.sleep(60)
        assert run.arrivals == [(250, 350)] and not driving.done()
        driving.cancel()


@in_virtual_time
async def test_with_stay_the_demo_repeats_and_a_vehicle_out_of_view_is_put_back():
    async with bench(ui={"stay": True}) as run:
        run.classroom.keep_in_view()
        driving = asyncio.create_task(drive_route(run.controller))
        await asyncio.sleep(5)
        run.world.body.put_down(Pose(900, 200, 0), now())
        while len(run.arrivals) < 4:
            await asyncio.sleep(1)
        assert run.arrivals[:4] == [*DEMO_ROUTE, DEMO_ROUTE[0]] and "put back" in run.faults[0]
        driving.cancel()


@pytest.mark.parametrize("told_ms", [None, 260])
@pytest.mark.parametrize("agent", ["wait", "predictive"])
@in_virtual_time
async def test_after_the_slider_moves_mid_trip_the_agent_has_the_new_delay_and_arrives(agent, told_ms):
    async with bench(delay_ms=told_ms) as run:
        run.order("agent", agent=agent)
        for delay_ms, target in (1500, (450, 300)), (100, (200, 150)):
            run.order("go", point=target)
            await asyncio.sleep(3)
            run.order("delay", delay_ms=delay_ms)
            await run.finish()
            pilot = run.controller.pilot
            assert run.arrivals[-1] == target and pilot.start.config.agent == agent
            assert pilot.tracker.estimator.delay_s == pytest.approx(delay_ms / 1000, abs=0.08)
            assert math.dist(run.world.body.pose_at(now())[:2], target) < 90


@in_virtual_time
async def test_on_real_devices_the_floor_is_saved_and_the_simulations_orders_are_refused():
    async with bench(hw="real") as run:
        run.order("floor", polygon=[(100, 100), (500, 100), (500, 400), (100, 400)], sides_m=(1.2, 0.9))
        await asyncio.sleep(1)
        floor = run.controller.pilot.tracker.floor
        assert floor.to_metres(floor.from_image((300, 400))) == pytest.approx((0.6, 0.9))
        assert saved_camera(run.controller.config).floor == run.controller.config.floor
        assert "saved" in run.told[0]
        with pytest.raises(InputError, match="does not apply"):
            run.order("agent", agent="naive")
