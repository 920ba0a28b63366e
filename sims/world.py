"""One simulated vehicle, with the link that reaches it and the means to see it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sims.body import Body
from sims.chassis import Chassis
from sims.firmware import SimulatedFirmware
from sims.link import SimulatedLink
from sims.physics.chassis import PhysicalChassis
from sims.pose import Pose
from sims.sightings import THESIS_NOISE_PX, SimulatedSightings
from sims.timing import STEADY, Timing
from sims.view import OVERHEAD, View

if TYPE_CHECKING:
    from sims.camera import SimulatedCamera
    from sims.physics.body import PhysicalBody

START = Pose(70.0, 400.0, 0.0)


@dataclass
class World:
    chassis: Chassis | PhysicalChassis = field(default_factory=Chassis)
    start: Pose = START
    seed: int = 0
    view: View = OVERHEAD
    delay_s: float = 0.26
    lost_fraction: float = 0.02
    link_latency_s: tuple[float, float] = (0.01, 0.05)
    memory_s: float = 30.0
    """How much of the true path is kept."""
    timing: Timing = STEADY
    noise_px: float = THESIS_NOISE_PX
    """Of sightings that are simulated without frames, as is the next."""
    noise_correlation: float = 0.0

    def __post_init__(self) -> None:
        self.body: Body | PhysicalBody
        steering = None
        if isinstance(self.chassis, PhysicalChassis):
            from sims.physics import body

            self.body = body.PhysicalBody(self.chassis, self.start, self.memory_s)
            steering = self.body if self.chassis.layout == "car" else None
        else:
            self.body = Body(self.chassis, self.start, self.seed, self.memory_s)
        self.firmware = SimulatedFirmware(self.body, timed=self.chassis.timed, steering=steering)
        self.link = SimulatedLink(self.firmware, seed=self.seed, latency_s=self.link_latency_s)
        self._eyes: list[SimulatedCamera | SimulatedSightings] = []

    def camera(self, tag_id: int = 0) -> "SimulatedCamera":
        from sims.camera import SimulatedCamera

        camera = SimulatedCamera(
            self.body.pose_at,
            seed=self.seed,
            size=self.view.size,
            delay_s=self.delay_s,
            lost_fraction=self.lost_fraction,
            tag_id=tag_id,
            floor_to_image=self.view.floor_to_image,
            timing=self.timing,
        )
        self._eyes.append(camera)
        return camera

    def sightings(self, *, with_heading: bool = False) -> SimulatedSightings:
        source = SimulatedSightings(
            self.body.pose_at,
            seed=self.seed,
            delay_s=self.delay_s,
            lost_fraction=self.lost_fraction,
            with_heading=with_heading,
            view=self.view,
            timing=self.timing,
            noise_px=self.noise_px,
            noise_correlation=self.noise_correlation,
        )
        self._eyes.append(source)
        return source

    def set_delay(self, delay_s: float) -> None:
        self.delay_s = delay_s
        for eye in self._eyes:
            eye.delay_s = delay_s
