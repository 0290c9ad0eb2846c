"""A stream behind a URL: MJPEG over HTTP, RTSP, and whatever else FFmpeg reads."""

import logging
import threading
from collections.abc import Iterator
from contextlib import suppress

from ..errors import InputError
from ..libraries.ffmpeg import av
from ..pictures.frame import Frame
from .base import Frames, Sound, Source, SourceInfo
from .demuxer import Demuxer
from .display import displayed
from .names import is_http
from .realtime import Feed, Playback
from .tracks import decoder_for, main_track
from .video import VideoFile

_log = logging.getLogger(__name__)

_LOW_LATENCY = {"fpsprobesize": "0", "analyzeduration": "1000000", "rtsp_flags": "prefer_tcp"}


def open_url(url: str, every_frame: bool = False) -> Source:
    """A URL with a known length is a file. With `every_frame`, so is any that can wait for us."""
    demuxer = Demuxer(url, _LOW_LATENCY, as_feed=True)
    if demuxer.has_length or (every_frame and is_http(url) and "jpeg" not in demuxer.format):
        demuxer.close()
        return VideoFile(url)
    return Stream(url, demuxer)


class Stream(Feed):
    def __init__(self, url: str, first: Demuxer) -> None:
        super().__init__(first.name)
        try:
            main_track(first.container, first.name)
        except InputError:
            first.close()
            raise
        self._url, self._has_sound = url, bool(first.container.streams.audio)
        self._opened: Demuxer | None = first

    def sound(self) -> Sound | None:
        if self._has_sound:
            _log.warning("%s is live: left out its sound", self.info.name)
        return None

    def connect(self, done: threading.Event) -> Frames:
        demuxer = self._opened or Demuxer(self._url, _LOW_LATENCY, as_feed=True, stop=done)
        self._opened, demuxer.stop = None, done
        with demuxer, suppress(av.FFmpegError):
            track = main_track(demuxer.container, demuxer.name)
            frames = displayed(_decoded(demuxer, track), track.sample_aspect_ratio, demuxer.name)
            # A segment arrives all at once, and only its last frame would be the newest.
            yield from Playback(_Segments(self.info, frames)) if demuxer.format == "hls" else frames


class _Segments(Source):
    def __init__(self, info: SourceInfo, frames: Iterator[Frame]) -> None:
        self.info, self._frames = info, frames

    def read(self, start: float, end: float) -> Frames:
        yield from self._frames


def _decoded(demuxer: Demuxer, track: av.VideoStream) -> Iterator[tuple[float, av.VideoFrame]]:
    decoder = decoder_for(track)
    for packet in (each for each in demuxer.packets() if each.stream.index == track.index):
        with suppress(av.InvalidDataError):  # One broken picture does not end a stream.
            yield from ((frame.time or 0.0, frame) for frame in decoder.decode(packet))
