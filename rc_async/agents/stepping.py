"""Steering a step vehicle whose moves can be cut short."""

import math

from hal.contracts.vehicle import FORWARD_S, TURN_S, Step
from rc_async.agents.contract import NO_ROOM_TO_LEARN, TURNING
from rc_async.agents.guard import FIRST_TURN_SIGMAS
from rc_async.agents.outlook import Outlook, Plan
from rc_async.agents.ranking import ranked_steps
from rc_async.agents.staging import LAST_LEG_PX, stage_approach
from rc_async.errors import TripFailed
from rc_async.estimation import state
from rc_async.policy.contract import Policy, Situation

FORWARD = Step("F")
_AIMING_STEPS = 1.7
_LEAST_PROGRESS = 0.6
_SHORTEST_S = 0.04
_SHORTEST_TURN_S = 0.015
_FIRST_LEG_S = 0.45
_BREAKOUT_PX = 25.0
_SPARE_ROOM_PX = 10.0


def situation_of(outlook: Outlook) -> Situation:
    """On open floor, because the guard and the route see to the edges."""
    (x, y), heading = outlook.position, outlook.mean[state.HEADING]
    return Situation(
        x=x,
        y=y,
        heading_rad=heading + outlook.mean[state.PULL] * FORWARD_S / 2,
        previous_x=x - outlook.speed * math.cos(heading),
        previous_y=y - outlook.speed * math.sin(heading),
        target=outlook.aim,
        field=None,
        step_px=outlook.speed * FORWARD_S,
        turn_rad=min(max(abs(outlook.mean[state.SPIN]) * TURN_S, 0.1), 1.5),
    )


def turn_of(step: Step, outlook: Outlook) -> float:
    if step == FORWARD:
        return 0.0
    return TURN_S * outlook.spin_rate(outlook.is_right_turn(step.kind == "R"))


