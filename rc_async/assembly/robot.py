"""What a run does for a robot with its own firmware, besides driving it."""

import math

import structlog

from hal.contracts.vehicle import Vehicle
from hal.robots.ros2 import Ros2
from hal.vehicle.driver import VehicleDriver
from rc_async.events import Estimated, Event
from rc_async.geometry.floor import Floor
from rc_async.loop.controller import Controller


def attend_to_robot(vehicle: Vehicle, controller: Controller) -> None:
    """For an open vehicle: warn if it may not stop by itself, and give a ROS robot its predicted pose."""
    if not (isinstance(vehicle, VehicleDriver) and (codec := vehicle.codec)):
        return
    if codec.caution:
        structlog.get_logger().warning(codec.caution)
    if not isinstance(codec, Ros2):
        return

    def publish(event: Event) -> None:
        if not (isinstance(event, Estimated) and (pilot := controller.pilot) and pilot.start.config.floor):
            return
        if pose := pose_in_metres(event, pilot.tracker.floor):
            vehicle.tell(codec.pose(*pose))

    controller.stream.listen(publish)


def pose_in_metres(estimate: Estimated, floor: Floor) -> tuple[float, float, float] | None:
    """x, y and yaw. ROS has z up, so y is negated if the floor's y is clockwise from its x."""
    if estimate.heading_rad is None:
        return None
    cos, sin = math.cos(estimate.heading_rad), math.sin(estimate.heading_rad)
    place, ahead, right = (
        complex(*floor.to_metres(floor.from_image((estimate.x + x, estimate.y + y))))
        for x, y in ((0, 0), (cos, sin), (-sin, cos))
    )
    if ((right - place) / (ahead - place)).imag > 0:
        place, ahead = place.conjugate(), ahead.conjugate()
    return place.real, place.imag, math.atan2((ahead - place).imag, (ahead - place).real)
