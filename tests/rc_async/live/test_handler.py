"""What the page's orders do to a run, in virtual time."""

import asyncio
import contextlib
import math
import random

import numpy as np
import pytest

from rc_async import (
    Arrived,
    Controller,
    DeviceError,
    Fault,
    Frame,
    InputError,
    TripFailed,
    VehicleDriver,
    load_config,
)
from rc_async.assembly.demo import DEMO_ROUTE, Demo
from rc_async.assembly.page_store import PageStore
from rc_async.assembly.run import make_policy
from rc_async.assembly.simulated import make_world
from rc_async.assembly.simulator_controls import SimulatorControls
from rc_async.camera_calibration.saved import saved_camera
from rc_async.live.clips import Clips
from rc_async.live.handler import OrderHandler
from rc_async.live.orders import Order
from rc_async.live.view import View
from rc_async.live.zones import depth_in
from rc_async.terminal.route import drive_route
from sims.pose import Pose
from sims.virtual_time import ModelledOffload
from tests.support.virtual import in_virtual_time, now


def square(x, y, half=20):
    return [(x - half, y - half), (x + half, y - half), (x + half, y + half), (x - half, y + half)]


class Bench:
    def __init__(self, config):
        self.world, self.heard = make_world(config.sim), []
        self.sightings, self.vehicle = self.world.sightings(), VehicleDriver(self.world.link)
        self.controller = Controller(config, self.sightings, self.vehicle, make_policy(config))
        self.controller.stream.listen(self.heard.append)
        self.demo = Demo(self.controller)
        self.controls = (
            SimulatorControls(self.world, self.controller, self.demo) if config.hw == "sim" else None
        )
        self.view = View(self.controller, self.controls)
        self.controller.stream.listen(self.view)
        store = PageStore(config)
        offload = ModelledOffload()
        self.clips = clips = Clips(self.controller, self.view, offload)
        self.controller.stream.listen(clips)
        self.handler = OrderHandler(self.controller, self.view, self.controls, store, clips, offload)

    def order(self, do, **values):
        self.handler.obey(Order(do=do, **values))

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
    async with made.sightings, made.vehicle, made.controller.running(), made.demo:
        await asyncio.sleep(0.2)
        yield made


@in_virtual_time
async def test_a_route_that_the_page_overrides_fails_once_the_clicked_trip_is_done():
    async with bench(targets=[(500, 100)]) as run:
        driving = asyncio.create_task(drive_route(run.controller, run.demo))
        await asyncio.sleep(3)
        run.order("go", point=(300, 380))
        with pytest.raises(TripFailed, match="took the route's place"):
            await driving
        assert run.arrivals == [(300, 380)]


@in_virtual_time
async def test_a_waypoint_added_to_a_route_is_driven_before_the_run_ends():
    async with bench(targets=[(250, 350)]) as run:
        driving = asyncio.create_task(drive_route(run.controller, run.demo))
        await asyncio.sleep(1)
        run.order("add", point=(400, 300))
        await driving
        assert run.arrivals == [(250, 350), (400, 300)]


@in_virtual_time
async def test_a_zone_drawn_over_the_target_fails_the_run_and_is_no_bad_option():
    async with bench(targets=[(500, 100)]) as run:
        driving = asyncio.create_task(drive_route(run.controller, run.demo))
        await asyncio.sleep(3)
        run.order("zone", polygon=square(500, 100))
        with pytest.raises(TripFailed, match="keep-out"):
            await driving
        run.order("remove_zone", polygon=square(500, 100))
        assert not run.controller.config.field.keep_out


@pytest.mark.parametrize("hw", ["sim", "real"])
@in_virtual_time
async def test_with_no_target_given_a_failed_click_is_shown_and_the_next_is_driven(hw):
    async with bench(hw=hw) as run:
        driving = asyncio.create_task(drive_route(run.controller, run.demo))
        await asyncio.sleep(0.1)
        run.world.body.strength = 0
        run.order("go", point=(300, 380))
        await run.finish()
        assert "stuck" in run.faults[0]
        run.world.body.strength = 1
        run.order("go", point=(250, 350))
        await run.finish()
        await asyncio.sleep(60)
        assert run.arrivals == [(250, 350)] and not driving.done()
        driving.cancel()