class Stepper:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._is_breaking_out = False

    def learn_turn(self, outlook: Outlook, *, has_turned: bool) -> Plan | None:
        """A turn shows in the positions only once the vehicle has driven on from it."""
        if not outlook.is_settled and has_turned:
            return None
        # Until it is known which way the vehicle turns, it keeps the room to get it wrong.
        step, spare_s = self._turning_step(outlook, outlook.course()[0] > 0), _SPARE_ROOM_PX / outlook.speed
        lateness_s = outlook.timeline.link.lateness_s
        safe_s = outlook.safe_for_s(step, spare_s, FIRST_TURN_SIGMAS) - lateness_s
        if has_turned and safe_s < TURN_S + _FIRST_LEG_S / 2:
            straight_s = outlook.safe_for_s(FORWARD, spare_s, FIRST_TURN_SIGMAS)
            if straight_s > _FIRST_LEG_S / 2:
                return Plan(FORWARD, min(straight_s - lateness_s, _FIRST_LEG_S))
        if safe_s < TURN_S:
            late_s = min(lateness_s, _SHORTEST_S)
            safe_s = min(outlook.safe_for_s(step, sigmas=FIRST_TURN_SIGMAS / 2) - late_s, TURN_S)
        if safe_s >= _SHORTEST_S:
            return Plan(step, min(safe_s, TURN_S + _FIRST_LEG_S))
        if outlook.is_settled:
            raise TripFailed(NO_ROOM_TO_LEARN)
        return None

    def foresee(self, outlook: Outlook) -> Plan | None:
        """What `choose` would give, if that is a whole step. Asking changes nothing."""
        return None if self._is_breaking_out else self._whole_step(outlook, stage_approach(outlook))

    def _whole_step(self, outlook: Outlook, stage_px: float) -> Plan | None:
        """The policy's choice, where all of it is safe and gains ground."""
        room_steps = stage_px / (outlook.speed * FORWARD_S)
        bearing, distance = outlook.course()
        steps_away = distance / (outlook.speed * FORWARD_S)
        if room_steps <= 1 or steps_away <= (_AIMING_STEPS if outlook.is_last_leg else 1):
            return None
        step = ranked_steps(self._policy, situation_of(outlook), reversed_turns=outlook.mean[state.SPIN] < 0)[
            0
        ]
        gains = math.cos(bearing - turn_of(step, outlook)) > _LEAST_PROGRESS
        return (
            Plan(step) if gains and outlook.safe_for_s(step, _room_to_turn_s(outlook)) == math.inf else None
        )

    def choose(self, outlook: Outlook) -> Plan | None:
        """None to stand and wait for the picture."""
        if not (stage_px := stage_approach(outlook)):
            return None
        if self._is_breaking_out:
            return self._break_out(outlook)
        if plan := self._whole_step(outlook, stage_px):
            return plan
        plan = self._aim(outlook, *outlook.course())
        if not plan and outlook.is_settled:
            self._is_breaking_out = True
            return self._break_out(outlook)
        if plan and plan.is_open and stage_px < math.inf:
            staged_s = plan.move.duration_s - FORWARD_S + stage_px / outlook.speed
            return Plan(plan.move, min(plan.replace_after_s, staged_s))
        return plan

    def cut_after_s(self, outlook: Outlook) -> float:
        """For the move under way, by the newest sightings."""
        run, speed = outlook.timeline.last, max(outlook.belief.rates()[0], outlook.speed / 3)
        to_aim_s = (outlook.aim_from_tag()[0] + _overshoot_px(outlook)) / speed
        wanted_s = outlook.belief.time - run.start + to_aim_s - outlook.mean[state.OVERRUN]
        safe_s = outlook.run_safe_for_s(run, _room_to_turn_s(outlook))
        return min(wanted_s, safe_s - outlook.timeline.link.lateness_s)

    def _aim(self, outlook: Outlook, bearing: float, distance: float) -> Plan | None:
        bearing -= outlook.mean[state.PULL] * min(max(distance / outlook.speed, 0), FORWARD_S) / 2
        rate = abs(outlook.spin_rate(bearing > 0))
        turn_s, jitter_s = abs(bearing) / rate, math.sqrt(2) * outlook.timeline.link.spread_s
        can_turn_in_part = jitter_s < 0.35 * TURN_S
        step = FORWARD
        if turn_s > (1.25 if can_turn_in_part else 1.5) * TURN_S:
            return self._spin(outlook, bearing > 0, TURN_S)
        if turn_s > (0.8 if can_turn_in_part else 0.5) * TURN_S:
            step = self._turning_step(outlook, bearing > 0)
        elif (
            can_turn_in_part
            and turn_s > max(1.1 * jitter_s, _SHORTEST_TURN_S)
            and abs(bearing) * distance > 2.5
        ):
            can_drive_on = outlook.is_settled or self._leg(outlook, FORWARD, distance / outlook.speed, 0.1)
            return self._spin(outlook, bearing > 0, turn_s) if can_drive_on else None
        ahead = outlook.aim_from_tag(turn_of(step, outlook))[0] + _overshoot_px(outlook)
        least_share = 0.0 if outlook.is_last_leg and ahead < LAST_LEG_PX[0] else 0.3
        if plan := self._leg(outlook, step, max(ahead / outlook.speed, _SHORTEST_S), least_share):
            return plan
        return self._spin(outlook, bearing > 0, turn_s) if step != FORWARD and outlook.is_settled else None

    def _break_out(self, outlook: Outlook) -> Plan | None:
        """Hemmed in, it turns towards open floor until it can drive there, wherever the target is."""
        gain_px = _room_px(outlook, 0.0) - outlook.route.arena.clearance_at(outlook.position)
        if gain_px > -1 and (
            plan := self._leg(outlook, FORWARD, _BREAKOUT_PX / outlook.speed, least_share=0.0)
        ):
            self._is_breaking_out = False
            return plan._replace(is_open=False)
        if not outlook.is_settled:
            return None
        roomier = _room_px(outlook, 0.8) > _room_px(outlook, -0.8)
        for clockwise in roomier, not roomier:
            turn_s = min(math.radians(25) / abs(outlook.spin_rate(clockwise)), TURN_S)
            if plan := self._spin(outlook, clockwise, turn_s, sigmas=1.0):
                return plan
        raise TripFailed("The vehicle has no room to turn. Put it further from the edges and zones.")

    def _leg(self, outlook: Outlook, step: Step, forward_s: float, least_share: float) -> Plan | None:
        """As much of that drive as is safe. Rather than start a small part, it waits to know more."""
        turn_s = step.duration_s - FORWARD_S
        safe_s = outlook.safe_for_s(step, _room_to_turn_s(outlook)) - outlook.timeline.link.lateness_s
        allowed_s = min(safe_s - turn_s, forward_s)
        if allowed_s < max(_SHORTEST_S, 0 if outlook.is_settled else least_share * min(forward_s, FORWARD_S)):
            return None
        return Plan(step, turn_s + allowed_s, is_open=True)

    def _spin(
        self, outlook: Outlook, clockwise: bool, turn_s: float, sigmas: float | None = None
    ) -> Plan | None:
        """A cut that comes late lets the vehicle drive on, so near an edge the turn is cut early."""
        link, step = outlook.timeline.link, self._turning_step(outlook, clockwise)
        latest_s = outlook.safe_for_s(step, sigmas=sigmas) - link.lateness_s
        wanted_s = turn_s + 2.2 * link.spread_s * (turn_s >= TURN_S)
        if latest_s < (min(2 * _SHORTEST_TURN_S, wanted_s) if outlook.is_settled else wanted_s):
            return None
        return Plan(step, min(wanted_s, latest_s), doing=TURNING)

    @staticmethod
    def _turning_step(outlook: Outlook, clockwise: bool) -> Step:
        return Step("R" if outlook.is_right_turn(clockwise) else "L")


def _overshoot_px(outlook: Outlook) -> float:
    """A little too far still passes over the target; a little short never gets there."""
    return min(0.35 * outlook.spread_px, 4.0) if outlook.is_last_leg else 0.0


def _room_to_turn_s(outlook: Outlook) -> float:
    """A tag behind or beside the axle swings forward when the vehicle turns."""
    ahead, right = outlook.mean[state.TAG_AHEAD : state.TAG_RIGHT + 1]
    return (math.hypot(ahead, right) - ahead) / outlook.speed


def _room_px(outlook: Outlook, turned_rad: float) -> float:
    """The clearance after such a turn and a short drive."""
    (x, y), heading = outlook.position, outlook.mean[state.HEADING] + turned_rad
    return outlook.route.arena.clearance_at(
        (x + _BREAKOUT_PX / 2 * math.cos(heading), y + _BREAKOUT_PX / 2 * math.sin(heading))
    )
