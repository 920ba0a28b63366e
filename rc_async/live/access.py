"""Where the page listens, and who is let in."""

import hmac
import ipaddress
import os
import secrets
import socket
from urllib.parse import urlsplit

from hal.errors import InputError
from rc_async.config.watching import UiConfig, split_address

USUAL_PORT = 8642
_LOOPBACK = "127.0.0.1"


class Access:
    def __init__(self, config: UiConfig) -> None:
        """Takes the port. Raises `InputError` if the address was given and cannot be had."""
        self._host, self.socket = _listen(config.address)
        bound_to, self._port = self.socket.getsockname()[:2]
        self._ip = ipaddress.ip_address(bound_to)
        self._token = config.token or (None if self._ip.is_loopback else secrets.token_urlsafe(18))

    def directions(self) -> list[str]:
        """What to tell the owner."""
        ssh = os.environ.get("SSH_CONNECTION", "").split()
        ssh_host, ssh_port = ssh[2:] if len(ssh) == 4 else (None, None)
        host = (ssh_host or socket.gethostname()) if self._ip.is_unspecified else self._host
        netloc = f"[{host}]:{self._port}" if ":" in host else f"{host}:{self._port}"
        lines = [f"Live page: http://{netloc}/" + (f"?token={self._token}" if self._token else "")]
        if ssh_host and self._ip.is_loopback:
            login = f"{user}@{ssh_host}" if (user := os.environ.get("USER")) else ssh_host
            option = "" if ssh_port == "22" else f"-p {ssh_port} "
            lines.append(
                f"To open it, first run on your own computer: ssh -NL {self._port}:{netloc} {option}{login}"
            )
        return lines

    def is_own_site(self, host: str, origin: str | None) -> bool:
        """Another site shows in Origin, or in Host if it has pointed its own name at this machine.

        The port is free to differ from ours, as it may through an SSH tunnel.
        """
        if origin is not None and origin.lower() not in (f"http://{host.lower()}", f"https://{host.lower()}"):
            return False
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        if name in ("localhost", self._host.lower()):
            return True
        try:
            return ipaddress.ip_address(name).is_loopback or bool(self._token)
        except ValueError:
            own_name = socket.gethostname().lower().split(".")[0]
            return bool(self._token) and name.split(".")[0] == own_name

    def takes_token(self, token: str) -> bool:
        return not self._token or (token.isascii() and hmac.compare_digest(token, self._token))


def _listen(address: str | None) -> tuple[str, socket.socket]:
    if address is None:
        try:
            return _LOOPBACK, socket.create_server((_LOOPBACK, USUAL_PORT))
        except OSError:
            return _LOOPBACK, socket.create_server((_LOOPBACK, 0))
    host, port = split_address(address)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return host, socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).split(" (while")[0]
        raise InputError(f"--ui {address}: the live page cannot listen there: {cause}") from None
