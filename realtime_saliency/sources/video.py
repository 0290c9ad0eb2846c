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
from .containers import open_container, packets_of, video_stream
from .damage import Reach, ends_abruptly, format_of, stated_length
from .display import displayed
from .names import without_secrets
from .prefetch import prefetch
from .timeline import REORDER_DEPTH, Clock, timed

_BROADCAST = ("mpegts", "mpeg", "h264", "hevc")
_THREADS = min((os.cpu_count() or 1) + 1, 6)  # Each holds frames, and more gain little.
_LEAD_IN = 1.0  # seconds decoded before an excerpt, since frames may need earlier ones


class VideoFile(Source):
    def __init__(self, location: Path | str) -> None:
        self.location, self.name = location, without_secrets(location)
        self.paths = [location] if isinstance(location, Path) else []
        with open_container(location) as container:
            stream = video_stream(container, self.name)
            self._format = format_of(container)
            self.rate = stream.guessed_rate or stream.average_rate or Fraction(ASSUMED_FPS)
            if self.rate > 240 and stream.average_rate:  # A guess from uneven timestamps.
                self.rate = stream.average_rate
            self._tick, self.stream_index = stream.time_base or 1 / self.rate, stream.index
            whole = (container.duration or 0) / av.time_base
            self.duration = stated_length(container, stream) or whole or None
        self.is_broadcast = self._format in _BROADCAST  # It may start anywhere, or be joined.
        self._rewind()

    def _rewind(self) -> None:
        self.origin = Fraction(0)  # the first frame's timestamp, in seconds
        self.clock = Clock()
        self._damage_times: list[float] = []
        self._is_cut_off = False
        self._latest = 0.0  # the time of the last frame decoded
        self._skip_until: float | None = None

    def read(self) -> Frames:
        return prefetch(self._displayed())

    def check_whole(self, read_to_its_end: bool) -> None:
        near = self.start - _LEAD_IN / 2
        times = [time for time in self._damage_times if near <= time < self.end]
        reached = self._latest + (self.last_duration or 0)
        if read_to_its_end and self._is_cut_off:
            is_known = self.duration and not self.is_broadcast and self.duration > reached
            stated = f" of {self.duration:.2f} s" if is_known else ""
            raise InputEndedEarly(
                f"{self.name} is cut off or damaged: read {reached:.2f} s{stated} "
                f"({self.delivered} frames)"
            )
        if times:
            raise InputEndedEarly(
                f"{self.name} is damaged, first at {times[0]:.2f} s: "
                f"kept the {self.delivered} frames that could be read"
            )

    def _displayed(self) -> Frames:
        self._rewind()
        with open_container(self.location) as container:
            stream = container.streams[self.stream_index]
            assert isinstance(stream, av.VideoStream)
            decoder = stream.codec_context
            decoder.thread_type, decoder.thread_count = "AUTO", self.decoder_threads or _THREADS
            yield from displayed(self._timed(container, stream), stream.sample_aspect_ratio)
        self._is_cut_off |= any(ends_abruptly(path, self._format) for path in self.paths)

    def _timed(
        self, container: av.container.InputContainer, stream: av.VideoStream
    ) -> Iterator[tuple[float, av.VideoFrame]]:
        def from_here() -> Iterator[tuple[Fraction, av.VideoFrame]]:
            depth = REORDER_DEPTH if stream.codec_context.has_b_frames else 0
            return timed(self._decode(container, stream), self._tick, 1 / self.rate, depth)

        frames = from_here()
        if (first := next(frames, None)) is None:
            raise InputError(f"{self.name} is damaged: not one frame can be decoded")
        self.origin = first[0]
        if self.start > 2 * _LEAD_IN and self.is_broadcast:
            self._skip_until = self.origin + self.start - _LEAD_IN
        elif self.start > 2 * _LEAD_IN and self.duration:
            # Some containers land after the time asked for, so aim earlier until one does not.
            for margin in (0, 2, 8, 32, self.start):
                try:
                    container.seek(
                        int((self.origin + self.start - margin) / self._tick), stream=stream
                    )
                except av.FFmpegError:
                    break
                self._is_cut_off, self.clock = False, Clock()
                frames = from_here()
                first = next(frames, None)
                self._damage_times.clear()
                if first and first[0] - self.origin <= self.start:
                    break
        for time, frame in itertools.chain([first] if first else [], frames):
            self._latest = float(time - self.origin)
            self.last_duration = float(frame.duration * self._tick) or None
            yield self._latest, frame

    def _decode(
        self, container: av.container.InputContainer, stream: av.VideoStream
    ) -> Iterator[av.VideoFrame]:
        """Every frame that can be had, noting the damage on the way."""
        started = not self.is_broadcast
        for packet in itertools.chain(
            self._from_key_frame(self._packets(container, stream)), [None]
        ):
            # Broadcast packets are also flagged where two whole recordings meet.
            broken = packet is not None and packet.is_corrupt and not self.is_broadcast
            try:
                frames = stream.codec_context.decode(packet)
            except av.FFmpegError:
                frames, broken = [], True
            if started and (broken or any(frame.is_corrupt for frame in frames)):
                stamp = packet.dts if packet is not None and self._latest else None
                time = self._latest if stamp is None else float(stamp * self._tick - self.origin)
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
                    self.clock.join(packet, 1 / self.rate)
                    yield packet
        except av.FFmpegError:
            self._is_cut_off = True
        self._is_cut_off |= reach.falls_short(stream, max(2.5 / float(self.rate), 0.05))
