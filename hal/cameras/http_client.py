"""Requests to one web camera: its login, its certificate, and its failures in plain words."""

import contextlib
import hashlib
import ssl
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, unquote_to_bytes, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.auth import HTTPBasicAuth, HTTPDigestAuth

from hal.addresses.redact import redact_address
from hal.cameras.address import pinned_fingerprint
from hal.cameras.settings import SILENCE_LIMIT_S
from hal.errors import DeviceError

ADDRESS_ADVICE = (
    "open the address in a browser, and use that of the stream itself: "
    "often /video on a phone, and :81/stream on an ESP32-CAM."
)
_LOGIN_ADVICE = "give the login as http://USER:PASSWORD@HOST/PATH."
# A camera may close an idle connection just as the next request goes out on it.
_RETRY = urllib3.Retry(total=1, connect=0, other=0, respect_retry_after_header=False)


class CameraClient:
    def __init__(self, url: str) -> None:
        self.name = redact_address(url)
        self._parts = parts = urlsplit(url)
        self._url = parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl()
        self._fingerprint = pinned_fingerprint(url)
        self._session = session = requests.Session()
        session.trust_env = False  # A camera is on the local network, and not behind a proxy.
        session.verify = not self._fingerprint
        session.headers["Accept-Encoding"] = "identity"
        session.mount("http://", HTTPAdapter(max_retries=_RETRY))
        session.mount("https://", _TlsAdapter(self._fingerprint))
        if parts.username:
            session.auth = HTTPDigestAuth(unquote(parts.username), unquote(parts.password or ""))

    def close(self) -> None:
        self._session.close()

    @contextlib.contextmanager
    def get(self) -> Iterator[requests.Response]:
        """The body is left unread. Failures in reading it become `DeviceError` too."""
        try:
            with self._log_in_and_get() as response:
                if not response.ok:
                    status = response.status_code
                    advice = _LOGIN_ADVICE if status in (401, 403) else ADDRESS_ADVICE
                    raise DeviceError(f"Camera {self.name} answered with HTTP status {status}.", advice)
                yield response
        except (OSError, ValueError, KeyError, urllib3.exceptions.HTTPError) as error:
            # The libraries' own messages quote the address, so they are kept out of the traceback.
            raise self._explain(error) from None

    def _log_in_and_get(self) -> requests.Response:
        response = self._session.get(self._url, stream=True, timeout=SILENCE_LIMIT_S)
        challenge = response.headers.get("WWW-Authenticate", "").lower()
        # Basic gives the password away, so it is only for a camera that offers nothing else.
        wants_basic = response.status_code == 401 and "basic" in challenge and "digest " not in challenge
        if wants_basic and isinstance(self._session.auth, HTTPDigestAuth):
            response.close()  # A small camera serves one connection at a time.
            login = self._parts.username, self._parts.password
            self._session.auth = HTTPBasicAuth(*(unquote_to_bytes(each or "") for each in login))
            return self._log_in_and_get()
        return response

    def _explain(self, error: Exception) -> DeviceError:
        if isinstance(error, requests.exceptions.SSLError) and error.request:
            offered = _offered_fingerprint(str(error.request.url))
            if offered and offered != self._fingerprint:
                fault = "is not the one in its address" if self._fingerprint else "is not trusted"
                return DeviceError(
                    f"The certificate of camera {self.name} {fault}.",
                    "a phone app signs its own certificate. If this is your camera, "
                    f"trust that one certificate by ending the address with #sha256={offered}",
                )
        cause: BaseException = error
        while deeper := cause.__cause__ or cause.__context__:
            cause = deeper
        silent = isinstance(cause, TimeoutError)
        reason = "no answer in time" if silent else getattr(cause, "strerror", None) or type(cause).__name__
        return DeviceError(f"Camera {self.name} cannot be read: {reason}.", ADDRESS_ADVICE)


class _TlsAdapter(HTTPAdapter):
    """It trusts the one certificate with this fingerprint, or else the system's authorities."""

    def __init__(self, fingerprint: str | None) -> None:
        self._fingerprint = fingerprint
        super().__init__(max_retries=_RETRY)

    def get_connection_with_tls_context(self, *args: Any, **options: Any) -> Any:  # noqa: ANN401
        pool: Any = super().get_connection_with_tls_context(*args, **options)
        pool.assert_fingerprint = self._fingerprint
        return pool

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:  # noqa: ANN401
        """Left alone, urllib3 loads the system's authorities. requests would put its own in their place."""


def _offered_fingerprint(url: str) -> str | None:
    parts = urlsplit(url)
    try:
        text = ssl.get_server_certificate((parts.hostname or "", parts.port or 443), timeout=SILENCE_LIMIT_S)
    except OSError:
        return None
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(text)).hexdigest()
