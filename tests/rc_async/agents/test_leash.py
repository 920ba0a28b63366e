"""A vehicle near an edge, and a fault at the worst moment."""

import asyncio

import pytest

from hal.contracts.vehicle import Halt
from rc_async.config.run import Config
from rc_async.experiments.mission import run_mission
from sims.chassis import PRESETS, Chassis
from sims.link import LinkFaults
from sims.pose import Pose
from tests.support.missions import Heard, final_distance, stays_in_field, world_of

NEAR_THE_EDGE, BACK_AGAIN = (570, 240), (200, 240)


def facing_the_edge(vehicle, seed, **settings):
    return world_of(PRESETS[vehicle], start=Pose(250, 240, 0), seed=seed, **settings)


@pytest.mark.parametrize("vehicle", ["thesis", "tt"])
@pytest.mark.parametrize("held_s", [0.4, 0.8, 1.5])
@pytest.mark.parametrize("delay_s", [1.0, 3.0])
def test_a_vehicle_that_is_held_while_it_turns_round_does_not_drive_off_the_old_way(
    policy, vehicle, held_s, delay_s
):
    world = facing_the_edge(vehicle, 0, delay_s=delay_s)

    async def job(controller):
        await controller.go_to(*NEAR_THE_EDGE)
        world.body.strength = 0.0
        asyncio.get_running_loop().call_later(held_s, setattr, world.body, "strength", 1.0)
        await controller.go_to(*BACK_AGAIN)

    outcome = run_mission(world, Config(), policy, job=job, limit_s=200)
    assert stays_in_field(outcome)
    assert not outcome.failure or "Move it clear" in outcome.failure


@pytest.mark.parametrize("seed", range(4))
def test_steps_near_an_edge_wait_for_slow_writes_to_pass(policy, seed):
    heard, world, slow_from = Heard(), facing_the_edge("thesis", seed), []

    async def job(controller):
        await controller.go_to(595, 240)
        loop = asyncio.get_running_loop()
        slow_from.append(loop.time())
        world.link.faults = LinkFaults(slow_write=1.0)
        loop.call_later(6, setattr, world.link, "faults", LinkFaults())
        await controller.go_to(595, 100)

    outcome = run_mission(world, Config(), policy, job=job, events=heard)
    waiting = [sent.command for sent in heard.commands() if 2 < sent.at - slow_from[0] < 6]
    assert set(waiting) == {Halt()}
    assert stays_in_field(outcome)
    assert final_distance(outcome, (595, 100)) <= 20


@pytest.mark.parametrize(
    ("faults", "step_px", "failure"),
    [
        (LinkFaults(lost_ack=0.2), 40, ""),
        (LinkFaults(slow_write=1.0), 30, ""),
        (LinkFaults(slow_write=1.0), 100, "The link is too slow"),
    ],
)
def test_on_a_link_that_stays_bad_it_goes_on_if_a_late_cut_has_room(policy, faults, step_px, failure):
    world = world_of(Chassis(step_px, step_px / 10), start=Pose(250, 240, 0))

    async def job(controller):
        await controller.go_to(*NEAR_THE_EDGE)
        world.link.faults = faults
        await controller.go_to(*BACK_AGAIN)

    outcome = run_mission(world, Config(), policy, job=job)
    assert outcome.failure[:20] == failure
    assert stays_in_field(outcome)
