"""A video file, on disk or behind a URL."""

import itertools
import math
import os
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from ..core import ASSUMED_FPS
from ..errors import InputEndedEarly, InputError
from ..libraries.ffmpeg import av
from .base import Frames, Sound, Source, SourceInfo
from .containers import open_container, packets_of, video_stream
from .damage import Reach, ends_abruptly, format_of, stated_length
from .display import displayed
from .names import without_secrets
from .playlists import LIST_FORMATS, with_listed_files
from .prefetch import prefetch
from .timeline import REORDER_DEPTH, Clock, timed

_BROADCAST = ("mpegts", "mpeg", "h264", "hevc")
_THREADS = min((os.cpu_count() or 1) + 1, 6)  # Each holds frames, and more gain little.
_LEAD_IN = 1.0  # seconds decoded before an excerpt, since frames may need earlier ones


class VideoFile(Source):
    def __init__(self, location: Path | str, threads: int | None = None) -> None:
        self._location, self._threads = location, threads or _THREADS
        name = without_secrets(location)
        with open_container(location) as container:
            stream = video_stream(container, name)
            self._format = format_of(container)
            rate = stream.guessed_rate or stream.average_rate or Fraction(ASSUMED_FPS)
            if rate > 240 and stream.average_rate:  # A guess from uneven timestamps.
                rate = stream.average_rate
            self._tick, self._stream_index = stream.time_base or 1 / rate, stream.index
            whole = (container.duration or 0) / av.time_base
            duration = stated_length(container, stream) or whole or None
        paths = [location] if isinstance(location, Path) else []
        if paths and self._format in LIST_FORMATS:
            paths = with_listed_files(paths[0])
        self.info = SourceInfo(name, rate, duration, paths=tuple(paths))
        self._is_broadcast = self._format in _BROADCAST  # It may start anywhere, or be joined.
        self._rewind()

    def _rewind(self) -> None:
        self._origin = Fraction(0)  # the first frame's timestamp, in seconds
        self._clock = Clock()
        self._damage_times: list[float] = []
        self._is_cut_off = False
        self._latest = 0.0  # the time of the last frame decoded
        self._last_duration = 0.0  # of that frame, where the file states it
        self._skip_until: float | None = None

    def read(self, start: float, end: float) -> Frames:
        return prefetch(self._displayed(start))

    def sound(self) -> Sound:
        return Sound(
            self._location, self._stream_index, self._is_broadcast, self._origin, self._clock.shifts
        )

    def last_duration(self) -> float:
        return self._last_duration or super().last_duration()

    def check_whole(self, start: float, end: float, count: int) -> None:
        name, duration = self.info.name, self.info.duration
        times = [time for time in self._damage_times if start - _LEAD_IN / 2 <= time < end]
        reached = self._latest + self._last_duration
        if math.isinf(end) and self._is_cut_off:
            is_known = duration and not self._is_broadcast and duration > reached
            stated = f" of {duration:.2f} s" if is_known else ""
            raise InputEndedEarly(
                f"{name} is cut off or damaged: read {reached:.2f} s{stated} ({count} frames)"
            )
        if times:
            raise InputEndedEarly(
                f"{name} is damaged, first at {times[0]:.2f} s: "
                f"kept the {count} frames that could be read"
            )

    def _displayed(self, start: float) -> Frames:
        self._rewind()
        with open_container(self._location) as container:
            stream = container.streams[self._stream_index]
            assert isinstance(stream, av.VideoStream)
            decoder = stream.codec_context
            decoder.thread_type, decoder.thread_count = "AUTO", self._threads
            yield from displayed(self._timed(container, stream, start), stream.sample_aspect_ratio)
        self._is_cut_off |= any(ends_abruptly(path, self._format) for path in self.info.paths)

    def _timed(
        self, container: av.container.InputContainer, stream: av.VideoStream, start: float
    ) -> Iterator[tuple[float, av.VideoFrame]]:
        def from_here() -> Iterator[tuple[Fraction, av.VideoFrame]]:
            depth = REORDER_DEPTH if stream.codec_context.has_b_frames else 0
            return timed(self._decode(container, stream), self._tick, 1 / self.info.rate, depth)

        frames = from_here()
        if (first := next(frames, None)) is None:
            raise InputError(f"{self.info.name} is damaged: not one frame can be decoded")
        self._origin = first[0]
        if start > 2 * _LEAD_IN and self._is_broadcast:
            self._skip_until = self._origin + start - _LEAD_IN
        elif start > 2 * _LEAD_IN and self.info.duration:
            # Some containers land after the time asked for, so aim earlier until one does not.
            for margin in (0, 2, 8, 32, start):
                try:
                    container.seek(int((self._origin + start - margin) / self._tick), stream=stream)
                except av.FFmpegError:
                    break
                self._is_cut_off, self._clock = False, Clock()
                frames = from_here()
                first = next(frames, None)
                self._damage_times.clear()
                if first and first[0] - self._origin <= start:
                    break
        for time, frame in itertools.chain([first] if first else [], frames):
            self._latest = float(time - self._origin)
            self._last_duration = float(frame.duration * self._tick)
            yield self._latest, frame

    def _decode(
        self, container: av.container.InputContainer, stream: av.VideoStream
    ) -> Iterator[av.VideoFrame]:
        """Every frame that can be had, noting the damage on the way."""
        started = not self._is_broadcast
        for packet in itertools.chain(
            self._from_key_frame(self._packets(container, stream)), [None]
        ):
            # Broadcast packets are also flagged where two whole recordings meet.
            broken = packet is not None and packet.is_corrupt and not self._is_broadcast
            try:
                frames = stream.codec_context.decode(packet)
            except av.FFmpegError:
                frames, broken = [], True
            if started and (broken or any(frame.is_corrupt for frame in frames)):
                stamp = packet.dts if packet is not None and self._latest else None
                time = self._latest if stamp is None else float(stamp * self._tick - self._origin)
                self._damage_times.append(max(time, 0.0))
            started = started or bool(frames)
            yield from frames

    def _from_key_frame(self, packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
        """Skip ahead without decoding. Seeking could land in the wrong piece of a joined file."""
        held: list[av.Packet] = []
        for packet in packets:
            stamp = packet.dts
            if self._skip_until is not None and stamp is not None:
                if stamp * self._tick < self._skip_until:
                    held = [] if packet.is_keyframe else held
                    held.append(packet)
                    continue
                self._skip_until = None
            yield from (*held, packet)
            held.clear()
        yield from held

    def _packets(
        self, container: av.container.InputContainer, stream: av.VideoStream
    ) -> Iterator[av.Packet]:
        reach = Reach(container)
        try:
            for packet in packets_of(container):
                reach.note(packet)
                if packet.stream.index == stream.index:
                    self._clock.join(packet, 1 / self.info.rate)
                    yield packet
        except av.FFmpegError:
            self._is_cut_off = True
        self._is_cut_off |= reach.falls_short(stream, max(2.5 / float(self.info.rate), 0.05))
