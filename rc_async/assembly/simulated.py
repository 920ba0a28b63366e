"""The simulated world that a config describes."""

import math

from rc_async.config.run import SimConfig
from sims.chassis import PRESETS
from sims.physics.chassis import PHYSICAL_PRESETS
from sims.pose import Pose
from sims.sightings import THESIS_NOISE_PX
from sims.timing import Timing
from sims.view import View
from sims.world import World


def make_world(config: SimConfig) -> World:
    return World(
        PHYSICAL_PRESETS.get(config.vehicle) or PRESETS[config.vehicle],
        Pose(*config.start, math.radians(config.heading_deg)),
        config.seed,
        View.of_width(config.width, config.tilt_deg, config.mirrored),
        config.delay_ms / 1000,
        config.lost_fraction,
        timing=Timing(config.timing, config.drops_frames, config.stamped),
        noise_px=THESIS_NOISE_PX if config.noise_px is None else config.noise_px,
        noise_correlation=config.noise_correlation,
    )
