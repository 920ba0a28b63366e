import socket

import pytest

from rc_async.camera_calibration.saved import camera_file
from rc_async.cli.app import run
from rc_async.config.run import Config

COMMANDS = """
URL
--camrea URL
--camrea=URL
--hw URL
--delay URL
--target URL
--config URL
--model URL
--hw real --positions URL
--hw real --vehicle URL --camera 99
--hw real --camera URL --vehicle serial:absent --record run.mcap --no-ui
doctor URL
doctor --camera URL --vehicle serial:absent
track URL --csv out.csv
calibrate-floor URL
calibrate-lens URL --out lens.toml
learn URL --out model
replay URL
tag URL.pdf
--fast --record URL
viewpoint run --detector URL
serve-sightings --bind URL
serve-sightings --bind tcp://127.0.0.1:0 --camera URL
"""


@pytest.mark.parametrize("command", COMMANDS.strip().splitlines())
def test_a_secret_is_neither_shown_nor_stored_wherever_its_address_is_put(
    command, tmp_path, monkeypatch, capfd
):
    monkeypatch.chdir(tmp_path)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/video.cgi?p=hunter2&pw=hunter2"
        assert run([word.replace("URL", url) for word in command.split()]) in (1, 2)
    said = "".join(capfd.readouterr())
    assert said and "hunter2" not in said.lower()
    assert not any(b"hunter2" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_a_stored_config_has_no_secrets():
    config = Config(camera="http://cam/v?p=hunter2", positions="tcp://me:hunter2@host:1")
    assert "hunter2" not in config.model_dump_json()


def test_a_calibration_belongs_to_a_channel_whatever_the_login_or_certificate():
    def file(address):
        return camera_file(Config(hw="real", camera=address))

    assert file("https://cam/v?channel=1") != file("https://cam/v?channel=2")
    assert file("https://a:b@cam/v?channel=1") == file(f"https://c:d@cam/v?channel=1#sha256={0:064}")
