"""Carrying every audio track over to the output, in sync.

The input is read a second time for this, so that frames need carry nothing but pictures.
"""

import logging
import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from ..libraries.ffmpeg import av
from ..sources.base import Sound
from ..sources.demuxer import Demuxer
from ..sources.timeline import Clock
from .formats import Format
from .tracks import CopiedTrack, EncodedTrack

_log = logging.getLogger(__name__)

_PREROLL = 0.5  # seconds decoded ahead of a cut, since a codec's frames overlap
# Finds tracks that start late.
_DEEP_PROBE = {"analyzeduration": "60000000", "probesize": "100000000"}


class _Packet(NamedTuple):
    packet: av.Packet
    start: Fraction
    duration: Fraction
    piece: int  # of a joined file
    shift: Fraction  # that joining added to `start`


class Soundtrack:
    def __init__(
        self, source: Sound, name: str, output: av.container.OutputContainer, form: Format
    ) -> None:
        self._source = source
        self._input = Demuxer(source.location, _DEEP_PROBE if source.is_broadcast else {})
        self._tracks: dict[int, CopiedTrack | EncodedTrack] = {}
        left_out = []
        for stream in self._input.container.streams:
            if (
                isinstance(stream, av.AudioStream)
                and stream.codec_context
                and stream.codec_context.rate
            ):
                self._tracks[stream.index] = track = (
                    CopiedTrack(stream, output)
                    if _can_copy(stream, source, form)
                    else EncodedTrack(stream, output, form.audio_codec)
                )
                _label(track.stream, stream)
                continue
            # A leap in time is judged by the picture too.
            if not (stream.index == source.video_stream and self._input.is_joinable):
                stream.discard = av.stream.Discard.all
            if stream.index != source.video_stream:
                left_out.append(_describe(stream))
        if left_out:
            _log.warning("%s: left out %s", name, ", ".join(left_out))
        self._sounds = self._read() if self._tracks else iter(())
        self._next = next(self._sounds, None)

    def write_until(self, time: Fraction) -> None:
        """Write the sound that is over by `time`."""
        while self._next and self._next.piece < len(self._source.shifts):
            if self._start_of(self._next) + self._next.duration > time:
                return
            self._write_next(None)

    def finish(self, end: Fraction | None) -> None:
        """Write the rest, up to `end` if there is one."""
        while self._next and (end is None or self._start_of(self._next) < end + _PREROLL):
            self._write_next(end)
        for track in self._tracks.values():
            track.flush()
        if losses := self._input.losses:
            self._source.on_loss(f"{self._input.name} lost a part of its sound: {losses[0]}")

    def close(self) -> None:
        self._input.close()

    def _start_of(self, sound: _Packet) -> Fraction:
        """On the output's clock. Each piece of a joined file moves as its picture does."""
        shifts = self._source.shifts
        correction = shifts[sound.piece] - sound.shift if sound.piece < len(shifts) else 0
        return sound.start + correction - self._source.zero

    def _write_next(self, end: Fraction | None) -> None:
        assert self._next
        start, packet = self._start_of(self._next), self._next.packet
        if start + self._next.duration > -_PREROLL:
            self._tracks[packet.stream.index].write(packet, start, end)
        self._next = next(self._sounds, None)

    def _read(self) -> Iterator[_Packet]:
        clocks = {index: Clock() for index in self._tracks}
        ends = dict.fromkeys(self._tracks, self._source.zero)
        with suppress(av.FFmpegError):  # The picture's reader reports a cut-off file.
            for packet in self._input.packets():
                if (index := packet.stream.index) in clocks and (tick := packet.time_base):
                    clock, duration = clocks[index], (packet.duration or 0) * tick
                    clock.join(packet, duration)
                    start = ends[index] if packet.pts is None else packet.pts * tick
                    ends[index] = start + duration
                    yield _Packet(packet, start, duration, len(clock.shifts) - 1, clock.shifts[-1])


def _can_copy(stream: av.AudioStream, source: Sound, form: Format) -> bool:
    """A cut needs samples, and broadcast sound may be broken or change its layout midway."""
    is_whole = not source.starts_late and math.isinf(source.end) and not source.is_broadcast
    codec = stream.codec_context.codec.canonical_name
    return (
        is_whole
        and codec in form.copied_audio
        and (codec != "aac" or bool(stream.codec_context.extradata))  # ADTS, as HLS has it
        and (codec != "mp3" or stream.codec_context.rate >= 16_000)
    )


def _label(track: Any, source: av.AudioStream) -> None:
    """Keep what a player's menu shows. All other metadata, GPS included, stays behind."""
    track.metadata.clear()
    track.metadata.update({k: v for k, v in source.metadata.items() if k in ("language", "title")})
    track.disposition = source.disposition


def _describe(stream: av.stream.Stream) -> str:
    if stream.disposition & av.stream.Disposition.attached_pic:
        return f"cover art (stream {stream.index})"
    kind = {"subtitle": "subtitles", "video": "another video"}.get(stream.type, stream.type)
    return f"{'timecode' if 'timecode' in stream.metadata else kind} (stream {stream.index})"
