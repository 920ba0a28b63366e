"""The newest of each thing that a run has told."""

from dataclasses import replace

from hal.contracts.vehicle import Command, CommandReport, Stage
from rc_async.events import Arrived, Configured, Estimated, Event, Seen, Status, TrackingStarted, TripStarted


class RunState:
    """A listener."""

    def __init__(self) -> None:
        self.start: TrackingStarted | None = None
        """With the newest config."""
        self.seen: Seen | None = None
        self.estimate: Estimated | None = None
        self.trip: TripStarted | None = None
        self.arrival: Arrived | None = None
        """Of that trip."""
        self.trip_count = 0
        self.doing = ""
        self._configured: Configured | None = None
        self._sent: CommandReport | None = None

    def __call__(self, event: Event) -> None:
        match event:
            case Configured():
                self._configured = event
                self._take_up_config()
            case TrackingStarted():
                self.start = event
                self._take_up_config()
            case Seen():
                self.seen, self.estimate = event, None
            case Estimated():
                self.estimate = event
            case TripStarted():
                self.trip, self.arrival = event, None
                self.trip_count += 1
            case Arrived():
                self.arrival = event
            case Status():
                self.doing = event.doing
            case CommandReport(stage=Stage.SENT):
                self._sent = event
            case CommandReport() if self._sent and event.number == self._sent.number:
                self._sent = self._sent if event.stage is Stage.STARTED else None

    @property
    def command(self) -> Command | None:
        """The one that was sent and has not ended."""
        return self._sent.command if self._sent else None

    def _take_up_config(self) -> None:
        # Each part of a long recording repeats both, whichever of them is the older.
        if self.start and self._configured and self._configured.at > self.start.at:
            self.start = replace(self.start, config=self._configured.config)
