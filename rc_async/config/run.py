"""The whole config of a run."""

from typing import Literal, Self

from pydantic import Field, model_validator

from rc_async.config.calibration import Calibration
from rc_async.config.choices import Hardware, SimTiming, SimVehicle
from rc_async.config.devices import DevicesConfig
from rc_async.config.floor import FloorConfig, LensConfig
from rc_async.config.plugins import BUILT_IN_AGENTS, AgentSpec, EstimatorSpec
from rc_async.config.polygon import Polygon
from rc_async.config.section import FilePath, Point, Section, Target
from rc_async.config.watching import RecordingConfig, UiConfig


class FieldConfig(Section):
    boundary: Polygon | None = None
    """By default, as much of the image as shows the whole tag."""
    keep_out: tuple[Polygon, ...] = Field(default=(), max_length=50)
    body_radius_px: float | None = Field(default=None, ge=0, le=1000)
    """From the tag's centre to the furthest part of the vehicle. By default, 1.25 tag widths."""
    boundary_m: Polygon | None = None
    """In metres on a calibrated floor, as are the next two."""
    keep_out_m: tuple[Polygon, ...] = Field(default=(), max_length=50)
    body_radius_m: float | None = Field(default=None, ge=0, le=10)

    @model_validator(mode="after")
    def _in_one_unit(self) -> Self:
        if (self.boundary and self.boundary_m) or None not in (self.body_radius_px, self.body_radius_m):
            raise ValueError(
                "give the boundary, and the body's radius, in pixels or in metres but not in both"
            )
        return self


class SimConfig(Section):
    vehicle: SimVehicle = "thesis"
    seed: int = Field(default=0, ge=0)
    start: Point = (70.0, 400.0)
    heading_deg: float = 0.0
    delay_ms: float = Field(default=260.0, ge=0, le=10_000)
    lost_fraction: float = Field(default=0.02, ge=0, le=1)
    timing: SimTiming = "steady"
    drops_frames: bool = False
    stamped: bool = False
    noise_px: float | None = Field(default=None, ge=0, le=100)
    """Only without `render`, as is the next. By default, the thesis's."""
    noise_correlation: float = Field(default=0.0, ge=0, lt=1)
    width: int = Field(default=640, ge=160, le=3840, multiple_of=4)
    """Of the picture. The scene stays the same."""
    tilt_deg: float = Field(default=0.0, ge=0, le=60)
    mirrored: bool = False
    render: bool = True
    """Draw frames and run the detector on them, or simulate the sightings directly."""
    ncs2: bool = False
    """Run the detector on a simulated Neural Compute Stick 2."""

    @model_validator(mode="after")
    def _noise_has_effect(self) -> Self:
        if self.render and (self.noise_px is not None or self.noise_correlation):
            raise ValueError("noise_px and noise_correlation need render = false")
        return self


class Config(DevicesConfig):
    version: Literal[1] = 1
    hw: Hardware = "sim"
    fast: bool = False
    targets: tuple[Target, ...] = Field(default=(), max_length=10_000)
    targets_m: tuple[Target, ...] = Field(default=(), max_length=10_000)
    path: FilePath | None = None
    """A CSV or SVG file, in place of targets."""
    agent: AgentSpec = "predictive"
    estimator: EstimatorSpec | None = None
    policy: FilePath | None = None
    delay_ms: float | None = Field(default=None, ge=0, le=10_000)
    add_delay_ms: float = Field(default=0.0, ge=0, le=10_000)
    tolerance_px: float | None = Field(default=None, gt=0, le=10_000)
    """How near counts as reached. By default 3 px for a timed vehicle, and 20 px for a step vehicle."""
    speed_px_s: float | None = Field(default=None, gt=0, le=100_000)
    """The most that a timed vehicle may drive at."""
    field: FieldConfig = FieldConfig()
    floor: FloorConfig | None = None
    lens: LensConfig | None = None
    calibration: Calibration | None = None
    start_heading_deg: float | None = Field(default=None, ge=-360, le=360)
    """Which way the vehicle faces at the start, clockwise from +x, if the user knows it to 10°."""
    sim: SimConfig = SimConfig()
    ui: UiConfig = UiConfig()
    recording: RecordingConfig = RecordingConfig()

    @property
    def own_agent(self) -> str | None:
        return None if self.agent in BUILT_IN_AGENTS else self.agent

    @property
    def is_predictive(self) -> bool:
        """A user's controller runs inside the predictive agent."""
        return self.agent == "predictive" or bool(self.own_agent)

    @model_validator(mode="after")
    def _the_plugins_have_work(self) -> Self:
        if self.estimator and not self.is_predictive:
            raise ValueError("the thesis's agents have their own estimators, so leave estimator out")
        if self.own_agent and self.policy:
            raise ValueError("your own agent uses no policy, so leave policy out")
        return self

    @model_validator(mode="after")
    def _virtual_time_is_simulated(self) -> Self:
        if self.fast and self.hw == "real":
            raise ValueError("fast is for simulated devices only")
        if self.fast and self.ui.stay:
            raise ValueError("stay is for watching, which cannot be done with fast")
        return self

    @model_validator(mode="after")
    def _the_stick_has_work(self) -> Self:
        has_network = self.model or (self.detector == "cnn" and not self.tag_id)
        if self.hw == "sim" and self.sim.ncs2 and (self.device or not (self.sim.render and has_network)):
            raise ValueError("sim.ncs2 needs sim.render, a detector that is a network, and no other device")
        return self

    @model_validator(mode="after")
    def _one_route(self) -> Self:
        if self.targets and self.targets_m:
            raise ValueError("give a route's targets all in pixels or all in metres")
        if self.path and (self.targets or self.targets_m):
            raise ValueError("give targets or a path, but not both")
        return self
