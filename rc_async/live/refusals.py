"""Every reason for which an order is refused, in the words that the user reads."""

from enum import StrEnum

from pydantic import ValidationError

from hal.errors import InputError

MOST_ZONES, MOST_TARGETS = 50, 100
SHORTEST_SIDE_M, LONGEST_SIDE_M = 0.05, 1000
LONGEST_DELAY_MS = 3000
MOST_LINE_POINTS = 2000


class Reason(StrEnum):
    NOT_UNDERSTOOD = "rc-async did not understand that. Reload the page, and try again."
    FAILED = "That did not work because of an error in rc-async. The terminal shows the details."
    ENDED = "The run has ended."
    STOPPED_AGAIN = "Someone has pressed Stop again. Press Release once more if it is safe."
    NOT_SIMULATED = "That works only in the simulator."
    NOT_SEEN = "The vehicle has not been seen yet. Put it in view first."
    BAD_PLACE = "Type two numbers for the place, such as 0.5 and 0.3, or 320 and 240."
    NO_METRES = "Places in metres need the floor. Set it with the Floor tool, and wait for the grid."
    OUTSIDE_FIELD = "That place is outside the field. Choose one in the bright area."
    IN_ZONE = "That place is in a keep-out zone or its margin. Choose one outside the dashed red line."
    VEHICLE_IN_ZONE = "The vehicle is in a keep-out zone. Remove the zone, or move the vehicle out."
    TOO_MANY_TARGETS = f"A route from this page can have {MOST_TARGETS} targets at most."
    SHORT_LINE = "That line is too short. Press where the path starts, and drag along it."
    LONG_LINE = "That line is too long. Draw a shorter one."
    LINE_OUTSIDE_FIELD = "That line leaves the field. Draw it in the bright area."
    LINE_IN_ZONE = "That line enters a keep-out zone or its margin. Keep outside the dashed red line."
    STOPPED = "The vehicle is stopped. Press Release to drive."
    HELD_UP = "The connection is too slow to drive by hand. Orders that arrive late are ignored."
    OTHER_DRIVER = "Someone else is driving by hand. Wait until they let go."
    NOT_IN_VIEW = "The vehicle is not in view. To drive it unseen, choose Learn."
    NO_PICTURE = "There is no camera picture to record."
    RECORDING = "A clip is being recorded already."
    NOT_RECORDING = "No clip is being recorded."
    THIN_ZONE = "That zone is too thin. Drag from one corner to the opposite corner."
    TOO_MANY_ZONES = f"There can be {MOST_ZONES} zones at most. Remove one first."
    NO_SUCH_ZONE = "That zone has been removed already."
    BAD_SIDE = f"Type each side in metres, from {SHORTEST_SIDE_M} to {LONGEST_SIDE_M}, such as 1.2."
    BAD_CORNERS = "Those points cannot be the corners of a rectangle. Move or undo the wrong one."
    NO_FLOOR_TO_UNDO = "There is no change of the floor to undo."
    BAD_DELAY = f"The delay must be from 0 to {LONGEST_DELAY_MS} ms."


class Refused(InputError):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason.value)


_BY_FIELD = {
    "point": Reason.BAD_PLACE,
    "point_m": Reason.BAD_PLACE,
    "line": Reason.LONG_LINE,
    "polygon": Reason.THIN_ZONE,
    "corners": Reason.BAD_CORNERS,
    "sides_m": Reason.BAD_SIDE,
    "delay_ms": Reason.BAD_DELAY,
}


def in_plain_words(error: ValidationError | InputError) -> str:
    """A library's own message never reaches the page. An `InputError` is written for users already."""
    if isinstance(error, InputError):
        return str(error)
    field, *_ = error.errors()[0]["loc"] or ("",)
    return _BY_FIELD.get(str(field), Reason.NOT_UNDERSTOOD).value
