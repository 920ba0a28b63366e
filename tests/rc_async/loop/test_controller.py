import asyncio
import gc
import math
from dataclasses import replace

import pytest

from benchmarks.trials.faulty_sightings import FaultySightings
from hal.contracts.vehicle import CommandReport, Halt, Stage
from hal.errors import InputError
from rc_async.config.run import Config, FieldConfig
from rc_async.estimation.commands import CommandRecord
from rc_async.events import Arrived, Estimated, Seen, TrackingStarted
from rc_async.experiments.mission import run_mission
from sims.chassis import PRESETS
from sims.pose import Pose
from sims.sightings import SimulatedSightings
from tests.support.missions import P1, P3, Heard, after, final_distance, stays_in_field, world_of

EACH_VEHICLE = pytest.mark.parametrize("vehicle", ["thesis", "tt"])
TO_P1 = Config(targets=(P1,))


def faulty_run(policy, vehicle, attribute, value, since_s, for_s, config=TO_P1):
    world, heard = world_of(PRESETS[vehicle]), Heard()
    source = FaultySightings(world.sightings(), seed=0)

    def begin():
        asyncio.get_running_loop().call_later(for_s, setattr, source, attribute, getattr(source, attribute))
        setattr(source, attribute, value)

    outcome = run_mission(world, config, policy, sightings=source, job=after(since_s, begin), events=heard)
    return outcome, heard, world


@pytest.mark.parametrize("agent", ["predictive", "kalman"])
@EACH_VEHICLE
def test_no_move_starts_while_the_vehicle_is_unseen(policy, vehicle, agent):
    outcome, heard, _ = faulty_run(policy, vehicle, "hangs", True, 4, 10, Config(targets=(P1,), agent=agent))
    assert not outcome.failure
    assert not [move for move in heard.moves() if 5.1 < move.at < 14]


def test_a_route_keeps_its_targets_headings(policy):
    outcome = run_mission(world_of(PRESETS["timed"]), Config(targets=((200, 350, -90),)), policy)
    assert not outcome.failure and math.sin(outcome.path[-1][1][2]) < -0.99


def test_after_30_s_unseen_the_run_fails_with_the_cause(policy):
    outcome, heard, _ = faulty_run(policy, "thesis", "hangs", True, 4, 60)
    assert "not been seen for 30 s. The camera hangs." in outcome.failure
    assert outcome.duration_s == pytest.approx(34.5, abs=1)
    assert heard.commands()[-1].command == Halt(lock=True)


@EACH_VEHICLE
@pytest.mark.parametrize("since_s", [0.3, 3, 5.5, 7, 9, 11, 12])
def test_a_frozen_camera_is_reopened_and_proves_no_arrival(policy, vehicle, since_s):
    outcome, _, _ = faulty_run(policy, vehicle, "is_frozen", True, since_s, 100)
    assert not outcome.failure
    assert final_distance(outcome, P1) <= (20 if vehicle == "thesis" else 3)
    assert stays_in_field(outcome)


@EACH_VEHICLE
def test_a_noiseless_source_is_not_taken_for_a_frozen_one(policy, vehicle):
    class Rounded(SimulatedSightings):
        previous = None

        async def next_sighting(self):
            exact = await super().next_sighting()
            previous, self.previous = self.previous, replace(exact, x=round(exact.x, 1), y=round(exact.y, 1))
            return replace(self.previous, repeated=previous == self.previous)

    world = world_of(PRESETS[vehicle])
    source = Rounded(world.body.pose_at, seed=0, noise_px=0, delay_s=1.5)
    assert not run_mission(world, TO_P1, policy, sightings=source).failure


@EACH_VEHICLE
@pytest.mark.parametrize(
    ("attribute", "value"),
    [("scale", 0.5), ("scale", 2.0), ("ghost_share", 0.25), ("second_tag", (400, 400))],
)
@pytest.mark.parametrize("since_s", [0.25, 4])
def test_the_estimate_stays_on_the_vehicle(policy, vehicle, attribute, value, since_s):
    outcome, heard, world = faulty_run(policy, vehicle, attribute, value, since_s, 100)
    assert not outcome.failure
    estimates = [estimate for estimate in heard.of(Estimated) if estimate.heading_rad is not None]
    for e in estimates:
        assert math.dist((e.x, e.y), world.body.pose_at(e.at)[:2]) < 30 + math.sqrt(e.spread[0] + e.spread[2])


def test_a_link_that_stays_down_fails_the_run(policy):
    world = world_of()
    outcome = run_mission(world, TO_P1, policy, job=after(4, world.link.drop, 100))
    assert "out of reach for 30 s" in outcome.failure


@EACH_VEHICLE
@pytest.mark.parametrize("fault", ["drop", "reboot"])
def test_it_goes_on_after_a_drop_or_a_reboot_mid_move(policy, vehicle, fault):
    world = world_of(PRESETS[vehicle], delay_s=1.0)
    job = after(5.3, world.link.drop if fault == "drop" else world.firmware.reboot, 2.0)
    outcome = run_mission(world, TO_P1, policy, job=job)
    assert not outcome.failure
    assert final_distance(outcome, P1) <= (20 if vehicle == "thesis" else 3)


def test_the_delay_line_holds_each_sighting_and_says_so(policy):
    heard = Heard()
    run_mission(world_of(), Config(targets=(P1,), add_delay_ms=700), policy, events=heard, limit_s=3)
    assert heard.of(Seen)[0].at > 0.7
    assert all(seen.sighting.age_s == pytest.approx(0.7) for seen in heard.of(Seen))


