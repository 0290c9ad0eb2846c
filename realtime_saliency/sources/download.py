"""A file behind HTTP or HTTPS, as a file object for FFmpeg to read.

FFmpeg's own client is not used. It drops the TLS options on the way to a playlist's segments, so it
either trusts any certificate there or none. It cannot resume from a server that lacks ranges, and
it skips a lost segment without telling its caller.
"""

import io
import re
import ssl
import string
import tempfile
import threading
import time
import urllib.request
from contextlib import suppress
from functools import cache
from http.client import HTTPException, HTTPResponse, InvalidURL
from typing import IO
from urllib.error import HTTPError, URLError
from urllib.parse import quote, unquote, urlsplit

PATIENCE = 10.0  # seconds of silence, or of failed attempts, before a part counts as lost
_PAUSE = 0.5  # seconds between attempts
_CHUNK = 1 << 16
_WORTH_A_REQUEST = 1 << 20  # bytes; a shorter way ahead is read and thrown away
_WORTH_RETRYING = (408, 429, 500, 502, 503, 504)


class Unavailable(Exception):
    """The cause, which never quotes the URL."""


@cache
def _tls() -> ssl.SSLContext:
    import certifi

    context = ssl.create_default_context()  # the system's authorities, or SSL_CERT_FILE's
    context.load_verify_locations(certifi.where())  # python.org's macOS builds come with none.
    return context


class Client:
    """The requests of one reading. They share its password, its cookies and its end."""

    def __init__(self, stop: threading.Event) -> None:
        self.stop = stop
        self.losses: list[str] = []
        """What could not be had. To FFmpeg, each such file just ends."""
        self._passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        self._opener = urllib.request.OpenerDirector()
        for handler in (
            urllib.request.ProxyHandler(),
            urllib.request.HTTPHandler(),
            urllib.request.HTTPSHandler(context=_tls()),
            urllib.request.UnknownHandler(),  # So a redirect or a playlist reaches no local file.
            urllib.request.HTTPRedirectHandler(),
            urllib.request.HTTPCookieProcessor(),
            urllib.request.HTTPDigestAuthHandler(self._passwords),
            urllib.request.HTTPBasicAuthHandler(self._passwords),
            urllib.request.HTTPDefaultErrorHandler(),
            urllib.request.HTTPErrorProcessor(),
        ):
            self._opener.add_handler(handler)

    def get(self, url: str, offset: int, timeout: float) -> HTTPResponse:
        parts = urlsplit(url)
        bare = parts._replace(netloc=parts.netloc.rpartition("@")[2])
        if parts.username is not None:
            user, password = unquote(parts.username), unquote(parts.password or "")
            self._passwords.add_password(None, f"{bare.scheme}://{bare.netloc}/", user, password)
        headers = {"Range": f"bytes={offset}-", "User-Agent": "realtime-saliency", "Accept": "*/*"}
        request = urllib.request.Request(quote(bare.geturl(), string.punctuation), None, headers)
        return self._opener.open(request, timeout=timeout)


