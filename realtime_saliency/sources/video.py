"""A video file, on disk or behind a URL."""

import itertools
import logging
import math
import os
import threading
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from ..core import ASSUMED_FPS
from ..errors import InputEndedEarly, InputError
from ..libraries.ffmpeg import av
from .base import Frames, Sound, Source, SourceInfo
from .damage import Holes, Reach, stated_length
from .demuxer import Demuxer
from .display import displayed
from .endings import ends_abruptly
from .playlists import LIST_FORMATS, with_listed_files
from .prefetch import prefetch
from .timeline import REORDER_DEPTH, Clock, timed
from .tracks import decoder_for, main_track

_log = logging.getLogger(__name__)

_RAW = ("h264", "hevc")
_THREADS = min((os.cpu_count() or 1) + 1, 6)  # Each holds frames, and more gain little.
_LEAD_IN = 1.0  # seconds decoded before an excerpt, since frames may need earlier ones


class VideoFile(Source):
    def __init__(self, location: Path | str, threads: int | None = None) -> None:
        self._location, self._threads = location, threads or _THREADS
        with Demuxer(location) as demuxer:
            container, name, self._format = demuxer.container, demuxer.name, demuxer.format
            stream = main_track(container, name)
            # It may start anywhere, or be joined.
            self._is_broadcast = demuxer.is_joinable or self._format in _RAW
            if demuxer.is_unfinished_playlist:
                _log.warning("%s has no end mark; reading what it lists now", name)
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
        self._rewind()

    def _rewind(self) -> None:
        self._origin = Fraction(0)  # the first frame's timestamp, in seconds
        self._clock = Clock()
        self._damage: list[tuple[float, str]] = []  # when, and any cause that is known
        self._is_cut_off = False
        self._latest = 0.0  # the time of the last frame decoded
        self._last_duration = 0.0  # of that frame, where the file states it
        self._skip_until: float | None = None

    def read(self, start: float, end: float) -> Frames:
        stop = threading.Event()
        return prefetch(self._displayed(start, stop), stop=stop.set)

    def sound(self) -> Sound:
        return Sound(
            self._location, self._stream_index, self._is_broadcast, self._origin, self._clock.shifts
        )

    def last_duration(self) -> float:
        return self._last_duration or super().last_duration()

    def check_whole(self, start: float, end: float, count: int) -> None:
        name, duration = self.info.name, self.info.duration
        damage = [each for each in self._damage if start - _LEAD_IN / 2 <= each[0] < end]
        cause = next((f" ({cause})" for _, cause in damage if cause), "")
        reached = self._latest + self._last_duration
        if math.isinf(end) and self._is_cut_off:
            is_known = duration and not self._is_broadcast and duration > reached
            stated = f" of {duration:.2f} s" if is_known else ""
            raise InputEndedEarly(
                f"{name} is cut off or damaged{cause}: "
                f"read {reached:.2f} s{stated} ({count} frames)"
            )
        if damage:
            raise InputEndedEarly(
                f"{name} is damaged{cause}, first at {damage[0][0]:.2f} s: "
                f"kept the {count} frames that could be read"
            )

    def _displayed(self, start: float, stop: threading.Event) -> Frames:
        self._rewind()
        with Demuxer(self._location, stop=stop) as demuxer:
            stream = demuxer.container.streams[self._stream_index]
            assert isinstance(stream, av.VideoStream)
            if self._format == "hls":  # The other sizes need not be fetched.
                for other in set(demuxer.container.streams.video) - {stream}:
                    other.discard = av.stream.Discard.all
            frames = self._timed(demuxer, stream, start)
            yield from displayed(frames, stream.sample_aspect_ratio, self.info.name)
        self._is_cut_off |= any(ends_abruptly(path, self._format) for path in self.info.paths)

    def _timed(
        self, demuxer: Demuxer, stream: av.VideoStream, start: float
    ) -> Iterator[tuple[float, av.VideoFrame]]:
        decoder = decoder_for(stream)
        decoder.thread_type, decoder.thread_count = "AUTO", self._threads

        def from_here() -> Iterator[tuple[Fraction, av.VideoFrame]]:
            depth = REORDER_DEPTH if decoder.has_b_frames else 0
            decoded = self._decode(self._packets(demuxer, stream), decoder)
            return timed(decoded, self._tick, 1 / self.info.rate, depth)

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
                    demuxer.seek(int((self._origin + start - margin) / self._tick), stream)
                except av.FFmpegError:
                    break
                self._is_cut_off, self._clock = False, Clock()
                decoder.flush_buffers()
                frames = from_here()
                first = next(frames, None)
                self._damage.clear()
                if first and first[0] - self._origin <= start:
                    break
        for time, frame in itertools.chain([first] if first else [], frames):
            self._latest = float(time - self._origin)
            self._last_duration = float(frame.duration * self._tick)
            yield self._latest, frame

    def _decode(
        self, packets: Iterator[av.Packet], decoder: av.VideoCodecContext
    ) -> Iterator[av.VideoFrame]:
        """Every frame that can be had, noting the damage on the way."""
        started = not self._is_broadcast
        for packet in itertools.chain(self._from_key_frame(packets), [None]):
            # Broadcast packets are also flagged where two whole recordings meet.
            broken = packet is not None and packet.is_corrupt and not self._is_broadcast
            try:
                frames = decoder.decode(packet)
            except av.FFmpegError:
                frames, broken = [], True
            if started and (broken or any(frame.is_corrupt for frame in frames)):
                stamp = packet.dts if packet is not None and self._latest else None
                time = self._latest if stamp is None else float(stamp * self._tick - self._origin)
                self._damage.append((max(time, 0.0), ""))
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

    def _packets(self, demuxer: Demuxer, stream: av.VideoStream) -> Iterator[av.Packet]:
        reach, holes = Reach(demuxer.container), Holes(self._format, stream, 1 / self.info.rate)

        def note_losses() -> None:
            while demuxer.losses:
                self._damage.append((self._latest, demuxer.losses.pop(0)))

        try:
            for packet in demuxer.packets():
                reach.note(packet)
                note_losses()
                if packet.stream.index == stream.index:
                    self._clock.join(packet, 1 / self.info.rate)
                piece = self._clock.shifts[-1], demuxer.shifts.get(stream.index)
                if holes.follows_one(packet, piece):
                    self._damage.append((self._latest, ""))
                if packet.stream.index == stream.index:
                    yield packet
        except av.FFmpegError:
            self._is_cut_off = True
        self._is_cut_off |= bool(demuxer.losses)
        note_losses()
        self._is_cut_off |= reach.falls_short(stream, max(2.5 / float(self.info.rate), 0.05))
