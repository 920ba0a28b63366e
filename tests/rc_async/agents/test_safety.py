"""The safety filter, asked about a vehicle that stands in the middle of the picture and faces +x."""

import asyncio
import copy
import math

import pytest

from hal.contracts.vehicle import CommandReport, Drive, LinkReport, Stage, Step
from rc_async.agents.planning import PlanningState
from rc_async.agents.safety import allowed_s
from rc_async.config.calibration import Calibration
from rc_async.config.run import Config
from rc_async.experiments.mission import run_mission
from rc_async.geometry.arena import Arena
from sims.chassis import PRESETS
from tests.support.missions import MIDDLE, world_of

FAR = 5000
STEP, AHEAD, BACK = Step("F"), Drive(75, 75, 1000), Drive(-75, -75, 1000)
SPEED_PX_S = 60


class Bench:
    def __init__(self, tracker, now):
        self.tracker, self.now, self.link = tracker, now, tracker.commands.link

    def allowed_s(self, move, arena, *, tracks=slice(1), wanted_s=1.0):
        """By default only the track of the calibration is asked."""
        state = PlanningState(self.now, self.tracker.estimator.tracks[tracks], self.tracker.commands, arena)
        return allowed_s(state, move, wanted_s)

    def run_unseen(self, move):
        number = self.tracker.commands.last.number + 1
        for stage, after_s in (Stage.SENT, 0), (Stage.STARTED, 0.06), (Stage.ENDED, move.duration_s + 0.06):
            self.tracker.note(CommandReport(self.now + after_s, number, move, stage))
        self.now += move.duration_s + 0.3


@pytest.fixture(scope="module")
def benches(policy):
    made = {}

    async def stand(controller):
        await asyncio.sleep(3)
        made[vehicle] = Bench(copy.deepcopy(controller.pilot.tracker), asyncio.get_running_loop().time())

    for vehicle, timed in ("thesis", {}), ("tt", {"power_percent": 75, "power_slope": 2}):
        known = Calibration(delay_ms=260, step_px=SPEED_PX_S, turn_deg=30, **timed)
        config = Config(calibration=known, start_heading_deg=0)
        run_mission(world_of(PRESETS[vehicle], start=MIDDLE), config, policy, job=stand)
    return made


@pytest.fixture
def step(benches):
    return copy.deepcopy(benches["thesis"])


@pytest.fixture
def timed(benches):
    return copy.deepcopy(benches["tt"])


def box(ahead=FAR, behind=FAR, left=FAR, right=FAR):
    x, y, _ = MIDDLE
    return (x - behind, y - left), (x + ahead, y - left), (x + ahead, y + right), (x - behind, y + right)


def room(**distances):
    return Arena(box(**distances))


def test_on_open_floor_nothing_is_shortened(step, timed):
    assert step.allowed_s(STEP, room()) == timed.allowed_s(AHEAD, room()) == 1.0


@pytest.mark.parametrize(("vehicle", "move"), [("step", STEP), ("timed", AHEAD)])
def test_the_nearer_the_edge_the_shorter_the_move_and_it_always_ends_short_of_it(request, vehicle, move):
    bench, earlier_s = request.getfixturevalue(vehicle), 0.0
    for ahead in 15, 30, 45, 60:
        time_s = bench.allowed_s(move, room(ahead=ahead))
        assert earlier_s < time_s and 0.25 * ahead < SPEED_PX_S * time_s < ahead
        earlier_s = time_s


def test_a_step_vehicle_at_the_edge_may_creep_since_only_motion_shows_its_heading(step):
    assert 0 < SPEED_PX_S * step.allowed_s(STEP, room(ahead=1)) < 6


def test_a_zone_counts_as_an_edge_one_body_radius_nearer(step):
    zone = box(ahead=200, behind=-70)
    by_zone = step.allowed_s(STEP, Arena(box(), [zone], body_radius=30))
    assert by_zone == pytest.approx(step.allowed_s(STEP, room(ahead=40)))
    assert by_zone < 0.7


def test_a_thin_zone_is_not_jumped(step):
    wall = box(ahead=11, behind=-10)
    assert SPEED_PX_S * step.allowed_s(STEP, Arena(box(), [wall])) < 10


def test_an_edge_holds_back_only_a_move_towards_it(timed):
    assert timed.allowed_s(AHEAD, room(ahead=10)) < 0.3
    assert timed.allowed_s(BACK, room(ahead=10)) == 1.0


def test_a_vehicle_over_the_line_may_only_come_back(timed):
    assert timed.allowed_s(AHEAD, room(ahead=-2)) < 0.02
    assert timed.allowed_s(BACK, room(ahead=-2)) > 0.05


def test_after_an_unseen_turn_it_allows_for_not_having_turned(timed):
    assert timed.allowed_s(AHEAD, room(left=40)) == 1.0
    timed.run_unseen(Drive(75, -75, 300))
    assert timed.tracker.estimate(timed.now).heading_rad == pytest.approx(math.pi / 2, abs=0.4)
    on_open_floor = timed.allowed_s(AHEAD, room())
    assert SPEED_PX_S * timed.allowed_s(AHEAD, room(ahead=30)) < 40 < SPEED_PX_S * on_open_floor


def test_after_an_unseen_retreat_it_allows_for_having_been_held(timed):
    timed.run_unseen(Drive(-75, -75, 1000))
    assert timed.tracker.estimate(timed.now).x < MIDDLE.x - 45
    assert SPEED_PX_S * timed.allowed_s(AHEAD, room(ahead=30)) < 40


def test_a_cut_that_may_come_late_is_sent_that_much_earlier(step):
    before_s, lateness_s = step.allowed_s(STEP, room(ahead=70)), step.link.lateness_s
    step.link.add(0.35)
    assert step.link.lateness_s > lateness_s + 0.15
    earlier_s = before_s - step.allowed_s(STEP, room(ahead=70))
    assert earlier_s == pytest.approx(step.link.lateness_s - lateness_s, abs=0.05)


def test_a_link_that_is_due_to_drop_allows_no_step_that_needs_a_cut(step, timed):
    for bench in step, timed:
        bench.tracker.note(LinkReport(bench.now, False, "It dropped."))
        bench.tracker.note(LinkReport(bench.now, True, ""))
    assert step.allowed_s(STEP, room(ahead=50)) > 0.3
    step.now = timed.now = step.now + 3
    assert step.allowed_s(STEP, room(ahead=50)) <= 0
    assert step.allowed_s(STEP, room()) == 1.0
    assert timed.allowed_s(AHEAD, room(ahead=50)) > 0.3


@pytest.mark.parametrize("edge", ["left", "right"])
def test_a_turn_must_be_safe_whichever_way_the_vehicle_turns(step, edge):
    arena, turn = room(**{edge: 25}), Step("R")
    each = [
        step.allowed_s(turn, arena, tracks=slice(index, index + 1))
        for index in range(len(step.tracker.estimator.tracks))
    ]
    assert min(each) < 0.8 * max(each)
    # A rival is held to fewer sigmas than the leader, whichever of them is in danger.
    for order in slice(None), slice(None, None, -1):
        assert step.allowed_s(turn, arena, tracks=order) < 0.8 * max(each)
