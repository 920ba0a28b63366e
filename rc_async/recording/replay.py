"""Running recorded events through an estimator again, and pairing each estimate with what was seen later."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from hal.contracts.vehicle import CommandReport, LinkReport
from rc_async.config.choices import AgentName
from rc_async.events import Estimated, Event, Seen, TrackingStarted
from rc_async.geometry.plane import Point
from rc_async.loop.tracker import Tracker

_LONGEST_GAP_S = 0.35
_MOST_UNSCORED = 5000


@dataclass(slots=True)
class Moment:
    """The arrival of one sighting."""

    at: float
    agent: str
    seen: Point
    is_moving: bool
    estimate: Estimated | None
    recorded: Estimated | None = None
    later: Point | None = None
    """Where the vehicle was at this moment, as the sightings that came one delay later show."""

    @property
    def error_px(self) -> float | None:
        return (
            math.dist(self.later, (self.estimate.x, self.estimate.y))
            if self.later and self.estimate
            else None
        )

    @property
    def sighting_error_px(self) -> float | None:
        return self.later and math.dist(self.later, self.seen)


def replay_events(
    events: Iterable[Event], agent: AgentName | None = None, delay_s: float | None = None
) -> Iterator[Moment]:
    """By default with the recorded estimator, but never a user's own.

    `delay_s` is for scoring, in place of the recorded delay.
    """
    return _with_hindsight(_estimated_again(events, agent), delay_s)


def _estimated_again(events: Iterable[Event], agent: AgentName | None) -> Iterator[Moment]:
    tracker = start = moment = None
    for event in events:
        if isinstance(event, Seen) and tracker and start:
            if moment:
                yield moment
            at, sighting = event.at, event.sighting
            tracker.observe(event)
            is_moving = tracker.commands.still_since > at
            name = "predictive" if start.config.own_agent else start.config.agent
            moment = Moment(at, name, (sighting.x, sighting.y), is_moving, tracker.estimate(at))
        elif isinstance(event, Estimated) and moment:
            moment.recorded = event
        elif isinstance(event, CommandReport | LinkReport) and tracker:
            tracker.note(event)
        # Each part of a long recording repeats the start.
        elif isinstance(event, TrackingStarted) and not (start and start.at == event.at):
            start = (
                replace(event, config=event.config.model_copy(update={"agent": agent})) if agent else event
            )
            tracker = Tracker(start)
    if moment:
        yield moment


def _with_hindsight(moments: Iterable[Moment], given_delay_s: float | None) -> Iterator[Moment]:
    unscored: deque[Moment] = deque()
    previous = None
    for moment in moments:
        unscored.append(moment)
        delay_s = given_delay_s
        if delay_s is None and moment.recorded:
            delay_s = moment.recorded.delay_s
        while len(unscored) > _MOST_UNSCORED:
            yield unscored.popleft()
        while delay_s is not None and unscored and unscored[0].at + delay_s <= moment.at:
            oldest = unscored.popleft()
            oldest.later = _seen_between(previous, moment, oldest.at + delay_s) if previous else None
            yield oldest
        previous = moment
    yield from unscored


def _seen_between(before: Moment, after: Moment, at: float) -> Point | None:
    gap_s = after.at - before.at
    if not 0 < gap_s <= _LONGEST_GAP_S:
        return None
    # The delay's estimate drifts, so the time may fall just before the pair.
    share = (at - before.at) / gap_s
    (x, y), (next_x, next_y) = before.seen, after.seen
    return (x + share * (next_x - x), y + share * (next_y - y)) if share > -0.5 else None
