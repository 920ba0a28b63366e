"""Driving by hand: orders that a page repeats for as long as a key, a stick or a finger is held."""

import asyncio
import contextlib
import math
from collections.abc import Callable
from functools import partial

from hal.errors import InputError
from rc_async.geometry.plane import Point
from rc_async.live.orders import Order
from rc_async.live.refusals import Reason, Refused
from rc_async.loop.controller import Controller
from rc_async.loop.orders import VELOCITY_LAPSE_S
from rc_async.loop.pilot import Pilot
from rc_async.loop.unseen import UNSEEN_MOVE_S

_OLDEST_STATE_S = 0.5
_PAGE_REPEATS_S = 0.1
_UNMEASURED_SPEED_PX_S = 60.0
_MOST_TURN_DEG_S = 120.0
"""A small vehicle can spin several times as fast, which no hand can aim."""


class HandControl:
    """One viewer drives at a time."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._clock = asyncio.get_running_loop().time
        self._driver: object = None
        self._held_until = self._renew_move_at = -math.inf
        self._stop: Callable[[], None] | None = None
        self._unseen_move = 0, 0

    def check(self, order: Order, sender: object) -> None:
        """An order names the state that its sender saw, so its age needs no clock but ours."""
        now = self._clock()
        if order.state_at is None or not 0 <= now - order.state_at <= _OLDEST_STATE_S:
            raise Refused(Reason.HELD_UP)
        if self._controller.is_stopped:
            raise Refused(Reason.STOPPED)
        if sender is not self._driver and now < self._held_until:
            raise Refused(Reason.OTHER_DRIVER)

    def pursue(self, target: Point, sender: object) -> None:
        self._controller.pursue(*target)
        self._hold(sender, None)

    def drive(self, order: Order, sender: object, pilot: Pilot) -> None:
        speed, turn = pilot.top_velocity() or (_UNMEASURED_SPEED_PX_S, _MOST_TURN_DEG_S)
        self._controller.drive(order.forward * speed, order.turn * min(turn, _MOST_TURN_DEG_S))
        self._hold(sender, partial(self._controller.drive, 0, 0))

    def drive_unseen(self, order: Order, sender: object) -> None:
        """In the nearest of eight directions."""
        now, most = self._clock(), max(abs(order.forward), abs(order.turn))
        forward, turn = (int(math.copysign(abs(way) > most / 2, way)) for way in (order.forward, order.turn))
        # A step vehicle starts each move with its turn, so one for every order would make it spin fast.
        if (forward, turn) != self._unseen_move or now >= self._renew_move_at:
            self._controller.drive_unseen(forward, turn)
            self._unseen_move, self._renew_move_at = (forward, turn), now + UNSEEN_MOVE_S - _PAGE_REPEATS_S
        self._controller.abandon_trips("The vehicle was driven by hand on the live page.")
        self._hold(sender, partial(self._controller.drive_unseen, 0, 0))

    def let_go(self, sender: object) -> None:
        """One that comes late must not end what someone else has started since."""
        if sender is self._driver and self._clock() < self._held_until:
            self.forget_driver()
            if self._stop:
                with contextlib.suppress(InputError):  # It has just come into view. The move ends by itself.
                    self._stop()

    def forget_driver(self) -> None:
        self._held_until = self._renew_move_at = -math.inf

    def _hold(self, sender: object, stop: Callable[[], None] | None) -> None:
        self._driver, self._held_until, self._stop = sender, self._clock() + VELOCITY_LAPSE_S, stop
