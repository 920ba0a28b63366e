"""Steering a timed vehicle: smooth arcs on the way, then spins and pulses to park."""

import math

from hal.contracts.vehicle import LONGEST_DRIVE_MS, Drive
from rc_async.agents.contract import NO_ROOM_TO_LEARN, TURNING
from rc_async.agents.guard import FIRST_TURN_SIGMAS
from rc_async.agents.outlook import Outlook, Plan
from rc_async.errors import TripFailed
from rc_async.estimation import state

_CRUISE_PX_S = 70.0
_HIGHEST_CRUISE_POWER = 0.8
_WIDEST_POWER_GAP = 0.3
_PERIOD_S = 0.2
_PARKING_PX = 45.0
_SPIN_FROM_REST_RAD = math.radians(15)
_SPIN_UNDER_WAY_RAD = math.radians(50)
_PAUSE_S = 0.18
"""Between a spin and a drive, so that each has coasted out before the next."""
_SHORTEST_S = 0.008
_FIRST_SPIN_S, _LONGEST_FIRST_SPIN_S, _FIRST_LEG_S = 0.2, 0.6, 0.4
_LEAST_PART_SPIN_RAD = math.radians(8)
_SHUNT_PX = 18.0


class Cruiser:
    def __init__(self) -> None:
        self._spins_in_a_row = 0
        self._first_spin_s = _FIRST_SPIN_S
        self._must_make_room = False

    def learn_turn(self, outlook: Outlook, *, has_turned: bool) -> Plan | None:
        """A spin shows in the positions only once the vehicle has driven on from it."""
        if self._spins_in_a_row:
            if _is_coasting(outlook):
                return None
            if plan := self._pulse(outlook, _FIRST_LEG_S * outlook.speed, least_share=0.0):
                return plan
        if has_turned and not outlook.is_settled:
            return None
        power = _percent(outlook.belief.power)
        # If one spin was too small to tell from a pull, the next is larger.
        spin_s = min(1.6 * self._first_spin_s, _LONGEST_FIRST_SPIN_S) if has_turned else _FIRST_SPIN_S
        safe_s = outlook.safe_for_s(Drive(power, -power, _milliseconds(spin_s)), sigmas=FIRST_TURN_SIGMAS)
        if safe_s < _FIRST_SPIN_S:
            if not outlook.is_settled:
                return None
            roomier_px = max(_SHUNT_PX, -_SHUNT_PX, key=outlook.room_px)
            gains = outlook.room_px(roomier_px) > outlook.room_px(0) + 0.2 * _SHUNT_PX
            if gains and (plan := self._pulse(outlook, roomier_px)):
                return plan
            if safe_s < _FIRST_SPIN_S / 4:
                raise TripFailed(NO_ROOM_TO_LEARN)
        self._spins_in_a_row, self._first_spin_s = self._spins_in_a_row + 1, spin_s
        return Plan(Drive(power, -power, _milliseconds(min(spin_s, safe_s))))

    def choose(self, outlook: Outlook) -> Plan | None:
        """None to let the move under way run out, and wait for the picture."""
        bearing, distance = outlook.course()
        if outlook.timeline.last.awaited:
            return self._cruise(outlook, bearing, distance) if abs(bearing) < _SPIN_UNDER_WAY_RAD else None
        if _is_coasting(outlook):
            return None
        if self._must_make_room:
            return self._shunt(outlook) if outlook.is_settled else None
        if outlook.is_last_leg and math.dist(outlook.position, outlook.aim) < _PARKING_PX:
            is_worth_waiting = not outlook.is_settled and not self._spins_in_a_row
            plan = None if is_worth_waiting else self._park(outlook)
        elif abs(bearing) > _SPIN_FROM_REST_RAD:
            plan = self._spin(outlook, bearing)
        else:
            plan = self._cruise(outlook, bearing, distance)
            if not plan and outlook.is_settled and abs(bearing) > _SPIN_FROM_REST_RAD / 3:
                plan = self._spin(outlook, bearing)
        return plan or (self._shunt(outlook) if outlook.is_settled else None)

    def _cruise(self, outlook: Outlook, bearing: float, distance: float) -> Plan | None:
        """Pure pursuit. Each command outlasts the arrival of the next, and is safe even if none comes."""
        link, last = outlook.timeline.link, outlook.timeline.last
        usual, slope = outlook.belief.power or 1.0, max(outlook.mean[state.POWER_SLOPE], 1.0)
        power = max(min(usual + (_CRUISE_PX_S / outlook.speed - 1) / slope, _HIGHEST_CRUISE_POWER), usual)
        speed = outlook.speed * (1 + slope * (power - usual))
        period_s = max(_PERIOD_S, 2 * link.one_way_s)
        lookahead = min(max(distance, 0.6 * speed * period_s), speed * (0.6 + 1.5 * period_s))
        left, right, speed = _powers(outlook, power, 2 * math.sin(bearing) / max(lookahead, 1.0))
        whole_s = min(
            max(period_s, link.slow_round_trip_s) + 2 * link.lateness_s + 0.1, LONGEST_DRIVE_MS / 1000
        )
        wanted_s = whole_s
        if outlook.is_last_leg:
            wanted_s = min(whole_s, distance / speed - outlook.mean[state.OVERRUN])
        # If this command is held up, it starts from wherever the one under way has got to.
        unspent_s = max(last.end - outlook.belief.time, 0.0) if last.awaited else 0.0
        if wanted_s < 2 * link.lateness_s and last.awaited:
            return None
        move = Drive(left, right, round(1000 * max(wanted_s, _SHORTEST_S)))
        safe_s = min(outlook.safe_for_s(move, unspent_s + _coasting_s(outlook)), wanted_s)
        least_s = unspent_s if last.awaited else 0.05 if outlook.is_settled else wanted_s
        if safe_s < max(min(least_s, wanted_s), _SHORTEST_S):
            return None
        self._spins_in_a_row = 0
        is_final = wanted_s < whole_s and wanted_s < period_s + 3 * link.lateness_s
        return Plan(Drive(left, right, round(1000 * safe_s)), math.inf if is_final else period_s)

    def _park(self, outlook: Outlook) -> Plan | None:
        ahead, aside = outlook.aim_from_tag()
        is_lined_up = abs(aside) < max(0.25 * outlook.tolerance, 0.08 * abs(ahead))
        if is_lined_up or self._spins_in_a_row >= 1 + (abs(aside) > 0.3 * abs(ahead) + 2):
            return self._pulse(outlook, ahead)
        from_axle = math.dist(outlook.aim, outlook.axle)
        if from_axle < abs(outlook.mean[state.TAG_RIGHT]) + 2:
            # The tag circles the axle, and cannot get to a point inside that circle.
            return self._pulse(outlook, ahead) if abs(ahead) > outlook.tolerance else self._shunt(outlook)
        bearings = sorted((outlook.course()[0], outlook.course(backward=True)[0]), key=abs)
        return self._spin(outlook, bearings[0], in_part=False) or self._spin(outlook, bearings[1])

    def _spin(self, outlook: Outlook, angle_rad: float, *, in_part: bool = True) -> Plan | None:
        """Where the tag would swing too near an edge, it turns as far as it can and then makes room."""
        power = _percent(outlook.belief.power) * (1 if outlook.is_right_turn(angle_rad > 0) else -1)
        rate = max(abs(outlook.spin_rate(angle_rad > 0)), 0.1)
        move = Drive(power, -power, _milliseconds(outlook.belief.pulse_s(abs(angle_rad) / rate)))
        safe_s = outlook.safe_for_s(move, sigmas=2.5 if outlook.is_settled else None)
        if safe_s < math.inf:
            if not (in_part and outlook.is_settled) or safe_s * rate < _LEAST_PART_SPIN_RAD:
                return None
            move, self._must_make_room = Drive(power, -power, _milliseconds(safe_s)), True
        self._spins_in_a_row += 1
        return Plan(move, doing=TURNING)

    def _pulse(self, outlook: Outlook, distance_px: float, least_share: float = 1.0) -> Plan | None:
        """Straight ahead, or back, as far as is safe."""
        left, right, speed = _powers(outlook, outlook.belief.power or 1.0, 0.0)
        if distance_px < 0:
            left, right = -left, -right
        wanted_s = _milliseconds(outlook.belief.pulse_s(abs(distance_px) / speed)) / 1000
        safe_s = outlook.safe_for_s(Drive(left, right, _milliseconds(wanted_s)), _coasting_s(outlook))
        if safe_s < min(max(0 if outlook.is_settled else least_share * wanted_s, 3 / speed), wanted_s):
            return None
        self._spins_in_a_row = 0
        return Plan(Drive(left, right, _milliseconds(min(wanted_s, safe_s))), doing="Parking")

    def _shunt(self, outlook: Outlook) -> Plan:
        """Make room, by a short move in whichever direction has more of it."""
        self._must_make_room, room = False, outlook.room_px
        # Along an edge neither way has more, so it first turns a little.
        is_along_edge = abs(room(_SHUNT_PX) - room(-_SHUNT_PX)) < 0.2 * _SHUNT_PX and room(0) < 2 * _SHUNT_PX
        for distance_px in sorted((_SHUNT_PX, -_SHUNT_PX), key=room, reverse=True):
            if (self._spins_in_a_row or not is_along_edge) and (plan := self._pulse(outlook, distance_px)):
                return plan._replace(doing="Making room")
        if plan := self._spin(outlook, math.pi / 6) or self._spin(outlook, -math.pi / 6):
            self._must_make_room = True
            return plan
        raise TripFailed("The vehicle has no room to move. Put it further from the edges and zones.")


