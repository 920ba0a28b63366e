"""What is known of a vehicle and its camera."""

from pydantic import Field

from rc_async.config.section import Point, Section


class Calibration(Section):
    """For a timed vehicle, a step is 1 s forward at `power_percent`, and a turn 0.1 s of spin."""

    delay_ms: float = Field(ge=0, le=10_000)
    step_px: float = Field(gt=0, le=5000)
    turn_deg: float = Field(gt=0, le=180)
    turns_reversed: bool = False
    """Swapped motors or a mirrored image, which look alike."""
    turn_bias_deg: float = Field(default=0.0, ge=-180, le=180)
    """Both turns end this much further clockwise."""
    pull_deg: float = Field(default=0.0, ge=-360, le=360)
    """How far one forward step veers clockwise."""
    tag_offset_px: Point = (0.0, 0.0)
    """Ahead of and to the right of the axle."""
    tag_angle_deg: float | None = None
    frame_size: tuple[int, int] | None = None
    """With a picture of another size, these figures are not used."""
    power_percent: int | None = Field(default=None, gt=0, le=100)
    """Only for a timed vehicle, as are the next three."""
    power_slope: float = Field(default=4.0, gt=0, le=50)
    """The percent of speed that one more percent of power adds."""
    braking_percent: float = Field(default=100.0, ge=0, le=100)
    """100 for an H-bridge that brakes between its pulses, and 0 for one that coasts."""
    scrub_percent: float = Field(default=0.0, ge=0, le=100)
    """The power that a turn loses to tyres that skid."""
    lag_ms: float | None = Field(default=None, ge=0, le=10_000)
    """The motors' time constant."""
    overrun_ms: float = Field(default=0.0, ge=-1000, le=1000)
    """How much longer the time constant is once the power ends."""

    def applies_to(self, frame_size: tuple[int, int], *, timed: bool) -> bool:
        return self.frame_size in (None, frame_size) and timed == (self.power_percent is not None)