@EACH_VEHICLE
def test_stop_holds_until_released_and_the_trip_then_goes_on(policy, vehicle):
    world, heard = world_of(PRESETS[vehicle]), Heard()

    async def job(controller):
        trip = controller.go_to(*P1)
        await asyncio.sleep(4)
        controller.stop()
        await asyncio.sleep(0.2)
        assert not world.firmware.moving
        await asyncio.sleep(60)
        controller.release()
        await trip

    assert not run_mission(world, Config(), policy, job=job, events=heard).failure
    assert not [move for move in heard.moves() if 4.3 < move.at < 64]


def test_cancelling_a_trip_stops_the_vehicle_and_the_next_trip_works(policy):
    world = world_of()

    async def job(controller):
        trip = controller.go_to(*P3)
        await asyncio.sleep(4)
        trip.cancel()
        await asyncio.sleep(0.2)
        assert not world.firmware.moving
        await controller.go_to(*P1)

    assert final_distance(run_mission(world, Config(), policy, job=job), P1) <= 20


def test_a_zone_drawn_under_way_is_driven_round(policy):
    field = FieldConfig(keep_out=(((330, 260), (370, 260), (370, 340), (330, 340)),))
    arenas = []

    async def job(controller):
        trip = controller.go_to(*P3)
        await asyncio.sleep(3)
        controller.reconfigure(controller.config.model_copy(update={"field": field}))
        arenas.append(controller.pilot.arena)
        await trip

    outcome = run_mission(world_of(), Config(), policy, job=job)
    assert not outcome.failure
    assert min(arenas[0].clearance_at(pose[:2]) for _, pose in outcome.path) >= 0


def test_the_agent_can_be_changed_under_way(policy):
    heard = Heard()

    async def job(controller):
        trip = controller.go_to(*P1)
        await asyncio.sleep(5)
        controller.reconfigure(controller.config.model_copy(update={"agent": "predictive"}))
        await trip

    outcome = run_mission(world_of(delay_s=1.0), Config(agent="wait"), policy, job=job, events=heard)
    assert [start.config.agent for start in heard.of(TrackingStarted)] == ["wait", "predictive"]
    assert final_distance(outcome, P1) <= 20


def test_a_bad_target_anywhere_in_a_route_is_refused_before_any_motion(policy):
    heard = Heard()
    with pytest.raises(InputError, match=r"\(635, 240\) is outside the field"):
        run_mission(world_of(), Config(targets=(P1, (635, 240))), policy, events=heard)
    assert not heard.moves()


def test_a_bug_in_a_task_stops_the_vehicle_and_is_raised():
    class Broken:
        def values(self, situation):
            raise ZeroDivisionError

    heard = Heard()
    with pytest.raises(ZeroDivisionError):
        run_mission(world_of(), TO_P1, Broken(), events=heard)
    assert heard.commands()[-1].command == Halt(lock=True)


def test_a_broken_listener_does_not_stop_the_run(policy):
    heard = Heard()
    heard.listen(lambda event: 1 / 0)
    assert not run_mission(world_of(), TO_P1, policy, events=heard).failure
    assert len(heard.of(Arrived)) == 1


def test_no_task_outlives_a_run(policy):
    async def job(controller):
        await controller.go_to(*P1)
        asyncio.get_running_loop().call_later(2, lambda: tasks.append(len(asyncio.all_tasks())))

    tasks = []
    run_mission(world_of(), Config(), policy, job=job)
    assert tasks == [1]


def test_a_run_repeats_exactly_from_its_seed(policy):
    first, again, other = (
        run_mission(world_of(PRESETS["tt"], seed=seed), TO_P1, policy) for seed in (3, 3, 4)
    )
    assert first.path == again.path != other.path


@pytest.mark.parametrize("agent", ["predictive", "wait"])
def test_a_long_run_keeps_only_its_recent_commands(policy, agent):
    def records_alive():
        gc.collect()
        return sum(type(thing) is CommandRecord for thing in gc.get_objects())

    async def job(controller):
        await controller.go_to(320, 240)
        alive = []
        for _ in range(2):
            for _ in range(300):
                controller.stop()
                await asyncio.sleep(0.1)
                controller.release()
                await asyncio.sleep(0.1)
            alive.append(records_alive())
        assert 0 < alive[1] <= alive[0]

    assert not run_mission(world_of(), Config(agent=agent), policy, job=job, limit_s=300).failure


@pytest.mark.parametrize("delay_s", [0.1, 0.8, 2.5])
def test_a_reboot_in_a_spin_does_not_send_the_vehicle_the_wrong_way(policy, delay_s):
    world, heard = world_of(PRESETS["tt"], start=Pose(530, 240, 0), delay_s=delay_s), Heard()

    def reboot_in_the_spin(event):
        move = event.command if isinstance(event, CommandReport) and event.stage is Stage.STARTED else None
        if move and move.left * move.right < 0:
            heard.forget(reboot_in_the_spin)
            reboots.append(asyncio.get_running_loop().call_later(0.05, world.firmware.reboot))

    reboots = []
    heard.listen(reboot_in_the_spin)
    outcome = run_mission(world, Config(targets=((200, 240),)), policy, events=heard)
    assert reboots
    assert not outcome.failure
    assert stays_in_field(outcome)
