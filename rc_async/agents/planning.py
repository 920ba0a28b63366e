"""The vehicle at the moment when a command sent now would take effect, and where each move would leave it."""

import cmath
import copy
import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from hal.contracts.vehicle import Move
from rc_async.agents.contract import DRIVING
from rc_async.estimation.commands import CommandHistory
from rc_async.estimation.track import Track
from rc_async.geometry.arena import Arena, Floats
from rc_async.geometry.plane import wrap
from rc_async.motion.model import HEADING, POSE
from rc_async.motion.sampling import Noise, mean, variance
from rc_async.references.contract import Reference

_LONGEST_PREVIEW_STEP_S = 0.34
_MOST_HEADING_SIGMA, _IDENTIFYING_HEADING_SIGMA = 0.42, 0.27
"""Beyond this the ensemble's update fails. It does so sooner while the tag's offset is unknown too."""
_SHOWING_TAGS, _SHOWING_SIGMAS = 0.5, 10.0


class Plan(NamedTuple):
    move: Move
    duration_s: float = math.inf
    """By default, a step ends by itself and a drive goes on until it is replaced."""
    doing: str = DRIVING
    is_whole: bool = False
    """This drive is to run for all of its duration, and not be thought over before then."""
    aim: complex | None = None
    """This step is to be cut where it passes this point, by the newest sightings."""


class Preview(NamedTuple):
    """Where each member would come to rest, if a move were cut after each of these times."""

    times_s: Floats
    stops: Floats
    """By coordinate, time and member."""


