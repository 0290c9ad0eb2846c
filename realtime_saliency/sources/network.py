"""A stream behind a URL: MJPEG over HTTP, RTSP, and whatever else FFmpeg reads."""

from collections.abc import Iterator
from contextlib import suppress

from ..libraries.ffmpeg import av
from .base import Custom, Frames, Source
from .containers import open_container, packets_of, video_stream
from .display import displayed
from .names import without_secrets
from .realtime import Feed, Playback
from .video import VideoFile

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
        video_stream(container, self.name)
        self._url, self.has_sound = url, bool(container.streams.audio)
        self._opened: av.container.InputContainer | None = container

    def connect(self) -> Frames:
        container, self._opened = self._opened or open_container(self._url, **_LOW_LATENCY), None
        with container, suppress(av.FFmpegError):
            stream = video_stream(container, self.name)
            frames = displayed(_decoded(container, stream), stream.sample_aspect_ratio)
            # A segment arrives all at once, and only its last frame would be the newest.
            yield from Playback(Custom(frames)) if container.format.name in _IN_SEGMENTS else frames


def _decoded(
    container: av.container.InputContainer, stream: av.VideoStream
) -> Iterator[tuple[float, av.VideoFrame]]:
    for packet in (each for each in packets_of(container) if each.stream.index == stream.index):
        with suppress(av.InvalidDataError):  # One broken picture does not end a stream.
            yield from ((frame.time or 0.0, frame) for frame in stream.codec_context.decode(packet))
