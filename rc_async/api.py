"""Every public name. `rc_async` gives them lazily, and type checkers read them here."""

from hal.contracts.vehicle import (
    Abilities,
    CommandReport,
    Drive,
    Halt,
    Link,
    LinkReport,
    Stage,
    Step,
    Vehicle,
)
from hal.contracts.vision import Camera, Detection, Detector, Frame, Sighting, SightingSource
from hal.errors import DeviceError, InputError
from hal.links.open import open_link
from hal.robots.codec import Codec
from hal.vehicle.driver import VehicleDriver
from rc_async.assembly.run import open_controller
from rc_async.config.loading import load_config
from rc_async.config.run import Config
from rc_async.errors import TripCalledOff, TripFailed
from rc_async.events import (
    Arrived,
    Configured,
    Ended,
    Estimated,
    Event,
    EventStream,
    Fault,
    Seen,
    Status,
    TrackingStarted,
    TripStarted,
)
from rc_async.geometry.mapping import with_floor_points
from rc_async.loop.controller import Controller
from rc_async.loop.metres import metres_to_pixels
from rc_async.plugins.contract import Observation, OwnController, OwnEstimator, Pose
from rc_async.policy.contract import ACTIONS, Policy, Situation
from rc_async.process.signals import run_until_signal
from rc_async.recording.columns import read_columns
from rc_async.recording.reader import DamagedRecording, read_events
from rc_async.recording.replay import Moment, replay_events
from sims.conformance.firmware import check_firmware
from sims.conformance.vehicle import check_link, check_vehicle
from sims.conformance.vision import check_camera, check_sightings
from sims.fakes import FakeCamera, FakeDetector, FakeMotors
from sims.firmware import SimulatedFirmware
from sims.link import LinkFaults, SimulatedLink
from sims.virtual_time import run_in_virtual_time

__all__ = [
    "ACTIONS",
    "Abilities",
    "Arrived",
    "Camera",
    "Codec",
    "CommandReport",
    "Config",
    "Configured",
    "Controller",
    "DamagedRecording",
    "Detection",
    "Detector",
    "DeviceError",
    "Drive",
    "Ended",
    "Estimated",
    "Event",
    "EventStream",
    "FakeCamera",
    "FakeDetector",
    "FakeMotors",
    "Fault",
    "Frame",
    "Halt",
    "InputError",
    "Link",
    "LinkFaults",
    "LinkReport",
    "Moment",
    "Observation",
    "OwnController",
    "OwnEstimator",
    "Policy",
    "Pose",
    "Seen",
    "Sighting",
    "SightingSource",
    "SimulatedFirmware",
    "SimulatedLink",
    "Situation",
    "Stage",
    "Status",
    "Step",
    "TrackingStarted",
    "TripCalledOff",
    "TripFailed",
    "TripStarted",
    "Vehicle",
    "VehicleDriver",
    "check_camera",
    "check_firmware",
    "check_link",
    "check_sightings",
    "check_vehicle",
    "load_config",
    "metres_to_pixels",
    "open_controller",
    "open_link",
    "read_columns",
    "read_events",
    "replay_events",
    "run_in_virtual_time",
    "run_until_signal",
    "with_floor_points",
]
