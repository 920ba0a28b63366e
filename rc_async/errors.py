"""The failures that are the application's own. The others are the HAL's."""

CAMERA_MOVED = "The camera has moved"
"""How the reason begins when that has called trips off."""


class TripFailed(Exception):
    """The target was not reached, and the vehicle has been told to stop. The program exits 1."""


class NoProgress(TripFailed):
    """The vehicle has come no nearer for a long time."""


class TripCalledOff(TripFailed):
    """Someone has cleared the route, or put another in its place."""
