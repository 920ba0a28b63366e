"""The loop: capture, the delay line, the estimator and control, as four tasks."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Self, TypeVar

from hal.concurrency.alarm import Alarm
from hal.contracts.vehicle import Command, CommandReport, Halt, LinkReport, Report, Stage, Vehicle
from hal.contracts.vision import Sighting, SightingSource
from hal.errors import DeviceError, InputError
from rc_async.agents.contract import LOOKING, Decision
from rc_async.config.run import Config
from rc_async.errors import TripCalledOff, TripFailed
from rc_async.estimation.capture_times import CaptureClock
from rc_async.estimation.contract import BLIND_AFTER_S
from rc_async.events import (
    Arrived,
    Configured,
    Estimated,
    EventStream,
    Fault,
    Seen,
    Status,
    TrackingStarted,
    TripStarted,
)
from rc_async.geometry.plane import Point
from rc_async.loop.delay_line import DelayLine
from rc_async.loop.intake import Intake
from rc_async.loop.orders import (
    VELOCITY_LAPSE_S,
    DriveAt,
    FollowPath,
    GoTo,
    Order,
    Pursue,
    checked_points,
    checked_speed,
    require_finite,
)
from rc_async.loop.pilot import Pilot
from rc_async.loop.trips import Trip, Trips
from rc_async.loop.unseen import UNSEEN_MOVE_S, unseen_move
from rc_async.plugins.contract import Pose
from rc_async.plugins.loading import check_plugins
from rc_async.policy.contract import Policy

_GIVE_UP_AFTER_S = 30.0
_HEARTBEAT_S = 1.0

_Order = TypeVar("_Order", Pursue, DriveAt)


class Controller:
    """Drives an open vehicle by an open source of sightings, while `running` is entered."""

    def __init__(
        self,
        config: Config,
        sightings: SightingSource,
        vehicle: Vehicle,
        policy: Policy,
        events: EventStream | None = None,
        truth: Callable[[float], Pose] | None = None,
    ) -> None:
        check_plugins(config)
        self._truth, self._earlier_interventions = truth, 0
        self.config = config
        self.stream = events or EventStream()
        self.pilot: Pilot | None = None
        """Made at the first sighting, which gives the size of the picture."""
        self.doing = ""
        self.is_stopped = False
        self.turns = 0
        """Counts the control task's turns, of which there is at least one a second."""
        self._source, self._vehicle, self._policy = sightings, vehicle, policy
        self._loop = asyncio.get_running_loop()
        self._alarm = Alarm()
        self._delay_line = DelayLine(config.add_delay_ms / 1000)
        self._intake = Intake(sightings, self._loop.time())
        self._trips = Trips(self._alarm.ring)
        self._trip: Trip | None = None
        self._unsent: asyncio.Future[Stage] | None = None
        self._link_loss: LinkReport | None = None
        self._must_restart = False
        self._restart_at = self._patient_since = -math.inf
        self._unseen_until: float | None = None
        vehicle.listen(self._note_report)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        """A failure of the run interrupts the body, and is raised here."""
        self._intake.seen_at = self._loop.time() + self.config.add_delay_ms / 1000
        try:
            async with asyncio.TaskGroup() as group:
                jobs = (self._capture(), self._delay_line.run(), self._estimate(), self._control())
                tasks = [group.create_task(job) for job in jobs]
                yield self
                for task in tasks:
                    task.cancel()
        except BaseExceptionGroup as failures:
            failure = failures.exceptions[0]
            raise failure from failure.__cause__
        finally:
            self._trips.cancel()

    @property
    def trips(self) -> list[Trip]:
        """The unfinished orders, each with its outcome, in the order in which they are driven."""
        return self._trips.unfinished()

    @property
    def targets(self) -> list[Point]:
        return [trip.order.target for trip in self.trips if trip.order.target]

    @property
    def pose(self) -> Estimated | None:
        """The estimate of the present, or None before the vehicle is found."""
        return self.pilot.tracker.estimate(self._loop.time()) if self.pilot else None

    @property
    def true_pose(self) -> Pose | None:
        """Where a simulated vehicle really is. None for a real one."""
        return self._truth(self._loop.time()) if self._truth else None

    @property
    def interventions(self) -> int:
        """How many commands the safety filter has shortened or refused in this run."""
        return self._earlier_interventions + (self.pilot.interventions if self.pilot else 0)

    def go_to(self, x: float, y: float, heading_deg: float | None = None) -> asyncio.Future[Arrived]:
        """Queue a trip. It may raise `TripFailed` or `InputError`; cancelling it stops the vehicle."""
        require_finite(x=x, y=y, heading_deg=heading_deg)
        return self._queue(GoTo((x, y), None if heading_deg is None else math.radians(heading_deg)))

    def follow_path(
        self, points: Iterable[Sequence[float]], speed: float | None = None
    ) -> asyncio.Future[Arrived]:
        """Queue a trip to the first point, and on through the rest at no more than `speed` px/s."""
        return self._queue(FollowPath(checked_points(points), checked_speed(speed)))

    def pursue(self, x: float, y: float) -> None:
        """Where a moving target is now. After 1 s without a call, the vehicle parks there.

        It replaces any other trips. A place outside the field raises `InputError`, and changes nothing.
        """
        require_finite(x=x, y=y)
        if self.pilot:
            self.pilot.check_target((x, y))
        order = self._continuing(Pursue((x, y)))
        order.target = x, y
        order.news.append((self._loop.time(), (x, y)))

    def drive(self, speed_px_s: float, turn_deg_s: float) -> None:
        """A velocity (clockwise is positive) through the safety filter. It ends trips, and lasts 0.5 s."""
        require_finite(speed_px_s=speed_px_s, turn_deg_s=turn_deg_s)
        order = self._continuing(DriveAt())
        order.speed_px_s, order.turn_rate = speed_px_s, math.radians(turn_deg_s)
        order.until = self._loop.time() + VELOCITY_LAPSE_S * bool(speed_px_s or turn_deg_s)
        self._alarm.ring()

    def drive_unseen(self, forward: int, turn: int) -> None:
        """One slow, short move of an unseen vehicle, with no safety filter. Each is -1, 0 or 1."""
        now = self._loop.time()
        if self.pilot and now - self._intake.seen_at < BLIND_AFTER_S:
            raise InputError("The vehicle is in view, so it is driven through the safety filter.")
        self.keep_waiting()
        move = unseen_move(forward, turn, self._vehicle.abilities)
        if not move:
            self._unseen_until = min(self._unseen_until, now) if self._unseen_until else None
        elif not self.is_stopped:
            self._send(move)
            self._unseen_until = now + UNSEEN_MOVE_S
        self._alarm.ring()

    def keep_waiting(self) -> None:
        """Start the 30 s afresh after which a run without sightings fails."""
        self._patient_since = self._loop.time()

    def _queue(self, order: Order) -> asyncio.Future[Arrived]:
        if self.pilot:
            self.pilot.check_order(order)
        return self._trips.add(order)

    def _continuing(self, order: _Order) -> _Order:
        """The order of this kind that is under way, or else this one in place of all trips."""
        if (trip := self._trips.current()) and isinstance(trip.order, type(order)):
            return trip.order
        if self.pilot:
            self.pilot.check_order(order)
        self.abandon_trips()
        # Nobody awaits it, and its failure is published as a fault.
        self._trips.add(order).add_done_callback(lambda outcome: outcome.cancelled() or outcome.exception())
        return order

    async def follow(self, targets: Iterable[Sequence[float]]) -> list[Arrived]:
        """Go to each (x, y) or (x, y, heading_deg). All are checked first, and one failure ends the route."""
        trips = []
        try:
            for target in targets:
                trips.append(self.go_to(*target))
            return [await trip for trip in trips]
        finally:
            for trip in trips:
                if not trip.cancel() and not trip.cancelled():
                    trip.exception()

    def abandon_trips(self, reason: str = "The trip was called off.") -> None:
        self._trips.fail(TripCalledOff(reason))

    def stop(self) -> None:
        """Stop at once, and hold until `release`. The trips then go on."""
        self.is_stopped = True
        self._send(Halt(lock=True))

    def release(self) -> None:
        if self.is_stopped:
            self.is_stopped = False
            self._send(Halt())

    def reconfigure(self, config: Config) -> None:
        """Take up another field, agent or calibration. The devices stay as they are."""
        if (config.agent, config.estimator) != (self.config.agent, self.config.estimator):
            check_plugins(config)
        self._must_restart |= config.model_copy(update={"field": self.config.field}) != self.config
        # The vehicle may have turned since the start.
        self.config = config.model_copy(update={"start_heading_deg": None}) if self.pilot else config
        self.stream.publish(Configured(self._loop.time(), self.config))
        if self.pilot:
            self.pilot.set_field(config.field)
            self._halt_if_moving()
            self._check_trips(self.pilot)

    def restart_tracking(self, after_s: float) -> None:
        """Halt, and find the vehicle afresh no sooner than that. The trips then go on."""
        self._must_restart, self._restart_at = True, self._loop.time() + after_s
        self._alarm.ring()

    async def _capture(self) -> None:
        while True:
            self._delay_line.put(await self._source.next_sighting())

    async def _estimate(self) -> None:
        clock = CaptureClock()
        while True:
            burst = [await self._delay_line.get()]
            while wait_s := clock.burst_wait_s(burst):
                if not (arrival := await self._delay_line.get_within(wait_s)):
                    break
                burst.append(arrival)
            now = self._loop.time()
            for dated, *timing in clock.date(burst, now):
                if sighting := self._intake.admit(dated, now, self.pilot.tracker if self.pilot else None):
                    self._observe(Seen(now, sighting, *timing))

    def _observe(self, seen: Seen) -> None:
        if not self.pilot or (self._must_restart and seen.at > max(self.pilot.all_seen_at, self._restart_at)):
            self.pilot = self._start_pilot(seen.at, seen.sighting)
        self.pilot.tracker.observe(seen)
        self._alarm.ring()
        if self.stream.is_heard:
            self.stream.publish(seen)
            if estimate := self.pilot.tracker.estimate(seen.at):
                self.stream.publish(estimate)

    def _start_pilot(self, now: float, sighting: Sighting) -> Pilot:
        vehicle, first = self._vehicle, self.pilot.first_sighting if self.pilot else sighting
        start = TrackingStarted(
            now, self.config, sighting.frame_size, vehicle.abilities, vehicle.round_trip_s, first
        )
        pilot, self._earlier_interventions = Pilot(start, self._policy), self.interventions
        self._must_restart = False
        self.stream.publish(start)
        self._check_trips(pilot)
        return pilot

    async def _control(self) -> None:
        while True:
            now = self._loop.time()
            decision = self._decide(now)
            if decision.command:
                self._send(decision.command)
            if decision.doing != self.doing:
                self.doing = decision.doing
                self.stream.publish(Status(now, decision.doing))
            self.turns += 1
            blind_at = self._intake.seen_at + BLIND_AFTER_S
            lapse_at = (
                self._trip.order.until if self._trip and isinstance(self._trip.order, DriveAt) else math.inf
            )
            wake_at = (decision.review_at, blind_at, lapse_at, now + _HEARTBEAT_S)
            await self._alarm.sleep_until(min(time for time in wake_at if time > now))

    def _decide(self, now: float) -> Decision:
        trip = self._current_trip(now)
        if self._unseen_until is not None:
            if now < self._unseen_until:
                return Decision("Driving by hand, unseen", review_at=self._unseen_until)
            self._unseen_until = None
            self._send(Halt(lock=self.is_stopped))
        if (obstacle := self._obstacle(now)) or not (trip and self.pilot):
            self._halt_if_moving()
            return Decision(obstacle or "Waiting for a target")
        if self._is_sending:
            return Decision(self.doing)
        try:
            decision, arrival = self.pilot.decide(now, trip.order)
        except TripFailed as failure:
            self._halt_if_moving()
            self._trips.fail(failure)
            self.stream.publish(Fault(now, str(failure)))
            return Decision(str(failure))
        if arrival:
            trip.outcome.set_result(arrival)
            self.stream.publish(arrival)
        return decision

    def _obstacle(self, now: float) -> str:
        """Why no move may start, if that is so. Raises `DeviceError` once it has lasted too long."""
        blind_s, loss = now - self._intake.seen_at, self._link_loss
        if loss and now - loss.at > _GIVE_UP_AFTER_S:
            raise DeviceError(f"The vehicle has been out of reach for {_GIVE_UP_AFTER_S:.0f} s. {loss.cause}")
        if min(blind_s, now - self._patient_since) > _GIVE_UP_AFTER_S:
            cause = self._intake.silence_cause(now)
            raise DeviceError(f"The vehicle has not been seen for {_GIVE_UP_AFTER_S:.0f} s. {cause}")
        if self.is_stopped:
            return "Stopped"
        if not self._vehicle.ready:
            return "Reconnecting to the vehicle"
        if blind_s >= BLIND_AFTER_S or not self.pilot:
            return LOOKING
        return "Changing the set-up" if self._must_restart else ""

    def _current_trip(self, now: float) -> Trip | None:
        if (trip := self._trips.current()) and isinstance(trip.order, DriveAt) and now >= trip.order.until:
            trip.outcome.cancel()
            trip = self._trips.current()
        if trip is not self._trip:
            self._trip = trip
            self._halt_if_moving()
            if self.pilot:
                self.pilot.end_trip()
            if trip and trip.order.target:
                path = trip.order.points if isinstance(trip.order, FollowPath) else ()
                self.stream.publish(TripStarted(now, trip.order.target, *zip(*path, strict=True)))
        return trip

    def _check_trips(self, pilot: Pilot) -> None:
        try:
            for trip in self._trips.unfinished():
                pilot.check_order(trip.order)
        except InputError as mistake:
            self._trips.fail(mistake)
            self.stream.publish(Fault(self._loop.time(), str(mistake)))

    def _halt_if_moving(self) -> None:
        is_moving = (self.pilot and self.pilot.tracker.commands.is_moving) or self._is_sending
        if is_moving and self._vehicle.abilities.can_cut:
            self._send(Halt(lock=self.is_stopped))

    @property
    def _is_sending(self) -> bool:
        """A command has been given to the vehicle's driver, but is not yet in the command history."""
        return self._unsent is not None and not self._unsent.done()

    def _send(self, command: Command) -> None:
        self._unsent = self._vehicle.send(command)

    def _note_report(self, report: Report) -> None:
        if self.pilot:
            self.pilot.tracker.note(report)
        if isinstance(report, CommandReport):
            if report.stage is Stage.SENT:
                self._unsent = None
        elif report.up:
            self._link_loss = None
        else:
            self._link_loss = LinkReport(
                self._link_loss.at if self._link_loss else report.at, False, report.cause
            )
        self.stream.publish(report)
        self._alarm.ring()