@in_virtual_time
async def test_with_stay_the_demo_repeats_and_a_vehicle_out_of_view_is_put_back():
    async with bench(ui={"stay": True}) as run:
        run.controls.keep_in_view()
        driving = asyncio.create_task(drive_route(run.controller, run.demo))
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
        run.order("floor", corners=[(100, 100), (500, 100), (500, 400), (100, 400)], sides_m=(1.2, 0.9))
        await asyncio.sleep(1)
        floor = run.controller.pilot.tracker.floor
        assert floor.to_metres(floor.from_image((300, 400))) == pytest.approx((0.6, 0.9))
        assert saved_camera(run.controller.config).floor == run.controller.config.floor
        assert "saved" in run.view.state()["notice"]["text"]
        run.order("undo_floor")
        await asyncio.sleep(1)
        assert saved_camera(run.controller.config).floor is run.controller.config.floor is None
        with pytest.raises(InputError, match="only in the simulator"):
            run.order("agent", agent="naive")


@in_virtual_time
async def test_a_zone_beside_a_given_route_leaves_it_alone():
    async with bench(targets=[(300, 380)]) as run:
        driving = asyncio.create_task(drive_route(run.controller, run.demo))
        await asyncio.sleep(1)
        run.order("zone", polygon=square(500, 100))
        await driving
        assert run.arrivals == [(300, 380)]


@in_virtual_time
async def test_the_repeating_demo_goes_on_round_a_zone_drawn_over_its_target():
    async with bench(ui={"stay": True}) as run:
        run.demo.start()
        await asyncio.sleep(1)
        run.order("zone", polygon=square(*DEMO_ROUTE[1]))
        while len(run.arrivals) < 4:
            await asyncio.sleep(1)
        assert run.arrivals[:3] == [DEMO_ROUTE[0], DEMO_ROUTE[2], DEMO_ROUTE[0]] and not run.faults
        assert 60 < math.dist(run.arrivals[3], DEMO_ROUTE[1]) < 160 and run.demo.is_driving


@in_virtual_time
async def test_trips_are_listed_by_agent_and_delay_without_the_time_under_stop():
    async with bench(delay_ms=260) as run:
        for agent, delay_ms, pause_s in ("wait", 100, 0), ("wait", 1000, 0), ("wait", 100, 50):
            run.order("agent", agent=agent)
            run.order("delay", delay_ms=delay_ms)
            run.order("put_back")
            run.order("go", point=(330, 400))
            await asyncio.sleep(3)
            if pause_s:
                run.order("stop")
                await asyncio.sleep(pause_s)
                run.order("release")
            await run.finish()
        paused, slow, quick = run.view.state()["results"]
        assert [(row["agent"], row["delay_s"]) for row in (quick, slow)] == [("wait", 0.1), ("wait", 1)]
        assert all(row["length"] in ("259 px", "260 px", "261 px") for row in (paused, slow, quick))
        assert quick["time_s"] + 3 < slow["time_s"] and paused["time_s"] < 25
        run.order("clear_results")
        assert not run.view.state()["results"]


@pytest.mark.parametrize("seed", range(4))
@in_virtual_time
async def test_the_margin_drawn_is_where_targets_are_refused_under_any_floor(seed):
    rng = random.Random(seed)
    async with bench() as run:
        if seed:
            corners = [(x + rng.uniform(-30, 30), y + rng.uniform(-30, 30)) for x, y in square(320, 240, 160)]
            run.order("floor", corners=corners, sides_m=(1, 1))
            await asyncio.sleep(10)
        for _ in range(3):
            run.order("zone", polygon=square(rng.uniform(250, 550), rng.uniform(50, 300), rng.uniform(3, 40)))
        field, outcomes = run.view.state()["field"], set()
        for point in ((rng.uniform(0, 639), rng.uniform(0, 479)) for _ in range(300)):
            depths = [depth_in(outline, point) for outline in field["margins"]]
            if depth_in(field["boundary"], point) > 4 and min(map(abs, depths)) > 5:
                is_drawn = sum(depth > 0 for depth in depths) % 2 == 1
                with pytest.raises(InputError, match="margin") if is_drawn else contextlib.nullcontext():
                    run.order("go", point=point)
                outcomes.add(is_drawn)
        assert outcomes == {True, False} and bool(field["grid"]) == bool(seed)


