"""Whether the link has lately been much slower than it usually is."""

import math

_HELD_UP_S = 0.13
"""No round trip shorter than this counts against a link."""
_TO_PROVE_STEADY = 24


class Steadiness:
    def __init__(self) -> None:
        self.usually_within_s = math.inf
        self._accepted_s = self._worst_set_aside_s = 0.0
        self._good_ones_owed = 0
        self.holds_commands = False
        """In this bad spell commands have been late, and not only their answers."""

    @property
    def is_steady(self) -> bool:
        return not self._good_ones_owed

    def note_round_trip(self, round_trip_s: float, *, may_set_aside: bool) -> bool:
        """Gives whether it is set aside, as part of a bad spell that moves will wait out."""
        is_held_up = round_trip_s > max(1.5 * self.usually_within_s, 1.2 * self._accepted_s, _HELD_UP_S)
        self._good_ones_owed = _TO_PROVE_STEADY if is_held_up else max(self._good_ones_owed - 1, 0)
        self.holds_commands &= not self.is_steady
        if is_set_aside := is_held_up and may_set_aside and not self._accepted_s:
            self._worst_set_aside_s = max(self._worst_set_aside_s, round_trip_s)
        return is_set_aside

    def note_wait(self, waited_s: float) -> None:
        """A command had to wait this long for the write before it to end."""
        if waited_s > max(self.usually_within_s, self._accepted_s, _HELD_UP_S / 2):
            self._good_ones_owed, self.holds_commands = _TO_PROVE_STEADY, True

    def accept(self, worst_s: float) -> None:
        """The link has become like this for good."""
        self._accepted_s, self._good_ones_owed = max(self._worst_set_aside_s, worst_s), 0
