"""Through a real rosbridge to a real ROS 2 node, on loopback."""

import asyncio
import contextlib
import json
import math
import os
import socket
from dataclasses import replace

import pytest

from hal.contracts.vehicle import Drive
from rc_async.assembly.real import make_vehicle
from rc_async.assembly.robot import attend_to_robot
from rc_async.config.run import Config
from rc_async.loop.controller import Controller
from sims.physics.chassis import PhysicalChassis
from sims.pose import Pose
from sims.robots.ros2 import TOP_RAD_S, wheel_percents
from sims.world import World
from tests.support.peers import SCRIPTS, peers_folder
from tests.support.robots import FLOOR
from tests.support.virtual import now


@contextlib.asynccontextmanager
async def process(*command, env, stdout=None):
    child = await asyncio.create_subprocess_exec(*command, env=env, stdout=stdout)
    try:
        yield child
    finally:
        child.kill()
        await child.communicate()


@contextlib.asynccontextmanager
async def ros(hear):
    """Gives the bridge's address, and tells `hear` what the node hears."""
    folder = peers_folder()
    packages = folder / "lib/python3.11/site-packages"
    env = {
        "HOME": os.environ["XDG_STATE_HOME"],
        "ROS_DISTRO": "jazzy",
        "AMENT_PREFIX_PATH": str(folder),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",  # Which leaves it to the profile below.
        "ROS_DOMAIN_ID": str(1 + os.getpid() % 100),
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(SCRIPTS / "loopback.xml"),
    }
    libraries = {
        "LD_LIBRARY_PATH": os.pathsep.join(map(str, [folder / "lib", *packages.glob("ros_*.libs")])),
        "LD_PRELOAD": str(folder / "lib/libpython3.11.so.1.0"),
    }
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    bridge = packages / "rosbridge_server_rs/rosbridge_server_rs_jazzy"

    async def listen(node):
        async for line in node.stdout:
            hear(json.loads(line))

    async with (
        process(bridge, "--bind", f"127.0.0.1:{port}", "--no-rosapi", env=env | libraries) as server,
        process(
            folder / "bin/python", SCRIPTS / "ros_node.py", env=env, stdout=asyncio.subprocess.PIPE
        ) as node,
    ):
        assert json.loads(await node.stdout.readline())["ready"]
        while socket_is_closed(port):
            assert server.returncode is None
            await asyncio.sleep(0.1)
        listener = asyncio.create_task(listen(node))
        try:
            yield f"ws://127.0.0.1:{port}"
        finally:
            listener.cancel()
            await asyncio.wait([listener])


def socket_is_closed(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port))


async def test_a_route_is_driven_and_the_pose_is_published(policy):
    chassis = replace(PhysicalChassis(), free_rad_s=TOP_RAD_S, stall_n_m=0.16, friction=0.02)
    world, poses = World(chassis, Pose(250, 240, 0)), []

    def hear(message):
        if "speed" in message:
            world.body.drive(*wheel_percents(message["speed"], message["turn"]), now())
        else:
            poses.append(message)

    async with ros(hear) as address:
        config = Config(vehicle=address, robot="ros2", floor=FLOOR, tolerance_px=8)
        source, vehicle = world.sightings(with_heading=True), make_vehicle(config)
        controller = Controller(config, source, vehicle, policy)
        async with source, vehicle, controller.running():
            attend_to_robot(vehicle, controller)
            await controller.follow([(350, 240), (380, 160)])
            await asyncio.sleep(0.5)
    truth, pose = world.body.pose_at(now()), poses[-1]
    assert math.dist(truth[:2], (380, 160)) <= 8 and not world.body.powered
    assert pose["frame"] == "floor" and (pose["x"], pose["y"]) == pytest.approx(
        (truth.x / 400, -truth.y / 400), abs=0.01
    )
    assert abs(math.remainder(2 * math.atan2(pose["z"], pose["w"]) + truth.heading_rad, math.tau)) < 0.15


async def test_a_stamped_velocity_gets_the_bridges_time():
    heard = []
    async with ros(heard.append) as address:
        config = Config(vehicle=address, robot="ros2", ros2={"topic": "/base/cmd_vel", "stamped": True})
        async with make_vehicle(config) as vehicle:
            while not any(message["speed"] for message in heard):
                await vehicle.send(Drive(100, 0, 300))
    moving = next(message for message in heard if message["speed"])
    assert (moving["speed"], moving["turn"]) == (0.1, -1.0) and 0 <= moving["age_s"] < 60
