"""What a run came to: a summary, and a picture of the path."""

import math
from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np

from hal.contracts.vision import Frame, Image
from hal.files.atomic_file import replacing
from rc_async.agents.contract import CALIBRATING
from rc_async.events import Arrived, Configured, Estimated, Event, Seen, Status, TrackingStarted, TripStarted
from rc_async.geometry.floor import Floor
from rc_async.geometry.mapping import floor_for
from rc_async.loop.field import make_arena, tag_side_on_floor
from rc_async.pictures.trail import Trail
from rc_async.recording.path_figures import path_figures, smooth_line
from rc_async.terminal.tolerance import ToleranceCheck

_TRAIL_BGR, _TARGET_BGR, _ZONE_BGR, _WHITE = (235, 130, 30), (60, 60, 230), (40, 40, 40), (255, 255, 255)
_MOST_SIGHTINGS = 100_000


class RunSummary:
    """A listener."""

    def __init__(self, tolerance: ToleranceCheck | None = None) -> None:
        self._tolerance = tolerance or ToleranceCheck()
        self._trail = Trail(most_points=20_000, spacing_px=2)
        self._trips: deque[tuple[TripStarted, str]] = deque(maxlen=100)
        """Each with its outcome."""
        self._started = self._reached = 0
        self._start: TrackingStarted | None = None
        self._image: Image | None = None
        self._estimate: Estimated | None = None
        self._along_path: deque[Seen] | None = None

    def __call__(self, event: Event) -> None:
        match event:
            case Frame(image):
                self._image = image
            case Seen(_, sighting):
                self._trail.add(sighting)
                if self._along_path is not None:
                    self._along_path.append(event)
            case Status(_, doing) if doing == CALIBRATING and self._along_path:
                self._along_path.clear()
            case Estimated():
                self._estimate = event
            case TrackingStarted():
                self._start = event
            case Configured(_, config) if self._start:
                self._start = replace(self._start, config=config)
            case TripStarted():
                self._trips.append((event, "not reached"))
                self._started += 1
                self._along_path = deque(maxlen=_MOST_SIGHTINGS) if event.path else None
            case Arrived():
                start = self._trips[-1][0]
                self._trips[-1] = start, self._outcome(start, event)
                self._reached += 1
                self._along_path = None

    @property
    def has_moved(self) -> bool:
        return len(self._trail.points) > 2

    @property
    def has_arrived(self) -> bool:
        return self._reached > 0

    def text(self) -> str:
        lines = [f"{_name(start)}: {end}" for start, end in self._trips]
        if self._started > len(self._trips):
            lines.append(
                f"Those are the last {len(self._trips)} of {self._started:,} trips. "
                f"In all, {self._reached:,} reached their targets."
            )
        if self._estimate and self._estimate.delay_s is not None:
            lines.append(f"The picture was {1000 * self._estimate.delay_s:.0f} ms late.")
        return "\n".join(lines)

    def _outcome(self, start: TripStarted, arrival: Arrived) -> str:
        distance, shortfall = math.dist(arrival.position, start.target), self._tolerance.shortfall(arrival)
        outcome = f"reached in {arrival.at - start.at:.1f} s, and stopped {distance:.1f} px from it"
        if self._has_headings and self._estimate and self._estimate.heading_rad is not None:
            outcome += f", facing {round(math.degrees(self._estimate.heading_rad)) % 360}°"
        if shortfall:
            outcome += f" ({shortfall})"
        if self._along_path and (
            figures := path_figures(
                smooth_line(start.path, self._tag_px), list(self._along_path), self._tag_px
            )
        ):
            outcome += (
                "\n  By the sightings, which include the camera's noise: {:.1f} px RMS from the path "
                "and {:.1f} px at most, at a mean speed of {:.0f} px/s"
            ).format(*figures)
        return outcome

    @property
    def _has_headings(self) -> bool:
        config = self._start and self._start.config
        return bool(config and 3 in map(len, config.targets or config.targets_m))

    @property
    def _tag_px(self) -> float:
        assert self._start
        tag = self._start.first_sighting
        return tag_side_on_floor(Floor(), self._start.frame_size, tag.size_px if tag else None, None)

    def save_picture(self, path: Path) -> None:
        """The path that the camera saw, over its last frame."""
        import cv2

        assert self._start
        size = self._start.frame_size
        blank = np.full((size[1], size[0], 3), 235, np.uint8)
        image = blank if self._image is None else cv2.resize(self._image, size)
        floor = floor_for(self._start.config, size)
        for zone in make_arena(self._start.config.field, floor, size, None).zones:
            cv2.fillPoly(image, [np.array(floor.outline_on_ground(zone), np.int32)], _ZONE_BGR)
        trail = np.array(self._trail.points)
        paths = [
            (smooth_line(start.path, self._tag_px), _TARGET_BGR, 1) for start, _ in self._trips if start.path
        ]
        for line, colour, width in (trail, _WHITE, 5), (trail, _TRAIL_BGR, 2), *paths:
            cv2.polylines(image, [np.rint(line * 16).astype(np.int32)], False, colour, width, cv2.LINE_AA, 4)
        for number, (start, _) in enumerate(self._trips, self._started - len(self._trips) + 1):
            x, y = map(round, start.target)
            cv2.circle(image, (x, y), 20, _TARGET_BGR, 2, cv2.LINE_AA)
            cv2.putText(
                image,
                str(number),
                (x + 20, y - 18),
                cv2.FONT_HERSHEY_SIMPLEX,
                0.6,
                _TARGET_BGR,
                2,
                cv2.LINE_AA,
            )
        with replacing(path) as staged:
            staged.write_bytes(cv2.imencode(".png", image)[1].tobytes())


def _name(trip: TripStarted) -> str:
    x, y = trip.target
    return (
        f"Path of {len(trip.path):,} points to ({x:.0f}, {y:.0f})" if trip.path else f"Target ({x:g}, {y:g})"
    )
