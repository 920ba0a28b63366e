"""The codecs' bytes, and the simulated hub's, against their makers' and other public libraries."""

import asyncio
import json
import random
import subprocess

import pytest

from hal.robots.lego import Lego
from hal.robots.toio import Toio
from sims.robots.lego import CITY, TECHNIC, SimulatedLego
from tests.support.peers import SCRIPTS, peers_folder
from tests.support.robots import NoWheels
from tests.support.virtual import in_virtual_time

_rng = random.Random(0)
DRIVES = [(100, -100, 2000), (0, 2, 10)] + [
    (2 * _rng.randint(-50, 50), 2 * _rng.randint(1, 50), 10 * _rng.randint(1, 200)) for _ in range(40)
]


def ask(program, *arguments, given):
    command = [peers_folder() / "bin" / program, *arguments]
    return json.loads(subprocess.check_output(command, input=json.dumps(given).encode()))


def ask_python(imports, expression, given):
    code = f"import json, sys; {imports}; print(json.dumps([{expression} for x in json.load(sys.stdin)]))"
    return ask("python", "-Ic", code, given=given)


def test_toio_gets_what_sonys_library_sends():
    theirs = ask_python(
        "from toio.cube.api.motor import MotorControl",
        "bytes(MotorControl(*x)).hex()",
        [(left // 2, right // 2, ms) for left, right, ms in [*DRIVES, (0, 0, 10)]],
    )
    ours = [*(Toio().drive(*drive) for drive in DRIVES), Toio().stop()]
    assert [line.hex() for (line,) in ours] == theirs


@pytest.mark.parametrize("kind", [46, 1], ids=["timed", "plain"])
def test_lego_gets_what_node_poweredup_sends(kind):
    codec = Lego(mirrored=False)
    codec.decode(b"".join(bytes([15, 0, 4, port, 1, kind, *bytes(9)]) for port in (1, 3)))
    codec.prepare()
    ours = [line for drive in DRIVES for line in codec.drive(*drive)] + codec.stop()
    asked = [
        (port, power, ms if kind == 46 else None)
        for *powers, ms in DRIVES
        for port, power in zip((1, 3), powers, strict=True)
    ]
    library = peers_folder() / "npm/node_modules/node-poweredup"
    theirs = ask("node", SCRIPTS / "poweredup.mjs", library, given=[*asked, (1, None, None), (3, None, None)])
    # Its hub class adds the length and the hub's number.
    assert [line.hex() for line in ours] == [f"{len(body) // 2 + 2:02x}00{body}" for body in theirs]


@pytest.mark.parametrize(
    ("devices", "motor", "feedback"), [(TECHNIC, "TECHNIC_LARGE_MOTOR", 1), (CITY, "MEDIUM_MOTOR", 10)]
)
@in_virtual_time
async def test_pybricksdev_reads_the_simulated_hub_as_we_do(devices, motor, feedback):
    hub, codec, said = SimulatedLego(NoWheels(), devices), Lego(), []
    hub.transmit = said.append
    hub.connect()
    await asyncio.sleep(1)
    codec.decode(b"".join(said))
    codec.prepare()
    hub.receive(codec.drive(50, 50, 100)[0])
    first, *_, last = ask_python(
        "from pybricksdev.ble.lwp3.messages import parse_message",
        "[m.port, m.device.name] if hasattr(m := parse_message(bytes.fromhex(x)), 'device')"
        " else [m.port1, m.feedback1]",
        [message.hex() for message in said],
    )
    assert first == [min(devices), motor] and last == [min(devices), feedback]
