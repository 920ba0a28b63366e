"""Other people's robot software, which `.ci/install-robot-peers` installs. The scripts here run inside it."""

import os
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parent


def peers_folder():
    if not (folder := os.environ.get("RC_ASYNC_ROBOT_PEERS")):
        pytest.skip('needs ROS 2 and the robots\' libraries: eval "$(.ci/install-tools)"')
    return Path(folder)
