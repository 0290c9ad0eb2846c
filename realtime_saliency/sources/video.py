"""A video file, on disk or behind a URL."""

import itertools
import os
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from ..core import ASSUMED_FPS
from ..errors import InputEndedEarly, InputError
from ..libraries.ffmpeg import av
from .base import Frames, Source
from .containers import open_container, video_stream
from .display import displayed
from .names import without_secrets
from .prefetch import prefetch
from .timeline import REORDER_DEPTH, timed

_STATES_ITS_LENGTH = ("mov", "matroska", "avi", "flv", "asf")  # Others have it estimated.
_MAY_START_ANYWHERE = ("mpegts", "mpeg", "h264", "hevc")
_THREADS = min((os.cpu_count() or 1) + 1, 6)  # Each holds frames, and more gain little.


class VideoFile(Source):
    def __init__(self, location: Path | str) -> None:
        self.location, self.name = location, without_secrets(location)
        self.paths = [location] if isinstance(location, Path) else []
        with open_container(location) as container:
            stream = video_stream(container, self.name)
            self._format = container.format.name.split(",")[0]
            self.rate = stream.guessed_rate or stream.average_rate or Fraction(ASSUMED_FPS)
            if self.rate > 240 and stream.average_rate:  # A guess from uneven timestamps.
                self.rate = stream.average_rate
            self.time_base = stream.time_base or 1 / self.rate
            self.stream_index = stream.index
            ticks = stream.frames if self._format == "avi" else stream.duration
            self._video_length = float(ticks * self.time_base) if ticks else None
            self.duration = self._video_length or (container.duration or 0) / av.time_base or None
        self.origin = Fraction(0)  # the first frame's timestamp, in seconds
        self.last_duration = 1 / self.rate  # of the latest frame read
        self._damage_times: list[float] = []
        self._cut_off = False

    def read(self) -> Frames:
        return prefetch(self._displayed())

    def reached_end_of_excerpt(self) -> None:
        self._report_damage()

    def _displayed(self) -> Frames:
        self._damage_times, self._cut_off = [], False
        with open_container(self.location) as container:
            stream = container.streams[self.stream_index]
            assert isinstance(stream, av.VideoStream)
            stream.thread_type, stream.thread_count = "AUTO", self.decoder_threads or _THREADS
            frame = None
            for frame in displayed(self._timed(container, stream), stream.sample_aspect_ratio):
                yield frame
        if frame and self._cut_off:
            stated = f" of {self.duration:.2f} s" if self.duration else ""
            read = f"{frame.time + self.last_duration:.2f} s{stated} ({frame.index + 1} frames)"
            raise InputEndedEarly(f"{self.name} is cut off: read {read}")
        self._report_damage()

    def _report_damage(self) -> None:
        if times := [time for time in self._damage_times if self.start - 1 <= time < self.end]:
            raise InputEndedEarly(
                f"{self.name} is damaged: {len(times)} frames are broken or missing, "
                f"from {times[0]:.2f} s on; the rest was read"
            )

    def _timed(
        self, container: av.container.InputContainer, stream: av.VideoStream
    ) -> Iterator[tuple[float, av.VideoFrame]]:
        def from_here() -> Iterator[tuple[Fraction, av.VideoFrame]]:
            depth = REORDER_DEPTH if stream.codec_context.has_b_frames else 0
            return timed(self._decode(container, stream), self.time_base, 1 / self.rate, depth)

        frames = from_here()
        if (first := next(frames, None)) is None:
            raise InputError(f"{self.name} is damaged: not one frame can be decoded")
        self.origin = first[0]
        # Some containers land after the time asked for, so aim earlier until one does not.
        for margin in (0, 2, 8, 32, self.start) if self.start > 2 and self.duration else ():
            target = self.origin + Fraction(self.start - margin)
            try:
                container.seek(int(target / self.time_base), stream=stream)
            except av.FFmpegError:
                break
            frames = from_here()
            first = next(frames, None)
            self._damage_times.clear()
            if first and first[0] - self.origin <= self.start:
                break
        for time, frame in itertools.chain([first] if first else [], frames):
            self.last_duration = frame.duration * self.time_base or 1 / self.rate
            yield float(time - self.origin), frame

    def _decode(
        self, container: av.container.InputContainer, stream: av.VideoStream
    ) -> Iterator[av.VideoFrame]:
        """Every frame that can be had, noting the damage on the way."""
        started = self._format not in _MAY_START_ANYWHERE
        for packet in itertools.chain(self._packets(container, stream), [None]):
            try:
                frames = stream.codec_context.decode(packet)
                broken = any(frame.is_corrupt for frame in frames)
            except av.FFmpegError:
                frames, broken = [], True
            if started and (broken or (packet is not None and packet.is_corrupt)):
                self._damage_times.append(max(0.0, self._position - float(self.origin)))
            started = started or bool(frames)
            yield from frames

    def _packets(
        self, container: av.container.InputContainer, stream: av.VideoStream
    ) -> Iterator[av.Packet]:
        ends: dict[int, float] = {}  # the latest time that each stream reaches
        self._position = 0.0
        try:
            for packet in container.demux():
                stamp = packet.dts if packet.pts is None else packet.pts
                index = packet.stream.index
                if stamp is not None and packet.time_base:
                    end = float((stamp + (packet.duration or 0)) * packet.time_base)
                    ends[index] = max(end, ends.get(index, end))
                if index == stream.index and packet.size:
                    self._position = ends.get(index, 0.0)
                    yield packet
        except av.FFmpegError:
            self._cut_off = True
        if self._format in _STATES_ITS_LENGTH and self.duration:
            # A container's length covers all its streams, and the sound may outlast the picture.
            video_end = ends.get(stream.index, 0) - float((stream.start_time or 0) * self.time_base)
            reached = video_end if self._video_length else max(ends.values(), default=0)
            self._cut_off |= reached < self.duration - max(2.5 / float(self.rate), 0.05)