@in_virtual_time
async def test_hand_driving_takes_one_driver_at_a_time_and_no_order_that_is_late_or_under_stop():
    async with bench(sim={"vehicle": "timed"}) as run:

        def drive(sender, age_s=0.0):
            run.handler.obey(Order(do="drive", forward=0.5, state_at=now() - age_s), sender)

        await asyncio.sleep(1)
        for age_s in 0.6, -5:
            with pytest.raises(InputError, match="too slow"):
                drive("one", age_s)
        drive("one", 0.4)
        with pytest.raises(InputError, match="Someone else"):
            drive("other")
        run.handler.note_departure("one")
        drive("other")
        run.order("go", point=(300, 300))
        run.handler.obey(Order(do="let_go"), "other")
        await run.finish()
        assert run.arrivals == [(300, 300)]
        run.order("stop")
        with pytest.raises(InputError, match="Press Release"):
            drive("one")


@in_virtual_time
async def test_an_order_that_the_agent_cannot_take_leaves_the_route_alone():
    async with bench(agent="wait") as run:
        run.order("go", point=(300, 300))
        for do in "go", "path", "pursue", "drive":
            with pytest.raises(InputError, match="Use the predictive agent"):
                run.order(do, point=(200, 200), heading_deg=0, line=square(200, 200), state_at=now())
        assert run.controller.targets == [(300, 300)]


@in_virtual_time
async def test_a_zone_over_one_waypoint_leaves_the_path_and_the_headings_of_the_rest():
    async with bench(sim={"vehicle": "timed"}) as run:
        run.order("path", line=[(120, 380), (120, 150), (300, 150)])
        run.order("add", point=(520, 100))
        run.order("add", point=(400, 350), heading_deg=180)
        run.order("zone", polygon=square(520, 100))
        assert run.handler.state()["headings"] == [None, 180]
        nearest_to_corner = math.inf
        while run.controller.targets:
            await asyncio.sleep(0.05)
            place = run.world.body.pose_at(now())[:2]
            nearest_to_corner = min(nearest_to_corner, math.dist(place, (120, 150)))
        assert nearest_to_corner < 15 and math.cos(run.world.body.pose_at(now())[2]) < -0.99
        assert int(run.view.state()["results"][-1]["length"].removesuffix(" px")) == pytest.approx(464, abs=8)

        run.order("path", line=[(400, 300), (400, 100), (200, 100)])
        run.order("zone", polygon=square(400, 170))
        assert not run.controller.targets and "covers the path" in run.view.state()["notice"]["text"]


@in_virtual_time
async def test_a_zone_over_a_scripts_target_leaves_its_other_paths_and_headings():
    async with bench(sim={"vehicle": "timed"}) as run:
        controller = run.controller
        outcomes = [
            controller.follow_path([(120, 380), (120, 150), (300, 150)], speed=60),
            controller.go_to(520, 100),
            controller.go_to(400, 350, 180),
        ]
        path, _, parking = (trip.order for trip in controller.trips)
        assert run.handler.state()["headings"] == [None, None, 180]
        run.order("zone", polygon=square(520, 100))
        assert [trip.order for trip in controller.trips] == [path, parking]
        assert all("covers a target" in str(outcome.exception()) for outcome in outcomes)


@pytest.mark.parametrize("cause", ["stay", "record_clip", "keep_waiting", None])
@in_virtual_time
async def test_a_run_waits_for_an_unseen_vehicle_only_while_someone_means_it_to(cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with contextlib.nullcontext() if cause else pytest.raises(DeviceError, match="not been seen"):
        async with bench(sim={"lost_fraction": 1}, ui={"stay": cause == "stay"}) as run:
            for second in range(45):
                run.controller.stream.publish(Frame(np.zeros((64, 64, 3), np.uint8), now()))
                if cause == "keep_waiting" or (cause == "record_clip" and not second):
                    run.order(cause)
                await asyncio.sleep(1)
            await run.clips.close()
    assert len(list(tmp_path.glob("runs/clip-*.mp4"))) == (cause == "record_clip")
