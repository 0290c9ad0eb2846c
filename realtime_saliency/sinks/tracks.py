"""One audio track of the output. `start` and `end` are seconds on the output's clock."""

import math
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from .. import interrupts
from ..libraries.ffmpeg import av

_LAYOUTS = {1: "mono", 2: "stereo", 3: "3.0", 4: "4.0", 5: "5.0", 6: "5.1", 7: "6.1", 8: "7.1"}
_BITS_PER_CHANNEL = 80_000  # a second
_LONG_SILENCE = 10  # seconds; hours of it can take minutes to encode
_JITTER = 0.02  # seconds by which timestamps may wander before the sound is moved


class CopiedTrack:
    def __init__(self, source: av.AudioStream, output: av.container.OutputContainer) -> None:
        self.stream = output.add_stream_from_template(source)
        self._output = output
        self._last: Fraction | None = None

    def write(self, packet: av.Packet, start: Fraction, end: Fraction | None) -> None:
        assert packet.time_base
        # One packet before zero primes the decoder. A muxer refuses stamps that do not increase.
        is_early = start + 1.5 * (packet.duration or 0) * packet.time_base < 0
        if (
            is_early
            or (end is not None and start >= end)
            or (self._last is not None and start <= self._last)
        ):
            return
        self._last = start
        packet.pts = packet.dts = round(start / packet.time_base)
        packet.stream = self.stream
        self._output.mux(packet)

    def flush(self) -> None:
        pass


class EncodedTrack:
    """Decoded and encoded again, which lets it be cut to the sample."""

    def __init__(
        self, source: av.AudioStream, output: av.container.OutputContainer, codec: str
    ) -> None:
        layout = _LAYOUTS.get(source.codec_context.channels, "stereo")
        rate = (
            source.codec_context.rate
            if codec == "aac" and source.codec_context.rate == 44_100
            else 48_000
        )
        stream = output.add_stream(codec, rate, layout=layout)
        assert isinstance(stream, av.AudioStream)
        self.stream, self._encoder = stream, stream.codec_context
        self._encoder.bit_rate = _BITS_PER_CHANNEL * self._encoder.channels
        self._decoder, self._output = source.codec_context, output
        self._resampler: Any = None
        self._kind: tuple[object, ...] = ()
        self._written = 0  # samples

    def write(self, packet: av.Packet, start: Fraction, end: Fraction | None) -> None:
        frames = []
        with suppress(av.FFmpegError):  # A broken packet becomes a gap, and then silence.
            frames = self._decoder.decode(packet)
        encoder = self._encoder
        for frame in frames:
            # The decoder moves a frame's stamp on by the samples that it drops at the start.
            if frame.pts is not None and packet.pts is not None and packet.time_base:
                time = start + (frame.pts - packet.pts) * packet.time_base
            else:
                time = Fraction(self._written, encoder.rate)
            if (kind := (frame.format.name, frame.layout.name, frame.rate)) != self._kind:
                self._kind, self._resampler = (
                    kind,
                    av.AudioResampler("fltp", encoder.layout, encoder.rate),
                )
            frame.pts = None
            for converted in self._resampler.resample(frame):
                self._place(converted.to_ndarray(), round(time * encoder.rate), end)

    def _place(self, samples: Any, at: int, end: Fraction | None) -> None:
        """Append samples, with silence for a gap and less any overlap."""
        gap = at - self._written
        if self._written and abs(gap) < _JITTER * self._encoder.rate:
            gap = 0
        room = math.inf if end is None else round(end * self._encoder.rate)
        while gap > 0 and self._written < room:
            if gap > _LONG_SILENCE * self._encoder.rate:
                interrupts.check()
            count = int(min(gap, self._encoder.rate, room - self._written))
            self._append(np.zeros((len(samples), count), np.float32))
            gap -= count
        samples = samples[:, max(-gap, 0) :]
        self._append(samples[:, : int(max(min(samples.shape[1], room - self._written), 0))])

    def _append(self, samples: Any) -> None:
        if samples.size:
            frame = av.AudioFrame.from_ndarray(samples.copy(), "fltp", self._encoder.layout.name)
            frame.rate, frame.pts = self._encoder.rate, self._written
            frame.time_base = Fraction(1, self._encoder.rate)
            self._written += frame.samples
            self._output.mux(self.stream.encode(frame))

    def flush(self) -> None:
        if self._written:
            self._output.mux(self.stream.encode(None))
