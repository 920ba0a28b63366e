"""Something else that is taken for the vehicle, such as a second tag, and would capture an unsure filter."""

from collections import deque

from rc_async.estimation.contract import Fix

_APART_PX = 15.0
_MOST_IN_A_ROW = 12


class Decoy:
    """A place that keeps showing between fixes of the vehicle."""

    def __init__(self) -> None:
        self._place: Fix | None = None
        self._in_a_row = 0
        self._fused: Fix | None = None
        self._rejected: deque[Fix] = deque(maxlen=4)

    def explains(self, fix: Fix, noise_px: float) -> bool:
        is_there = bool(self._place and _is_same_place(fix, self._place, noise_px))
        self._in_a_row = self._in_a_row + 1 if is_there else 0
        if self._in_a_row > _MOST_IN_A_ROW:
            self._place = None  # With nothing else in sight, it may be the vehicle after all.
        return is_there

    def note_fused(self, fix: Fix) -> None:
        self._fused = fix

    def note_rejected(self, fix: Fix, noise_px: float) -> None:
        fused = self._fused
        if fused and fix.distance_to(fused) > _APART_PX:
            if any(old.at < fused.at and _is_same_place(fix, old, noise_px) for old in self._rejected):
                self._place = fix
            self._rejected.append(fix)


def _is_same_place(first: Fix, second: Fix, noise_px: float) -> bool:
    return first.distance_to(second) < 6 * noise_px + 1
