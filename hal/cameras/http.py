"""A web camera. MJPEG is read directly: skipped frames are not decoded, and a failure has a cause."""

import http.client
import urllib.error
import urllib.request
from urllib.parse import quote, unquote, urlsplit

from hal.cameras.jpeg_stream import split_jpegs
from hal.cameras.opencv import stream_pictures
from hal.cameras.picture import Pictures
from hal.cameras.redact import redact
from hal.cameras.settings import SILENCE_LIMIT_S
from hal.errors import DeviceError

_CHUNK_BYTES = 1 << 18
_ADVICE = "open the address in a browser, and use that of the stream itself, such as /video or /stream."
_LOGIN_ADVICE = "give the login as http://USER:PASSWORD@HOST/PATH."


def http_pictures(url: str) -> Pictures:
    name = redact(url)
    try:
        with _request(url) as response:
            kind = response.headers.get_content_type()
            if kind == "text/html":
                raise DeviceError(f"Camera {name} is a web page, not a stream.", _ADVICE)
            if kind.startswith("multipart/") or "jpeg" in kind:
                yield from split_jpegs(iter(lambda: response.read1(_CHUNK_BYTES), b""))
                raise DeviceError(f"Camera {name} ended its stream.", _ADVICE)
    except urllib.error.HTTPError as error:
        error.close()
        advice = _LOGIN_ADVICE if error.code in (401, 403) else _ADVICE
        raise DeviceError(f"Camera {name} answered with HTTP status {error.code}.", advice) from None
    except (OSError, http.client.HTTPException, ValueError) as error:
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        # Only the system's own wording is repeated, because other messages may quote the address.
        reason = getattr(cause, "strerror", None) or type(cause).__name__
        raise DeviceError(f"Camera {name} cannot be read: {reason}.", _ADVICE) from None
    yield from stream_pictures(url)


class _CloseChallenge(urllib.request.BaseHandler):
    """urllib leaves the first connection open while it logs in, and a small camera serves only one."""

    handler_order = 100

    def http_error_401(self, request: object, response: http.client.HTTPResponse, *details: object) -> None:
        response.close()


def _request(url: str) -> http.client.HTTPResponse:
    parts = urlsplit(url)
    bare_url = quote(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(), "%/:?=&;,+[]@!$'()*#")
    logins = urllib.request.HTTPPasswordMgrWithDefaultRealm()
    if parts.username:
        logins.add_password(None, bare_url, unquote(parts.username), unquote(parts.password or ""))
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}),  # A camera is on the local network.
        _CloseChallenge(),
        urllib.request.HTTPDigestAuthHandler(logins),
        urllib.request.HTTPBasicAuthHandler(logins),
    )
    response: http.client.HTTPResponse = opener.open(bare_url, timeout=SILENCE_LIMIT_S)
    return response