class PlanningState:
    def __init__(
        self,
        now: float,
        tracks: Sequence[Track],
        commands: CommandHistory,
        arena: Arena,
        is_rival: bool = False,
    ) -> None:
        """It is of the first track. The others are its rivals, while the vehicle is being identified."""
        track = tracks[0]
        self.rivals: list[PlanningState] = [
            PlanningState(now, [rival], commands, arena, is_rival=True) for rival in tracks[1:]
        ]
        self.is_identifying = is_rival or bool(self.rivals)
        self.most_heading_sigma = _IDENTIFYING_HEADING_SIGMA if self.is_identifying else _MOST_HEADING_SIGMA
        self.is_by_hand = False
        """A person needs no precision at an edge, so they get wider margins, and never the leeway."""
        self.now, self.time = now, commands.start_of_next(now)
        self.track, self.link, self.arena = track, commands.link, arena
        self.model = track.ensemble.model
        self.members = track.ensemble.forecast(self.time)
        self.mean: Floats = mean(self.members)
        self.coefficients: Floats = mean(track.ensemble.coefficients)
        x, y, self.heading = self.mean[POSE].tolist()
        self.place, self.tag_offset = complex(x, y), complex(*self.coefficients[:2].tolist())
        self.speed, self.turn_rate = map(float, self.model.velocity(self.mean, self.coefficients))
        self.unseen_s = self.time - track.ensemble.seen_until
        self._previews: dict[tuple[Move, float], Preview] = {}

    def moved_to(self, place: complex, heading: float) -> "PlanningState":
        """As another estimator has it."""
        moved, turned = copy.copy(self), wrap(heading - self.heading)
        moved.members, moved.place, moved.heading = self.members.copy(), place, self.heading + turned
        moved.members[POSE] += np.array([[(place - self.place).real], [(place - self.place).imag], [turned]])
        moved.mean, moved._previews = mean(moved.members), {}
        vars(moved).pop("stop", None)
        return moved

    @cached_property
    def sigmas(self) -> tuple[float, float]:
        """Of the position in its worst direction at most, and of the heading."""
        x, y, heading = variance(self.members[POSE]).tolist()
        return math.sqrt(x + y), math.sqrt(heading)

    @property
    def offset_sigma(self) -> float:
        return math.sqrt(variance(self.track.ensemble.coefficients[:2]).sum())

    @property
    def is_still(self) -> bool:
        return abs(self.speed) / self.model.tag_side + abs(self.turn_rate) < 0.2

    @property
    def must_see_heading(self) -> bool:
        """It is too vague for another turn."""
        return self.sigmas[1] > 0.8 * self.most_heading_sigma

    @property
    def showing_length(self) -> float:
        """How much further the vehicle must drive for the sightings to show its heading."""
        ensemble = self.track.ensemble
        length = max(_SHOWING_TAGS * self.model.tag_side, _SHOWING_SIGMAS * self.track.noise.sigma)
        if self.track.is_settled:
            return length
        if self.track.newest.heading_rad is not None:
            return 0.0
        x, y, heading = mean(ensemble.state_at(ensemble.seen_until)[POSE]).tolist()
        missing = length - abs(self._axle_of(*self.stop) - self._axle_of(complex(x, y), heading))
        return missing if missing > length / 2 else 0.0

    @cached_property
    def stop(self) -> tuple[complex, float]:
        """The tag's place and the heading at which it comes to rest, if the power ends now."""
        x, y, heading = self.model.stopped(self.mean, self.coefficients).tolist()
        return complex(x, y), heading

    @property
    def axle(self) -> complex:
        return self._axle_of(self.place, self.heading)

    def _axle_of(self, place: complex, heading: float) -> complex:
        return place - self.tag_offset * cmath.rect(1, heading)

    def course(
        self, aim: complex, offset: complex | None = None, *, backward: bool = False
    ) -> tuple[float, float]:
        """How far to turn on the spot, and then to drive straight, for the tag to lie on the aim.

        With an `offset` from the axle, it is that point of the body and not the tag.
        """
        offset, (length, bearing) = (
            self.tag_offset if offset is None else offset,
            cmath.polar(aim - self.axle),
        )
        aside = math.asin(min(max(offset.imag / max(length, 1e-6), -1), 1))
        if backward:
            aside = math.pi - aside
        return wrap(bearing - aside - self.heading), length * math.cos(aside) - offset.real

    def faces(self, heading_rad: float, tolerance_rad: float, doubt: float = 0.5) -> bool:
        """`doubt` is the largest sigma that will do, as a share of the tolerance."""
        error, sigma = abs(wrap(heading_rad - self.heading)), self.sigmas[1]
        return error <= max(tolerance_rad - 2 * sigma, tolerance_rad / 3) and sigma <= doubt * tolerance_rad

    def time_to_reach_s(self, aim: complex) -> float:
        """For how much longer to drive on as now, so as to stop level with the aim."""
        ahead = ((aim - self.stop[0]) * cmath.rect(1, -self.heading)).real
        return ahead / max(self.speed, float(self.coefficients[2]) / 3)

    def seen_from_tag(self, aim: complex, turned_rad: float = 0.0) -> complex:
        """How far ahead of the tag and to its right the aim lies, after such a turn on the spot."""
        return (aim - self.axle) * cmath.rect(1, -self.heading - turned_rad) - self.tag_offset

    def room(self, ahead: float, turned_rad: float = 0.0) -> float:
        """The tag's clearance after such a turn on the spot and such a drive."""
        place = self.axle + (self.tag_offset + ahead) * cmath.rect(1, self.heading + turned_rad)
        return self.arena.clearance_at((place.real, place.imag))

    def preview(
        self, move: Move, horizon_s: float, *, steps: int = 1, elapsed_s: float | None = None
    ) -> Preview:
        """Each phase is taken in so many steps at least. `elapsed_s` is for a move that is under way."""
        if cached := self._previews.get((move, horizon_s)):
            return cached
        ensemble, times, states = self.track.ensemble, [0.0], [self.members]
        noise = Noise(ensemble.noise.index + 500)
        for phase in self.model.phases(move):
            begin, end = times[-1], min(phase.until_s - (elapsed_s or 0.0), horizon_s)
            if end <= begin:
                continue
            count, inputs = max(math.ceil((end - begin) / _LONGEST_PREVIEW_STEP_S), steps), np.ones((3, 1))
            inputs[:2, 0] = phase[:2]
            for since, until in pairwise(begin + (end - begin) * index / count for index in range(count + 1)):
                is_new = elapsed_s is None and len(states) == 1
                arguments = ensemble.coefficients, inputs, until - since, noise, ensemble.noise_scale
                states.append(self.model.propagate(states[-1], *arguments, is_new_move=is_new))
                times.append(until)
        stops = self.model.stopped(np.array(states).swapaxes(0, 1), ensemble.coefficients)
        preview = self._previews[move, horizon_s] = Preview(np.array(times), stops)
        return preview

    def progress(self, preview: Preview) -> tuple[Floats, Floats]:
        """How far ahead of the tag's present place each stop lies, and how far it is turned."""
        x, y, headings = mean(preview.stops)
        ahead = (x - self.place.real) * math.cos(self.heading) + (y - self.place.imag) * math.sin(
            self.heading
        )
        return ahead, headings - self.mean[HEADING]


class Steering(Protocol):
    """A controller. Every plan that it gives passes the safety filter, which may shorten it."""

    @property
    def heading_tolerance_rad(self) -> float: ...

    def steer(self, state: PlanningState, reference: Reference) -> Plan | None:
        """None to stop and wait for the picture. Raises `TripFailed`."""

    def make_room(self, state: PlanningState, shortened: Plan | None) -> list[Plan]:
        """Small moves towards open floor, best first, for a vehicle at rest whose plan is hardly safe."""
