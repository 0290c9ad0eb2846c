"""Carrying every audio track over to the output, in sync.

The input is read a second time for this, so that frames need carry nothing but pictures.
"""

import logging
import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from ..libraries.ffmpeg import av
from ..sources.containers import open_container
from ..sources.timeline import Clock
from ..sources.video import VideoFile
from .formats import Format
from .tracks import CopiedTrack, EncodedTrack

_log = logging.getLogger(__name__)

_PREROLL = 0.5  # seconds decoded ahead of a cut, since a codec's frames overlap


class Soundtrack:
    def __init__(
        self, source: VideoFile, output: av.container.OutputContainer, form: Format
    ) -> None:
        self._input = open_container(source.location)
        self._zero = source.origin + Fraction(source.offset)
        is_excerpt = source.start > 0 or math.isfinite(source.end)
        self._tracks: dict[int, CopiedTrack | EncodedTrack] = {}
        left_out = []
        for stream in self._input.streams:
            if isinstance(stream, av.AudioStream) and stream.codec_context and stream.rate:
                copied = stream.codec_context.codec.canonical_name in form.copied_audio
                self._tracks[stream.index] = track = (
                    CopiedTrack(stream, output)
                    if copied and not is_excerpt
                    else EncodedTrack(stream, output, form.audio_codec)
                )
                _label(track.stream, stream)
                continue
            stream.discard = av.stream.Discard.all
            if stream.index != source.stream_index:
                left_out.append(_describe(stream))
        if left_out:
            _log.warning("%s: left out %s", source.name, ", ".join(left_out))
        self._packets = self._read() if self._tracks else iter(())
        self._next = next(self._packets, None)

    def write_until(self, time: Fraction | None) -> None:
        """Write the sound that is over by `time`, or all of it."""
        while self._next and (time is None or self._next[1] <= time):
            self._write_next(None)

    def finish(self, end: Fraction | None) -> None:
        self.write_until(end)
        while self._next and end is not None and self._next[0] < end + _PREROLL:
            self._write_next(end)
        for track in self._tracks.values():
            track.flush()

    def close(self) -> None:
        self._input.close()

    def _write_next(self, end: Fraction | None) -> None:
        assert self._next
        start, _, packet = self._next
        self._tracks[packet.stream.index].write(packet, start, end)
        self._next = next(self._packets, None)

    def _read(self) -> Iterator[tuple[Fraction, Fraction, av.Packet]]:
        """Packets with their start and end on the output's clock."""
        clocks = {index: Clock() for index in self._tracks}
        with suppress(av.FFmpegError):  # The picture's reader reports a cut-off file.
            for packet in self._input.demux([self._input.streams[index] for index in clocks]):
                if packet.size and (tick := packet.time_base):
                    duration = (packet.duration or 0) * tick
                    stamp = None if packet.pts is None else packet.pts * tick
                    start = clocks[packet.stream.index](stamp, duration) - self._zero
                    if start + duration > -_PREROLL:
                        yield start, start + duration, packet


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
