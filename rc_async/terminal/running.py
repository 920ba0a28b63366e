"""Running the loop as a program: its clock, its signals and its log."""

import logging
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

import structlog

from hal.contracts.vehicle import LinkReport
from rc_async.config.run import Config
from rc_async.events import Arrived, Event, Status, TrackingStarted, TripStarted
from rc_async.process.signals import run_until_signal
from rc_async.terminal.tolerance import ToleranceCheck
from sims.virtual_time import VirtualTimeLoop

_Result = TypeVar("_Result")
_REPEAT_AFTER_S = 5.0


def run_program(config: Config, main: Coroutine[Any, Any, _Result]) -> _Result:
    # Unlike print, a handler does not raise when the log's disk is full or its pipe has closed.
    output = logging.Logger("rc-async")
    output.addHandler(logging.StreamHandler(sys.stderr))
    structlog.configure(
        processors=[
            structlog.processors.TimeStamper("%H:%M:%S", utc=False),
            structlog.dev.ConsoleRenderer(colors=sys.stderr.isatty(), sort_keys=False),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=lambda *_: output,
    )
    return run_until_signal(main, VirtualTimeLoop if config.fast else None)


class ProgressLog:
    """A listener that logs what a person would want to know."""

    def __init__(self, tolerance: ToleranceCheck | None = None) -> None:
        self._tolerance = tolerance or ToleranceCheck()
        self._log = structlog.get_logger()
        self._said_at: dict[str, float] = {}

    def __call__(self, event: Event) -> None:
        match event:
            case TrackingStarted(_, config, _, abilities) if config.speed_px_s:
                if not (abilities.timed and config.is_predictive):
                    self._log.warning(
                        "The speed limit has no effect, since this vehicle or agent drives in steps"
                    )
            case TripStarted(target=(x, y), path=path):
                if path:
                    self._log.info("Following the path", points=len(path))
                else:
                    self._log.info("Heading for the target", x=round(x), y=round(y))
                self._said_at.clear()
            case Arrived(_, _, (x, y)):
                shortfall = self._tolerance.shortfall(event)
                log = self._log.warning if shortfall else self._log.info
                log(f"Arrived ({shortfall})" if shortfall else "Arrived", x=round(x, 1), y=round(y, 1))
            case LinkReport(_, False, cause):
                self._log.warning("The link to the vehicle is down", cause=cause)
            case Status(at, doing) if doing != "Arrived":
                if at - self._said_at.get(doing, -_REPEAT_AFTER_S) >= _REPEAT_AFTER_S:
                    self._log.info(doing)
                    self._said_at[doing] = at
