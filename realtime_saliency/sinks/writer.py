"""Encoding and muxing video, on a thread of its own."""

import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from fractions import Fraction

from ..core import Size
from ..errors import OutputError
from ..libraries.ffmpeg import av
from ..outputs.atomic import OutputFile
from ..sources.base import Sound, SourceInfo
from .faststart import put_index_first
from .formats import FORMATS, Compression, encoder_options, muxer_options
from .soundtrack import Soundtrack

_QUEUE = 3
FRAMES_IN_USE = _QUEUE + 3  # Beside those waiting, one is being filled, one held and one encoded.
_TICK = Fraction(1, 90_000)  # exact for every usual rate, NTSC's included
_JITTER = 180  # ticks by which even durations differ, if their times were in milliseconds
_TAGS = {"bt709": 1, "bt601": 6}  # ITU-T H.273
_LIMITED_RANGE = 1
_PICTURE = av.video.frame.PictureType
_LEAST_LEAD = 6000  # ticks: two frames at 30 a second, since an uneven rate may be overstated


class VideoWriter:
    """Takes 4:2:0 frames of one size, and keeps each one's time."""

    def __init__(
        self,
        file: OutputFile,
        size: Size,
        matrix: str,
        info: SourceInfo,
        sound: Sound | None,
        compression: Compression,
        live: bool = False,
    ) -> None:
        self._file, self._sound = file, sound
        self._interval = round(1 / info.rate / _TICK)
        self._jobs: deque[Future[None]] = deque()
        self._durations: dict[int, int] = {}  # by timestamp, for frames inside the encoder
        self._turns: deque[tuple[int, int]] = deque()  # their timestamps and durations, as shown
        self._duration_before = 0
        self._held: av.VideoFrame | None = None
        self._last_stamp = -1
        self._soundtrack: Soundtrack | None = None
        form, name = FORMATS[file.path.suffix.lower()], f"file:{file.begin().absolute()}"
        self._format, self._gets_index_first = form, form.container in ("mp4", "mov") and not live
        muxing = muxer_options(form.container, live)
        self._container = av.open(name, "w", form.container, container_options=muxing)
        try:
            with self._errors_named(f" at {size[0]}x{size[1]}"):
                options = encoder_options(form.video_codec, compression, live)
                stream = self._container.add_stream(form.video_codec, info.rate, options)
                assert isinstance(stream, av.VideoStream)
                self._stream = _described(stream, size, matrix, live)
                if sound:
                    self._soundtrack = Soundtrack(sound, info.name, self._container, form)
                self._container.start_encoding()
        except BaseException:
            self._close_files()
            file.discard()
            raise
        # With B-frames, this many ticks pass between a frame's turn to be decoded and its time.
        is_reordered = self._stream.codec_context.has_b_frames
        self._lead = max(2 * self._interval, _LEAST_LEAD) if is_reordered else 0
        self._encoder = ThreadPoolExecutor(1, "encode")

    def write(self, frame: av.VideoFrame, time: float) -> None:
        """The frame must stay as it is until `FRAMES_IN_USE` more have been filled."""
        self._last_stamp = max(round(time / _TICK), self._last_stamp + 1)
        frame.pts, frame.time_base = self._last_stamp, _TICK
        self._jobs.append(self._encoder.submit(self._advance, frame, frame.pts))
        with self._errors_named():
            while self._jobs and (len(self._jobs) > _QUEUE or self._jobs[0].done()):
                self._jobs.popleft().result()

    def close(self, last_duration: float | None) -> None:
        """With no duration for the last frame, the work broke off, and the sound stops with it."""
        try:
            with self._errors_named():
                self._encoder.shutdown()
                for job in self._jobs:
                    job.result()
                self._flush(last_duration)
        finally:
            self._close_files()
        if last_duration is not None and self._gets_index_first:
            with self._errors_named():
                put_index_first(self._file.partial, self._format.container)

    def _close_files(self) -> None:
        if self._soundtrack:
            self._soundtrack.close()
        with self._errors_named():
            self._container.close()

    def _advance(self, following: av.VideoFrame | None, stamp: int) -> None:
        """Encode the frame held back, whose duration is known only now."""
        held, self._held = self._held, following
        if held is not None and held.pts is not None:
            duration = self._durations[held.pts] = stamp - held.pts
            self._turns.append((held.pts, duration))
            if self._lead:
                held.pict_type = self._picture_type(duration, is_last=following is None)
            self._duration_before = duration
            self._encode(held)

    def _picture_type(self, duration: int, is_last: bool) -> int:
        """A B-frame changes turns with the frame after it. Forbid that where times would suffer."""
        if is_last and abs(duration - self._duration_before) > _JITTER:
            return _PICTURE.I  # The frame that is decoded last gets the last duration.
        return _PICTURE.P if duration > self._lead else _PICTURE.NONE

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            assert packet.pts is not None
            packet.duration = self._durations.pop(packet.pts, 0)
            stamp, duration = self._turns.popleft()
            if self._format.container in ("mp4", "mov"):
                # An MP4 takes its length and durations from the times of decoding. x264 puts those
                # a frame early, which at an uneven rate is no fixed time.
                packet.dts, packet.duration = stamp - self._lead, duration
            if self._soundtrack:
                self._soundtrack.write_until(packet.pts * _TICK)
            self._container.mux(packet)

    def _flush(self, last_duration: float | None) -> None:
        ticks = round((last_duration or 0) / _TICK)
        end = self._last_stamp + (ticks if ticks > 0 else self._interval)
        self._advance(None, end)
        self._encode(None)
        if self._soundtrack and self._sound:
            # The sound may outlast the picture.
            cut = max(end * _TICK, 0 if last_duration is None else self._sound.end)
            self._soundtrack.finish(None if math.isinf(cut) else Fraction(cut))

    @contextmanager
    def _errors_named(self, how: str = "") -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise OutputError(f"cannot write {self._file.path}{how}: {error.strerror}") from error


def _described(stream: av.VideoStream, size: Size, matrix: str, live: bool) -> av.VideoStream:
    encoder = stream.codec_context
    encoder.width, encoder.height = size
    encoder.pix_fmt, encoder.color_range = "yuv420p", _LIMITED_RANGE
    encoder.colorspace = _TAGS[matrix]
    encoder.color_primaries = encoder.color_trc = _TAGS["bt709"]
    stream.time_base = encoder.time_base = _TICK
    encoder.thread_type = "SLICE" if live else "FRAME"
    return stream