def _powers(outlook: Outlook, power: float, curvature: float) -> tuple[int, int, float]:
    """Left, right and the speed, for an arc. Only the outer wheel changes, so neither meets its dead band."""
    slope, spin, pull = max(outlook.mean[state.POWER_SLOPE], 1.0), *outlook.mean[state.SPIN : state.PULL + 1]
    gain = 1 + slope * (power - (outlook.belief.power or 1.0))
    # This much more turn rate is needed for each unit of gain, and a gap adds half of itself to the gain.
    lack = curvature * outlook.speed - pull
    share = min(abs(lack / spin), 0.6) if spin else 0.0
    gap = min(2 * gain * share / (1 - share) / slope, _WIDEST_POWER_GAP, 1 - power)
    outer, inner = _percent(power + gap), _percent(power)
    speed = outlook.speed * (gain + slope * gap / 2)
    return (outer, inner, speed) if lack * spin > 0 else (inner, outer, speed)


def _is_coasting(outlook: Outlook) -> bool:
    return outlook.belief.time < outlook.timeline.still_since + _PAUSE_S


def _coasting_s(outlook: Outlook) -> float:
    return max(outlook.mean[state.OVERRUN] + 2 * outlook.belief.deviation(state.OVERRUN), 0.0)


def _percent(power: float | None) -> int:
    return round(100 * (power or 1.0))


def _milliseconds(duration_s: float) -> int:
    return min(round(1000 * max(duration_s, _SHORTEST_S)), LONGEST_DRIVE_MS)
