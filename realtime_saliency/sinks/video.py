"""An annotated video, drawn in YUV and encoded on a thread of its own."""

import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction

from ..core import Frame, Saliency
from ..errors import OutputError
from ..libraries.ffmpeg import av
from ..options import Quality
from ..overlay.overlay import Overlay
from ..sources.base import Source
from ..sources.video import VideoFile
from .base import Sink
from .canvas import Canvas
from .files import OutputFile
from .formats import FORMATS, encoder_options
from .provenance import mark_for
from .soundtrack import Soundtrack

_QUEUE = 3  # frames waiting; one more is being drawn, one held back and one encoded
_TICK = Fraction(1, 90_000)  # exact for every usual rate, NTSC's included


class VideoSink(Sink):
    """`live` trades size for a file that is playable at every moment, and has no sound."""

    def __init__(
        self,
        file: OutputFile,
        source: Source,
        overlay: Overlay,
        quality: Quality = "normal",
        live: bool = False,
    ) -> None:
        super().__init__(file.path)
        self._file, self._source, self._overlay = file, source, overlay
        self._quality, self._live = quality, live
        self._format = FORMATS[file.path.suffix.lower()]
        self._jobs: deque[Future[None]] = deque()
        self._soundtrack: Soundtrack | None = None
        self._durations: dict[int, int] = {}  # by timestamp, for frames inside the encoder
        self._held: av.VideoFrame | None = None
        self._last_stamp = -1

    def _open(self, frame: Frame, saliency: Saliency) -> None:
        self._canvas = Canvas(frame, self._overlay, _QUEUE + 3)
        if self._live:
            options = {"flush_packets": "1", **self._format.live_options}
        else:
            options = {"movflags": "faststart"} if self._format.container in ("mp4", "mov") else {}
        path = f"file:{self._file.begin().absolute()}"
        self._container = av.open(path, "w", self._format.container, container_options=options)
        self._cleanup.callback(self._checked, self._container.close)
        try:
            self._checked(self._add_streams)
        except OutputError:
            self._file.discard()
            raise
        self._encoder = ThreadPoolExecutor(1, "encode")
        self._cleanup.callback(self._finish)

    def _add_streams(self) -> None:
        codec = self._format.video_codec
        options = encoder_options(codec, self._quality, self._live)
        stream = self._container.add_stream(codec, self._source.rate, options, time_base=_TICK)
        assert isinstance(stream, av.VideoStream)
        self._canvas.describe(stream.codec_context)
        stream.codec_context.time_base = _TICK
        stream.codec_context.thread_type = "SLICE" if self._live else "FRAME"
        self._stream = stream
        if isinstance(self._source, VideoFile) and not self._live:
            self._soundtrack = Soundtrack(self._source, self._container, self._format)
            self._cleanup.callback(self._soundtrack.close)
        self._container.metadata["comment"] = mark_for(self._source.paths)
        self._container.start_encoding()

    def _write(self, frame: Frame, saliency: Saliency) -> None:
        drawn = self._canvas.draw(frame, saliency)
        self._last_stamp = max(round(frame.time / _TICK), self._last_stamp + 1)
        drawn.pts, drawn.time_base = self._last_stamp, _TICK
        self._jobs.append(self._encoder.submit(self._checked, self._advance, drawn, drawn.pts))
        while self._jobs and (len(self._jobs) > _QUEUE or self._jobs[0].done()):
            self._jobs.popleft().result()

    def _advance(self, following: av.VideoFrame | None, stamp: int) -> None:
        """Encode the frame held back, whose duration is known only now."""
        held, self._held = self._held, following
        if held is not None and held.pts is not None:
            self._durations[held.pts] = stamp - held.pts
            self._encode(held)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            assert packet.pts is not None
            packet.duration = self._durations.pop(packet.pts, 0)
            if self._soundtrack:
                self._soundtrack.write_until(packet.pts * _TICK)
            self._container.mux(packet)

    def _finish(self) -> None:
        self._encoder.shutdown()
        for job in self._jobs:
            job.result()
        self._checked(self._flush)

    def _flush(self) -> None:
        source = self._source
        until = source.shown_until() if self._ended_well and not self._live else 0
        end = round(until / _TICK)
        end = end if end > self._last_stamp else self._last_stamp + round(1 / source.rate / _TICK)
        self._advance(None, end)
        self._encode(None)
        if self._soundtrack and not self._ended_well:
            self._soundtrack.finish(end * _TICK)
        elif self._soundtrack:  # The sound may outlast the picture.
            cut = max(source.end - source.offset, until)
            self._soundtrack.finish(None if math.isinf(cut) else Fraction(cut))

    def _checked(self, step: Callable[..., None], *arguments: object) -> None:
        try:
            step(*arguments)
        except av.FFmpegError as error:
            raise OutputError(f"cannot write {self._file.path}: {error.strerror}") from error
