"""The page's small, silent copy of a video, with the heat drawn on."""

from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from ..core import Size
from ..outputs.atomic import OutputFile
from ..overlay.overlay import Overlay
from ..pipeline import Pairs, run
from ..sinks.formats import Compression
from ..sinks.pictures import picture_sink
from ..sinks.renderers import Drawn
from ..sources.base import Frames, Source, Wrapper
from .stills import scaled

_PIXELS = 640 * 360
_MAX_RATE = 31  # frames a second
_FRAMES = 2400  # at most, in a video that states its length
_FRAMES_PER_E_FOLD = 600  # in one that does not: the interval grows with the time so far
_MAX_BITS = 900_000  # a second
_KEYFRAME_EVERY = 60  # frames, so that seeking is quick


def preview_of(pairs: Pairs, source: Source, byte_budget: float) -> bytes:
    """Use up the pairs, and return an MP4. The longer the video, the fewer frames it keeps."""
    thinned = _Thinned(source)
    bits = min(_MAX_BITS, max(round(8 * byte_budget / (source.info.duration or 1)), 1000))
    buffer = round(bits * max(_KEYFRAME_EVERY / float(thinned.info.rate), 1))
    x264 = {"preset": "superfast", "crf": "27", "bf": "0", "g": _KEYFRAME_EVERY}
    x264 |= {"maxrate": bits, "bufsize": buffer}
    compression = Compression({name: str(value) for name, value in x264.items()}, {}, 0)
    with TemporaryDirectory() as folder:
        file = OutputFile(Path(folder, "preview.mp4"))
        run(thinned.stage(pairs), [picture_sink(file, thinned, _Small(Overlay()), compression)])
        return file.partial.read_bytes()


class _Small(Drawn):
    def size(self, first: Size) -> Size:
        return scaled(first, (_PIXELS / (first[0] * first[1])) ** 0.5)


class _Thinned(Wrapper):
    """Describes the copy to the video writer, and picks its frames."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._interval = max(1 / _MAX_RATE, (source.info.duration or 0) / _FRAMES)
        every = -(-source.info.rate * Fraction(self._interval) // 1)
        self.info = replace(source.info, rate=source.info.rate / every)
        self._kept = self._latest = 0.0

    def stage(self, pairs: Pairs) -> Pairs:
        due = 0.0
        with closing(pairs):
            for frame, saliency in pairs:
                self._latest = frame.time
                if frame.time >= due:
                    is_overdue = frame.time > (self.info.duration or 0)
                    growing = is_overdue * frame.time / _FRAMES_PER_E_FOLD
                    self._kept, due = frame.time, frame.time + max(self._interval, growing)
                    yield frame, replace(saliency, points=saliency.points[:1])

    def read(self, start: float, end: float) -> Frames:
        return self.source.read(start, end)

    def sound(self) -> None:
        return None

    def last_duration(self) -> float:
        return self._latest - self._kept + self.source.last_duration()
