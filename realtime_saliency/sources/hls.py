"""Fetching an HLS playlist's parts for FFmpeg, so that none is lost unnoticed."""

import io
import re
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import urljoin
from urllib.request import urlopen

from ..libraries.ffmpeg import av
from .download import PATIENCE, Client, Download, Unavailable
from .names import is_http, without_secrets

SIGNATURE = re.compile(rb"(\xef\xbb\xbf)?#EXTM3U")
OPTIONS = {
    "http_persistent": "0",  # These two need FFmpeg's own client.
    "http_multiple": "0",
    "analyzeduration": "1000000",  # microseconds; to probe further may be to wait for a live one
}

_END = "#EXT-X-ENDLIST"
_ADDRESS = re.compile(r'(?<=URI=")[^"]+|^[^#\s][^\r\n]*', re.MULTILINE)
_LARGEST_PLAYLIST = 1 << 26


class Parts:
    """PyAV's `io_open` for one playlist. A part that cannot be had is noted, and reads as empty.

    Args:
        must_end: A live playlist that stops growing is ended, where a feed would wait for it.
    """

    def __init__(self, client: Client, is_local: bool, must_end: bool) -> None:
        self._client, self._is_local, self._must_end = client, is_local, must_end
        self._versions: dict[str, tuple[str, float]] = {}  # each playlist, and when it last grew
        self.is_live = self.is_joined = self.is_unfinished = False

    def __call__(self, url: str, _: int, options: dict[str, str]) -> Any:
        url = re.sub(r"^crypto[+:]", "", url)
        try:
            with closing(self._open(url)) as file:
                data = _span(file, options)
            if "key" in options:
                return io.BytesIO(_decrypted(data, options))
            if SIGNATURE.match(data) and len(data) < _LARGEST_PLAYLIST:
                data = self._playlist(url, getattr(file, "final_url", url), data)
            return io.BytesIO(data)
        except (Unavailable, OSError, ValueError, av.FFmpegError) as error:
            name = without_secrets(url).rpartition("/")[2].strip(".") or "a part"
            self._client.losses.append(f"{name}: {getattr(error, 'strerror', None) or error}")
            return io.BytesIO()

    def _open(self, url: str) -> Any:
        if url.startswith("data:"):  # a key, written into the playlist
            return urlopen(url)
        if self._is_local and url.startswith("file:"):
            return Path(url.removeprefix("file:")).open("rb")
        if self._is_local or not is_http(url):
            raise Unavailable("a playlist may not mix local files and URLs")
        return Download(self._client, url, is_known=True, is_finite=True)

    def _playlist(self, url: str, final_url: str, data: bytes) -> bytes:
        text = data.decode("utf-8-sig", "surrogateescape")
        self.is_joined |= bool(re.search(r"#EXT-X-DISCONTINUITY\s", text))
        if final_url != url:  # FFmpeg would look for the parts beside the first address.
            text = _ADDRESS.sub(lambda found: urljoin(final_url, found[0]), text)
        if (target := re.search(r"#EXT-X-TARGETDURATION:\s*(\d+)", text)) and _END not in text:
            self.is_unfinished, self.is_live = self._is_local, not self._is_local
            if self._is_local or (self._must_end and self._has_stopped(url, text, int(target[1]))):
                text += f"\n{_END}\n"
        return text.encode("utf-8", "surrogateescape")

    def _has_stopped(self, url: str, text: str, segment_length: int) -> bool:
        if text != self._versions.get(url, ("",))[0]:
            self._versions[url] = text, time.monotonic()
        silence = time.monotonic() - self._versions[url][1]
        if has_stopped := silence > max(PATIENCE, 3 * segment_length):
            self._client.losses.append("the playlist stopped growing, and has no end")
        return has_stopped


def _span(file: Any, options: dict[str, str]) -> bytes:
    """The whole file, or the range of a URL that FFmpeg asks for. In a local file, it seeks."""
    start, end = 0, 1 << 62
    if isinstance(file, Download) and "end_offset" in options:
        start, end = file.seek(int(options["offset"])), int(options["end_offset"])
    data = bytearray()
    while (rest := end - start - len(data)) and (chunk := file.read(min(rest, 1 << 16))):
        data += chunk
    return bytes(data)


def _decrypted(data: bytes, options: dict[str, str]) -> bytes:
    """AES-128, by FFmpeg's crypto protocol, which reads only what has a name."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "part")).write_bytes(data)
        keys = {name: options[name] for name in ("key", "iv")}
        with av.open(f"crypto+file:{path}", format="data", options=keys) as file:
            return b"".join(map(bytes, file.demux()))
