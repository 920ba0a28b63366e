"""What the page may ask for."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from rc_async.config.choices import AgentName
from rc_async.config.polygon import Polygon
from rc_async.config.section import Coordinate, Point, Section
from rc_async.live.refusals import LONGEST_DELAY_MS, LONGEST_SIDE_M, MOST_LINE_POINTS, SHORTEST_SIDE_M


def _as_typed(value: object) -> object:
    """Typed numbers come as text, because a browser's number field may drop a decimal comma."""
    return float(value.replace(",", ".").replace("−", "-")) if isinstance(value, str) else value


def _without_unit(value: object) -> object:
    return _as_typed(value.strip().removesuffix("m") if isinstance(value, str) else value)


_Pixels = Annotated[Coordinate, BeforeValidator(_as_typed)]
_Metres = Annotated[Coordinate, BeforeValidator(_without_unit)]
_Side = Annotated[float, Field(ge=SHORTEST_SIDE_M, le=LONGEST_SIDE_M), BeforeValidator(_without_unit)]

_ForVehicle = Literal["stop", "release", "go", "add", "path", "clear"]
_ByHand = Literal["drive", "drive_unseen", "pursue", "let_go"]
_ForLearning = Literal["keep_waiting", "record_clip", "save_clip"]
_ForSetUp = Literal["zone", "remove_zone", "save_zones", "floor", "undo_floor"]
_ForSimulation = Literal["agent", "delay", "put_back", "demo"]
_ForPage = Literal["picture", "clear_results"]


class Order(Section):
    do: Literal[_ForVehicle, _ByHand, _ForLearning, _ForSetUp, _ForSimulation, _ForPage]
    point: tuple[_Pixels, _Pixels] | None = None
    point_m: tuple[_Metres, _Metres] | None = None
    heading_deg: float | None = Field(default=None, ge=-360, le=360)
    line: tuple[Point, ...] | None = Field(default=None, max_length=MOST_LINE_POINTS)
    """As it was drawn by hand."""
    screen_pixel: float = Field(default=1, ge=0.01, le=100)
    """The size of one pixel of the screen on which the line was drawn, in the picture's pixels."""
    forward: float = Field(default=0, ge=-1, le=1)
    turn: float = Field(default=0, ge=-1, le=1)
    """Like `forward`, a share of the most that is allowed. Clockwise is positive."""
    state_at: float | None = None
    """For driving by hand: `at` of the newest state that the sender had."""
    polygon: Polygon | None = None
    corners: tuple[Point, Point, Point, Point] | None = None
    """In order round the rectangle. The first is the origin, and the second lies on the x axis."""
    sides_m: tuple[_Side, _Side] | None = None
    stops: int | None = None
    """For a release: how many stops its sender knew of. One that was held up cannot undo a later stop."""
    agent: AgentName | None = None
    delay_ms: float | None = Field(default=None, ge=0, le=LONGEST_DELAY_MS)
