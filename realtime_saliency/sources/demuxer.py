"""A file or URL, open in FFmpeg: its packets, and what was lost on their way."""

import logging
import queue
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from .. import interrupts
from ..errors import InputError
from ..libraries.ffmpeg import av
from .kinds import MEDIA_SUFFIXES
from .names import is_http, without_secrets
from .playlists import LIST_FORMATS
from .timeline import without_jumps

if TYPE_CHECKING:
    from .download import Client, Download
    from .hls import Parts

Result = TypeVar("Result")

_log = logging.getLogger(__name__)

STALL = 3.0  # seconds without a packet that are worth reporting
_GLANCE = 0.1  # seconds between looks for a signal
_TIMEOUTS: Any = (6.0, 10.0)  # seconds to open and to read, for protocols other than HTTP
_SELF_CONTAINED = ",".join(av.formats_available - LIST_FORMATS)
_JOINABLE = ("mpegts", "mpeg")  # Recordings can be joined end to end, each with its own clock.
# PyAV 18 refuses a file whose tags are not UTF-8, unless told otherwise. Later ones do not.
_ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
)


class Demuxer:
    """Opens a path, or a URL given as a string.

    FFmpeg cannot be interrupted while it waits for a network. So for a URL it runs on a thread of
    its own, which is left to end by itself when a signal comes.

    Args:
        options: FFmpeg's own.
        as_feed: A first contact or a live feed, which fails at once. A file is retried.
        stop: Setting this ends any wait, with CancelledError.
    """

    container: av.container.InputContainer

    def __init__(
        self,
        location: Path | str,
        options: Mapping[str, str] | None = None,
        as_feed: bool = False,
        stop: threading.Event | None = None,
    ) -> None:
        self.name, self._as_feed = without_secrets(location), as_feed
        self.stop, self._closed = stop or threading.Event(), threading.Event()
        self.shifts: dict[int, Fraction] = {}  # by which each track's leaps have been closed up
        self._client: Client | None = None
        self._download: Download | None = None
        self._parts: Parts | None = None
        self._calls: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]]] | None = None
        if isinstance(location, str):
            self._calls = queue.SimpleQueue()
            threading.Thread(target=self._serve, name="demux", daemon=True).start()
        try:
            self._call(lambda: self._open(location, dict(options or {})))
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def format(self) -> str:
        return self.container.format.name.split(",")[0]

    @property
    def has_length(self) -> bool:
        if self._parts:
            return not self._parts.is_live
        size = self._download.size if self._download else self.container.size
        return bool(self.container.duration or (size or 0) > 0)

    @property
    def is_joinable(self) -> bool:
        return self.format in _JOINABLE or bool(self._parts and self._parts.is_joined)

    @property
    def is_unfinished_playlist(self) -> bool:
        return bool(self._parts and self._parts.is_unfinished)

    @property
    def losses(self) -> list[str]:
        """Why each part that never arrived did not. It grows as the packets are read."""
        return self._client.losses if self._client else []

    def packets(self) -> Iterator[av.Packet]:
        """Every packet that holds data. A feed that stalls just ends."""
        packets = self._with_data()
        return without_jumps(packets, self.shifts) if self.is_joinable else packets

    def seek(self, stamp: int, stream: av.VideoStream) -> None:
        self._call(lambda: self.container.seek(stamp, stream=stream))

    def close(self) -> None:
        self._closed.set()
        if self._calls:
            self._calls.put((Future(), self._release))
        else:
            self._release()

    def _release(self) -> None:
        if hasattr(self, "container"):
            self.container.close()
        if self._download:
            self._download.close()

    def _with_data(self) -> Iterator[av.Packet]:
        packets = (packet for packet in self.container.demux() if packet.size)
        patience = STALL if self._as_feed and not self._parts else None
        # PyAV trips at the end if damage made a stream appear midway.
        with suppress(IndexError, _Stalled):
            while packet := self._call(lambda: next(packets, None), patience):
                yield packet

    def _open(self, location: Path | str, options: dict[str, str]) -> None:
        try:
            file, settings = self._target(location)
            settings["options"] = options | settings.get("options", {})
            self.container = av.open(file, **settings, **_ANY_TAGS)
            return
        except av.FFmpegError as error:
            cause = "no answer" if isinstance(error, av.ExitError) else error.strerror
            if isinstance(location, Path) and not self._parts:
                cause = _diagnose(location)
            elif self._download and not self._parts:
                cause = _diagnosis(self._download.start)
        except OSError as error:
            cause = error.strerror or str(error)
        # Raised out here because FFmpeg's own error quotes the URL, password and all.
        raise InputError(f"cannot read {self.name}: {self.losses[0] if self.losses else cause}")

    def _target(self, location: Path | str) -> tuple[Any, dict[str, Any]]:
        """What to give `av.open`."""
        if isinstance(location, Path):
            name, suffix = f"file:{location.absolute()}", location.suffix.lower()
            if suffix in (".m3u", ".m3u8"):
                return name, self._playlist_settings(is_local=True)
            # Without these, "take1: x.mp4" reads as a protocol and "%d" as a frame number.
            options = {"pattern_type": "none"}
            options["resync_size"] = str(2**31 - 1)  # A transport stream goes on past any hole.
            if suffix in MEDIA_SUFFIXES:  # What is named as a video reads no other.
                options["format_whitelist"] = _SELF_CONTAINED
            return name, {"options": options}
        if not is_http(location):
            return location, {"timeout": _TIMEOUTS, "options": _tls_options()}
        from . import download, hls

        self._client = download.Client(self._closed)
        try:
            self._download = file = download.Download(self._client, location, not self._as_feed)
        except download.Unavailable as error:
            raise OSError(str(error)) from None
        if hls.SIGNATURE.match(file.start):
            return location, self._playlist_settings(is_local=False)
        form = "mpjpeg" if file.content_type.startswith("multipart/") else None
        return file, {"format": form, "options": {"format_whitelist": _SELF_CONTAINED}}

    def _playlist_settings(self, is_local: bool) -> dict[str, Any]:
        from . import download, hls

        self._client = self._client or download.Client(self._closed)
        self._parts = hls.Parts(self._client, is_local, must_end=not self._as_feed)
        options = hls.OPTIONS | ({} if self._as_feed else {"live_start_index": "0"})
        return {"format": "hls", "io_open": self._parts, "options": options}

    def _call(self, function: Callable[[], Result], patience: float | None = None) -> Result:
        if not self._calls:
            return function()
        future: Future[Result] = Future()
        self._calls.put((future, function))
        began, is_reported = time.monotonic(), self._as_feed
        while True:
            with suppress(TimeoutError):
                future.exception(_GLANCE)
            if future.done():
                return future.result()
            interrupts.check()
            if self.stop.is_set():
                raise CancelledError
            waited = time.monotonic() - began
            if patience and waited > patience:
                raise _Stalled
            if waited > STALL and not is_reported and not (self._parts and self._parts.is_live):
                is_reported = True
                _log.warning("%s has stalled; retrying", self.name)

    def _serve(self) -> None:
        assert self._calls
        function = None
        while function != self._release:
            future, function = self._calls.get()
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)


class _Stalled(Exception):
    pass


def _tls_options() -> dict[str, str]:
    """For RTSPS and RTMPS. PyAV 18 trusts any certificate, and 19 looks for its CAs elsewhere."""
    import ssl

    import certifi

    return {"tls_verify": "1", "ca_file": ssl.get_default_verify_paths().cafile or certifi.where()}


def _diagnose(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return _diagnosis(file.read(512))
    except OSError as error:
        return error.strerror or str(error)


def _diagnosis(head: bytes) -> str:
    if not head:
        return "the file is empty"
    if head[4:8] == b"ftyp":
        return "the MP4 has no index (moov), so it was not finished; copy or record it again"
    if not re.search(rb"[\x00-\x08]", head[:512]):
        return "it is text, not a video or a picture"
    return "it is damaged, or not a video or a picture"
