"""A part of a source, as a source."""

import math
from contextlib import closing
from dataclasses import replace
from fractions import Fraction

from .. import interrupts
from ..errors import InputError, OptionError, check_number
from .base import Frames, Sound, Source, Wrapper

_SLACK = 1e-4  # seconds; so that 0.1 selects the frame at 3/30
_HELD = 0.25  # seconds; a frame that stays this long into an excerpt belongs to it


def excerpt(source: Source, start: float | None, end: float | None) -> Source:
    """Keep the frames with start <= time < end, and count from the first of them."""
    start, end = checked_span(start, end)
    return Excerpt(source, start, end) if start or math.isfinite(end) else source


def checked_span(start: float | None, end: float | None) -> tuple[float, float]:
    start = check_number("start", start or 0)
    end = math.inf if end is None else check_number("end", end)
    if end <= start:
        raise OptionError(f"end ({end:g}) must come after start ({start:g})")
    return start, end


class Excerpt(Wrapper):
    def __init__(self, source: Source, start: float, end: float) -> None:
        super().__init__(source)
        self._start, self._end = start, end
        length = min(source.info.duration or math.inf, end) - start
        self.info = replace(source.info, duration=length if 0 < length < math.inf else None)
        # On the source's clock: the first and last frames kept, and when the next one takes over.
        self._first = self._last = self._next = 0.0
        self._is_read_to_its_end = False

    def read(self, start: float, end: float) -> Frames:
        count, self._is_read_to_its_end = 0, False
        with closing(self._from_start()) as frames:
            for frame in frames:
                if frame.time >= self._end - _SLACK:
                    self._next = frame.time
                    break
                self._last = frame.time
                if self._start:
                    self._first = self._first if count else frame.time
                    frame = replace(frame, time=frame.time - self._first, index=count)
                count += 1
                yield frame
            else:
                self._is_read_to_its_end = True
        if self._start and not count:
            until = f"to {self._end:g} s" if math.isfinite(self._end) else "on"
            raise InputError(f"{self.info.name} has no frames from {self._start:g} s {until}")

    def check_whole(self, start: float, end: float, count: int) -> None:
        end = math.inf if self._is_read_to_its_end else min(self._first + end, self._end)
        self.source.check_whole(self._start + start, end, count)

    def sound(self) -> Sound | None:
        if (whole := self.source.sound()) is None:
            return None
        return replace(
            whole,
            zero=whole.zero + Fraction(self._first),
            starts_late=whole.starts_late or self._start > 0,
            end=min(whole.end, self._end) - self._first,
        )

    def last_duration(self) -> float:
        interval = min(float(1 / self.info.rate), _HELD)
        return min(self._next - self._last, max(self._end - self._last, interval))

    def _from_start(self) -> Frames:
        """Frames from `start` on, led by the one that is on the screen then if it stays."""
        earlier, time = None, 0.0
        with closing(self.source.read(self._start, self._end)) as frames:
            for frame in frames:
                time = frame.time
                if self._start and time < self._start - _SLACK:
                    interrupts.check()
                    earlier = frame
                    continue
                if earlier and time > self._start + _HELD:
                    yield replace(earlier, time=self._start)
                earlier = None
                yield frame
        self._next = time + self.source.last_duration()
        if earlier and self._next > self._start + _SLACK:
            yield replace(earlier, time=self._start)
