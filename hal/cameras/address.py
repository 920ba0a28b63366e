"""A network camera's address."""

import re
from urllib.parse import urlsplit

from hal.addresses.redact import redact_address
from hal.errors import InputError


def check_address(url: str) -> None:
    try:
        parts = urlsplit(url)
        sound = bool(parts.hostname) and parts.port != 0
    except ValueError:
        sound = False
    if not sound:
        raise InputError(
            f"--camera {redact_address(url)} has no valid host and port. "
            "In a password, write / ? # as %2F %3F %23."
        )
    if pinned_fingerprint(url) and parts.scheme != "https":
        raise InputError("--camera: only an https address can end with #sha256=FINGERPRINT.")


def pinned_fingerprint(url: str) -> str | None:
    """The SHA-256 of the one certificate to trust, if the address ends with `#sha256=FINGERPRINT`."""
    key, _, value = urlsplit(url).fragment.lower().partition("=")
    if key != "sha256":
        return None
    fingerprint = re.sub(r"[:\s]", "", value)  # As browsers and openssl show it.
    if not re.fullmatch(r"[0-9a-f]{64}", fingerprint):
        raise InputError("--camera: the fingerprint after #sha256= must have 64 hexadecimal digits.")
    return fingerprint
