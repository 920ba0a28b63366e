"""The words that options and config keys choose among. `--help` imports this, so it imports nothing slow."""

from typing import Literal

AgentName = Literal["wait", "naive", "kalman", "predictive"]
DetectorName = Literal["cnn", "aruco"]
Hardware = Literal["sim", "real"]
RobotName = Literal["letters", "mbot", "elegoo", "lego", "toio", "ros2"]
RuntimeName = Literal["litert", "openvino"]
SimTiming = Literal["steady", "bursts", "steps", "wander", "stalls"]
SimVehicle = Literal["thesis", "timed", "tt", "caster", "caster-coast", "skid", "skid-coast"]
