"""The simulated world that a config describes."""

import math

from rc_async.config.choices import SimVehicle
from rc_async.config.run import SimConfig
from rc_async.plugins import contract
from sims.chassis import PRESETS, Chassis
from sims.physics.chassis import PHYSICAL_PRESETS, PhysicalChassis
from sims.pose import Pose
from sims.sightings import THESIS_NOISE_PX
from sims.timing import Timing
from sims.view import View
from sims.world import World


def true_pose(world: World, time: float) -> contract.Pose:
    """In the image, with the heading of the body and not of its tag."""
    x, y, tag_heading = world.body.pose_at(time)
    shown = world.view.show(Pose(x, y, tag_heading - math.radians(world.chassis.tag_angle_deg)))
    return contract.Pose(shown.x, shown.y, math.remainder(shown.heading_rad, math.tau))


def chassis_of(vehicle: SimVehicle) -> Chassis | PhysicalChassis:
    return PHYSICAL_PRESETS.get(vehicle) or PRESETS[vehicle]


def make_world(config: SimConfig) -> World:
    return World(
        chassis_of(config.vehicle),
        Pose(*config.start, math.radians(config.heading_deg)),
        config.seed,
        View.of_width(config.width, config.tilt_deg, config.mirrored),
        config.delay_ms / 1000,
        config.lost_fraction,
        timing=Timing(config.timing, config.drops_frames, config.stamped),
        noise_px=THESIS_NOISE_PX if config.noise_px is None else config.noise_px,
        noise_correlation=config.noise_correlation,
    )
