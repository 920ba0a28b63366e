import contextlib
import re
import socket

import pytest

from rc_async import InputError, load_config
from rc_async.cli.app import run
from rc_async.live import access
from rc_async.live.access import Access


@pytest.fixture
def listen(monkeypatch):
    monkeypatch.delenv("SSH_CONNECTION", raising=False)
    monkeypatch.setattr(socket, "gethostname", lambda: "Pi")
    with contextlib.ExitStack() as stack:

        def make(**ui):
            made = Access(load_config(ui=ui).ui)
            stack.enter_context(made.socket)
            return made

        yield make


def test_by_default_it_is_on_loopback_and_moves_aside_if_the_usual_port_is_taken(listen, monkeypatch):
    taken = listen(address="127.0.0.1:0").socket.getsockname()[1]
    monkeypatch.setattr(access, "USUAL_PORT", taken)
    host, port = (second := listen()).socket.getsockname()
    assert host == "127.0.0.1" and port != taken
    assert second.directions() == [f"Live page: http://127.0.0.1:{port}/"] and second.takes_token("")
    with pytest.raises(InputError, match=f"--ui 127.0.0.1:{taken}: .* in use$"):
        listen(address=f"127.0.0.1:{taken}")


def test_over_ssh_it_gives_the_line_that_forwards_the_port(listen, monkeypatch):
    monkeypatch.setenv("SSH_CONNECTION", "192.0.2.1 50000 192.0.2.7 2222")
    monkeypatch.setenv("USER", "pi")
    port = (made := listen(address="127.0.0.1:0")).socket.getsockname()[1]
    assert made.directions()[1].endswith(f"ssh -NL {port}:127.0.0.1:{port} -p 2222 pi@192.0.2.7")


def test_any_other_address_gets_a_new_token_in_its_url(listen):
    both = [listen(address="0.0.0.0:0") for _ in range(2)]
    own, other = (re.fullmatch(r".*//Pi:\d+/\?token=(.{24})", made.directions()[0])[1] for made in both)
    assert both[0].takes_token(own)
    assert not any(map(both[0].takes_token, ["", other, own[:-1], "é\udc80"]))


@pytest.mark.parametrize(
    ("host", "origin", "on_loopback", "on_network"),
    [
        ("127.0.0.1:80", None, True, True),
        ("LocalHost:9000", "http://localhost:9000", True, True),
        ("[::1]:80", "http://[::1]:80", True, True),
        ("192.0.2.7:80", "http://192.0.2.7:80", False, True),
        ("pi.local:80", "http://pi.local:80", False, True),
        ("127.0.0.1:80", "http://127.0.0.1:81", False, False),
        ("127.0.0.1:80", "null", False, False),
        ("other.example:80", "http://other.example:80", False, False),
        ("localhost.other.example", None, False, False),
        ("[", None, False, False),
        ("", None, False, False),
    ],
)
def test_which_hosts_and_origins_are_its_own(listen, host, origin, on_loopback, on_network):
    assert listen(address="127.0.0.1:0").is_own_site(host, origin) == on_loopback
    assert listen(address="0.0.0.0:0").is_own_site(host, origin) == on_network


@pytest.mark.parametrize(
    "address", ["", "8000", ":8000", "localhost", "localhost:65536", "http://localhost:80"]
)
def test_a_bad_address_exits_2(address, capsys):
    assert run(["--ui", address]) == 2 and "give HOST:PORT" in capsys.readouterr().err


@pytest.mark.parametrize("options", [["--ui", "127.0.0.1:0", "--no-ui"], ["--stay", "--fast"]])
def test_contradicting_options_exit_2(options):
    assert run(options) == 2
