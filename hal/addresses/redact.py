"""Keeping the secrets in addresses and in backends' arguments out of whatever is shown or stored.

Cameras name their password parameters as they please, so every value in an address is hidden.
"""

import re
from collections.abc import Mapping
from urllib.parse import quote

_ADDRESS = re.compile(
    r"""(?<![\w.%+-]) (?P<scheme> [\w.%+-]{2,}+ :/++ ) (?P<rest> (?: [^/?\n]{0,256} @ )? \S* )
    | (?<![\w.%+-]) [\w.%+-]++ : (?![/\\]) (?= \S{0,256} @ ) \S*  # A login, typed without the scheme.
    | [?&] [\w.-]++ = \S*  # So is this query.
    """,
    re.VERBOSE,
)
# A password may hold a / or a ? that was not escaped. It shows by not being a port.
_LOGIN = re.compile(r"^(?:[^/?:@\[]*+:(?!\d*(?:[/?]|$))[^@]*+(?=@))?[^/?]*@")
_VALUE = re.compile(r"(?<==)[^&]+|(?<=[?&])[^&=?]++(?!=)")
_BEFORE_LAST_AT = re.compile(r"^.*@")
_CLOSING_PUNCTUATION = ".,:;'\")]"
_EXAMPLE = "USER:PASSWORD@HOST"

_SECRET_NAME = re.compile(r"(?i)pass|pwd|token|key|secret|auth")
_SHORTEST_SECRET = 4  # Hiding every "1" or "no" would spoil the messages.
_secrets: set[str] = set()


def names_secret(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


def hide_secrets_in(value: object, *, is_secret: bool = False) -> None:
    """From now on `redact` hides each value, at any depth, that lies under a secret's name."""
    if isinstance(value, Mapping):
        for name, item in value.items():
            hide_secrets_in(item, is_secret=is_secret or names_secret(str(name)))
    elif isinstance(value, list | tuple):
        for item in value:
            hide_secrets_in(item, is_secret=is_secret)
    elif is_secret and type(value) in (str, int) and len(text := str(value)) >= _SHORTEST_SECRET:
        _secrets.update((text, repr(text)[1:-1], quote(text, safe="")))


def redact(text: str) -> str:
    """Hide the login and the query's values of each address in a message, even a mistyped one."""
    for secret in sorted(_secrets, key=len, reverse=True):
        text = text.replace(secret, "***")
    return _ADDRESS.sub(_redact_match, text)


def redact_address(address: str) -> str:
    """For an address alone. Unlike in a message, a space does not end it."""
    unbroken = re.sub(r"\s", "%20", address)
    return address if (hidden := redact(unbroken)) == unbroken else hidden


def _redact_match(address: re.Match[str]) -> str:
    rest = address["rest"] if address["scheme"] else address[0]
    if rest.startswith(_EXAMPLE):
        return address[0]
    body = rest.rstrip(_CLOSING_PUNCTUATION)
    if (login := _LOGIN.match(body)) and "@" in body[login.end() :]:
        hidden = "***"  # Either the password or a value holds an @, and so no part is sure to be safe.
    else:
        hidden = _BEFORE_LAST_AT.sub("***@", _VALUE.sub("***", _LOGIN.sub("***@", body)))
    return (address["scheme"] or "") + hidden + rest[len(body) :]