class Download:
    """Reads resume after a stall or a broken connection, wherever the file has a known end.

    Args:
        is_known: The server has answered before, so failing to reach it is worth a retry.
        is_finite: It is no live stream, even if the server states no length.
    """

    def __init__(self, client: Client, url: str, is_known: bool, is_finite: bool = False) -> None:
        self._client, self._url = client, url
        self._response: HTTPResponse | None = None
        self._position = self._reached = 0  # in the file: of the reader, and of the response
        self._kept: IO[bytes] | None = None  # all so far, if the server cannot go back
        self._has_ranges = self._is_lost = False
        self._may_retry = is_known
        self.size: int | None = None
        self.start = b""
        while len(self.start) < 8 and (more := self._fetch(len(self.start))):
            self.start += more
        self._may_retry = is_finite or self.size is not None
        # An MP4's index may be at its end. Other formats can be read straight through.
        if self.size and not self._has_ranges and self.start[4:8] == b"ftyp":
            self._kept = tempfile.TemporaryFile()  # noqa: SIM115 (closed in `close`)
            self._kept.write(self.start)

    def seekable(self) -> bool:
        return self._kept is not None or (self._has_ranges and self.size is not None)

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.size or 0)[whence]
        return self._position

    def read(self, count: int = _CHUNK) -> bytes:
        """Up to `count` bytes. It never raises, since it is called from inside FFmpeg."""
        data = b""
        try:
            data = self.start[self._position :][:count] or self._read(count)
        except Unavailable as error:
            self._client.losses.append(str(error))
            self._is_lost = True
        self._position += len(data)
        return data

    def close(self) -> None:
        self._hang_up()
        if self._kept:
            self._kept.close()

    def _read(self, count: int) -> bytes:
        if not self._kept:
            return self._fetch(self._position, count)
        while (end := self._kept.seek(0, io.SEEK_END)) <= self._position:
            if not self._kept.write(self._fetch(end)):
                break
        self._kept.seek(self._position)
        return self._kept.read(count)

    def _fetch(self, offset: int, count: int = _CHUNK) -> bytes:
        give_up, timeout = time.monotonic() + PATIENCE, PATIENCE
        while not (self._is_lost or self._client.stop.is_set()):
            try:
                return self._attempt(offset, count, timeout)
            except (OSError, HTTPException, ValueError) as error:
                self._hang_up()
                is_first = timeout == PATIENCE
                has_time = is_first or time.monotonic() < give_up
                if not (self._may_retry and has_time and _may_pass(error)):
                    raise Unavailable(_cause(error)) from None
                timeout = PATIENCE / 2
                self._client.stop.wait(0 if is_first else _PAUSE)
        return b""

    def _attempt(self, offset: int, count: int, timeout: float) -> bytes:
        if self.size is not None and offset >= self.size:
            return b""
        ahead = offset - self._reached
        if not self._response or ahead < 0 or (self._has_ranges and ahead > _WORTH_A_REQUEST):
            self._connect(offset, timeout)
        assert self._response
        while not self._client.stop.is_set():
            skipped = offset - self._reached
            data = self._response.read1(min(skipped, _CHUNK) or count)
            self._reached += len(data)
            if not data and (skipped or self.size is not None) and offset != self.size:
                raise ConnectionResetError
            if not skipped:
                return data
        return b""

    def _connect(self, offset: int, timeout: float) -> None:
        self._hang_up()
        self._response = response = self._client.get(self._url, offset, timeout)
        part = re.match(r"bytes (\d+)-\d+/(\d+)?", response.headers.get("Content-Range", ""))
        self._has_ranges, self._reached = bool(part), int(part[1]) if part else 0
        size = (int(part[2]) if part[2] else None) if part else response.length
        if self._reached > offset or (offset and size != self.size):
            raise Unavailable("the file changed while it was being read")
        self.size, self.final_url = size, response.url
        self.content_type = response.headers.get_content_type()

    def _hang_up(self) -> None:
        if self._response:
            with suppress(OSError):
                self._response.close()
        self._response = None


def _reason(error: Exception) -> object:
    is_wrapped = isinstance(error, URLError) and not isinstance(error, HTTPError)
    return getattr(error, "reason", error) if is_wrapped else error


def _may_pass(error: Exception) -> bool:
    if isinstance(error, HTTPError):
        return error.code in _WORTH_RETRYING
    # A certificate's failure is a ValueError too.
    return not isinstance(_reason(error), str | ValueError | InvalidURL)


def _cause(error: Exception) -> str:
    match _reason(error):
        case HTTPError(code=code, reason=reason):
            return f"the server answered {code} {reason}"
        case ssl.SSLCertVerificationError(verify_message=message):
            return f"its certificate is not trusted ({message}); SSL_CERT_FILE can name your own CA"
        case TimeoutError():
            return "no answer"
        case str() | ValueError() | InvalidURL():
            return "that is not a usable HTTP address"
        case OSError(strerror=str(text)):
            return text
    return "the connection broke"
