"""From `--vehicle` to a link."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from hal.contracts.vehicle import Link
from hal.errors import InputError


def open_link(
    spec: str,
    *,
    baud: int = 115200,
    uuids: tuple[str, str] | None = None,
    other_uuids: Sequence[tuple[str, str]] = (),
) -> Link:
    """The link connects when it is entered. `uuids` are the user's own to write and to subscribe to.

    Without them, `other_uuids` are tried after the usual ones.
    """
    kind, _, name = spec.partition(":")
    # Each library is imported only if it is used, to keep the start quick.
    if kind.lower() == "ble":
        from hal.links.ble import BleLink
        from hal.links.ble_profiles import Profile

        return BleLink(name, Profile(*uuids) if uuids else None, [Profile(*pair) for pair in other_uuids])
    if kind.lower() == "serial" and name:
        from hal.links.serial import SerialLink

        return SerialLink(name, baud)
    if kind.lower() == "tcp" and (address := _host_and_port(spec)):
        from hal.links.tcp import TcpLink

        return TcpLink(*address)
    if kind.lower() in ("ws", "wss") and _host_and_port(spec, usual_port=80):
        from hal.links.websocket import WebSocketLink

        return WebSocketLink(spec)
    raise InputError(
        f"--vehicle {spec!r} is none of ble, ble:NAME_OR_ADDRESS, serial:PORT, tcp://HOST:PORT, "
        "ws://HOST:PORT, MODULE:FACTORY."
    )


def _host_and_port(url: str, usual_port: int | None = None) -> tuple[str, int] | None:
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port or usual_port
    except ValueError:
        return None
    return (host, port) if host and port else None
