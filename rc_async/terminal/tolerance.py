"""What to tell the user of an arrival that is not within the tolerance that they asked for."""

import math

from rc_async.events import Arrived
from rc_async.loop.controller import Controller


class ToleranceCheck:
    def __init__(self) -> None:
        self.controller: Controller | None = None
        """Once the run has begun. Only its pilot knows the default for the vehicle and the agent."""

    def shortfall(self, arrival: Arrived) -> str:
        """Empty if there is none."""
        pilot, shown_px = self.controller and self.controller.pilot, arrival.tolerance_px
        if pilot and shown_px > pilot.tolerance_px:
            shown_px = math.ceil(10 * shown_px) / 10
            return f"within {shown_px:.1f} px; the sightings are too noisy to show {pilot.tolerance_px:g} px"
        if math.dist(arrival.position, arrival.target) > shown_px:
            return f"it passed within {shown_px:g} px, and then drove on"
        return ""
