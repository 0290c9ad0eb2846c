"""A stream behind a URL: MJPEG over HTTP, RTSP, and whatever else FFmpeg reads."""

import logging
from collections.abc import Iterator
from contextlib import suppress

from ..libraries.ffmpeg import av
from ..pictures.frame import Frame
from .base import Frames, Sound, Source, SourceInfo
from .containers import open_container, packets_of, video_stream
from .display import displayed
from .names import without_secrets
from .realtime import Feed, Playback
from .video import VideoFile

_log = logging.getLogger(__name__)

_LOW_LATENCY = {"fpsprobesize": "0", "analyzeduration": "1000000", "rtsp_flags": "prefer_tcp"}
_IN_SEGMENTS = ("hls", "dash")


def open_url(url: str, every_frame: bool = False) -> Source:
    """A URL with a known length is a file. With `every_frame`, so is any that can wait for us."""
    container = open_container(url, **_LOW_LATENCY)
    form = container.format.name
    has_length = container.duration or (form not in _IN_SEGMENTS and (container.size or 0) > 0)
    if has_length or (every_frame and url.lower().startswith("http") and "jpeg" not in form):
        container.close()
        return VideoFile(url)
    return Stream(url, container)


class Stream(Feed):
    def __init__(self, url: str, container: av.container.InputContainer) -> None:
        super().__init__(without_secrets(url))
        video_stream(container, self.info.name)
        self._url, self._has_sound = url, bool(container.streams.audio)
        self._opened: av.container.InputContainer | None = container

    def sound(self) -> Sound | None:
        if self._has_sound:
            _log.warning("%s is live: left out its sound", self.info.name)
        return None

    def connect(self) -> Frames:
        container, self._opened = self._opened or open_container(self._url, **_LOW_LATENCY), None
        with container, suppress(av.FFmpegError):
            stream = video_stream(container, self.info.name)
            frames = displayed(_decoded(container, stream), stream.sample_aspect_ratio)
            in_segments = container.format.name in _IN_SEGMENTS
            # A segment arrives all at once, and only its last frame would be the newest.
            yield from Playback(_Segments(self.info, frames)) if in_segments else frames


class _Segments(Source):
    def __init__(self, info: SourceInfo, frames: Iterator[Frame]) -> None:
        self.info, self._frames = info, frames

    def read(self, start: float, end: float) -> Frames:
        yield from self._frames


def _decoded(
    container: av.container.InputContainer, stream: av.VideoStream
) -> Iterator[tuple[float, av.VideoFrame]]:
    for packet in (each for each in packets_of(container) if each.stream.index == stream.index):
        with suppress(av.InvalidDataError):  # One broken picture does not end a stream.
            yield from ((frame.time or 0.0, frame) for frame in stream.codec_context.decode(packet))
