"""When a simulated camera's frames arrive, and how old a scene each shows."""

import math
import random
from dataclasses import dataclass
from typing import Literal, NamedTuple

Pattern = Literal["steady", "bursts", "steps", "wander", "stalls"]

_BURST_EVERY_S = 0.33
_STEP_EVERY_S, _STEP_S = 5.0, 0.4
_WANDER_PERIOD_S, _WANDER_S = 20.0, 0.3
_STALL_EVERY_S, _STALL_S = 5.0, 0.6
_BACKLOG_PACE = 0.03
"""Frames that were held up come out in this share of the time that they took to film."""


@dataclass(frozen=True)
class Timing:
    pattern: Pattern = "steady"
    drops_frames: bool = False
    """Frames keep arriving at the steady rate, and only the scene's age changes. A stall loses its frames.

    Otherwise they queue: all arrive in order, in bunches and gaps. Bursts always queue.
    """
    stamped: bool = False
    """Each frame carries its capture time, on a clock with another origin."""


STEADY = Timing()


class Delivery(NamedTuple):
    arrives_at: float
    scene_at: float
    is_lost: bool = False


class FrameSchedule:
    """A `Timing`, begun at a random point of its cycle."""

    def __init__(self, timing: Timing, seed: int) -> None:
        rng = random.Random(f"timing {seed}")
        self._timing = timing
        self._phase_s = rng.uniform(0, _WANDER_PERIOD_S)
        self._origin_s = rng.uniform(1e3, 1e5)
        queues = timing.pattern == "bursts" or (timing.pattern != "steady" and not timing.drops_frames)
        self.longest_hold_s = _STALL_S + _STEP_S if queues else 0.0
        """No frame arrives more than this after it is due."""

    def stamp(self, scene_at: float) -> float | None:
        return scene_at + self._origin_s if self._timing.stamped else None

    def deliver(self, due: float, jitter_s: float, delay_s: float) -> Delivery:
        """The fate of the frame that a steady camera, with the same mean delay, would deliver when `due`.

        A pattern is made smaller only where it would need a negative delay.
        """
        arrives_at, scene_at = due + jitter_s, due - delay_s
        pattern, drops = self._timing.pattern, self._timing.drops_frames
        if pattern == "bursts" and (period_s := min(_BURST_EVERY_S, 2 * delay_s)):
            arrives_at = self._held(arrives_at - period_s / 2, period_s, period_s)
        elif pattern == "stalls" and drops:
            return Delivery(arrives_at, scene_at, (due + self._phase_s) % _STALL_EVERY_S < _STALL_S)
        elif pattern == "stalls":
            mean_hold_s = _STALL_S**2 / 2 / _STALL_EVERY_S
            arrives_at = self._held(arrives_at - min(mean_hold_s, delay_s), _STALL_EVERY_S, _STALL_S)
        elif pattern == "wander":
            angle = math.tau * (due + self._phase_s) / _WANDER_PERIOD_S
            extra_s = min(_WANDER_S, delay_s) * math.sin(angle)
            return Delivery(
                *((arrives_at, scene_at - extra_s) if drops else (arrives_at + extra_s, scene_at))
            )
        elif pattern == "steps":
            half_s = min(_STEP_S / 2, delay_s)
            is_late = (arrives_at + self._phase_s) % (2 * _STEP_EVERY_S) >= _STEP_EVERY_S
            if drops:
                scene_at -= half_s if is_late else -half_s
            elif is_late:
                arrives_at += half_s
            else:
                # The first prompt frames wait behind the last late ones.
                arrives_at = self._held(arrives_at, 2 * _STEP_EVERY_S, 2 * half_s) - half_s
        return Delivery(arrives_at, scene_at)

    def _held(self, ready_at: float, every_s: float, for_s: float) -> float:
        """When a frame passes a gate that is shut for the first `for_s` of each cycle."""
        shut_s = (ready_at + self._phase_s) % every_s
        return max(ready_at, ready_at - shut_s + for_s + _BACKLOG_PACE * shut_s)
