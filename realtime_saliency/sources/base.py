"""What our own sources add to a plain iterable of frames: a rate, a length and an excerpt."""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from typing import Self, TypeAlias

from ..core import ASSUMED_FPS, Frame, FrameSource, Size
from ..errors import InputError, OptionError, check_number
from ..pictures.planes import picture_of

Frames: TypeAlias = Generator[Frame, None, None]

_SLACK = 1e-4  # seconds; so that 0.1 selects the frame at 3/30
_HELD = 0.25  # seconds; a frame that stays this long into an excerpt belongs to it


class Source(ABC):
    name = "the source"
    rate = Fraction(ASSUMED_FPS)  # nominal: each frame carries its own time
    duration: float | None = None  # of the whole input, as far as is known
    still = False
    decoder_threads = 0  # as many as are useful
    paths: Sequence[Path] = ()  # the files that it reads
    start, end = 0.0, math.inf
    offset = 0.0  # the input's own time at the first frame delivered
    last_duration: float | None = None  # of the final frame, where the input states it
    _following: float | None = None  # the time of the frame that ended an excerpt
    _last_read = 0.0
    delivered, latest_time = 0, 0.0  # frames so far, and the last one's time

    @abstractmethod
    def read(self) -> Frames:
        """Yield frames from `start` or earlier, timed from the beginning of the input."""

    def between(self, start: float | None, end: float | None) -> Self:
        """Keep the frames with start <= time < end, and count from the first of them."""
        self.start = check_number("start", start or 0)
        self.end = math.inf if end is None else check_number("end", end)
        if self.end <= self.start:
            raise OptionError(f"end ({end}) must come after start ({self.start:g})")
        return self

    @property
    def count(self) -> int | None:
        """About how many frames there will be."""
        seconds = min(self.duration or math.inf, self.end) - self.start
        return max(1, round(seconds * self.rate)) if math.isfinite(seconds) else None

    def size(self) -> Size:
        with closing(iter(self)) as frames:
            return picture_of(next(frames)).size

    def __iter__(self) -> Frames:
        self.delivered, self._following = 0, None
        with closing(self.read()) as frames:
            for frame in self._from_start(frames):
                if frame.time >= self.end - _SLACK:
                    self._following = frame.time - self.offset
                    break
                if self.start:
                    self.offset = self.offset if self.delivered else frame.time
                    frame = retimed(frame, frame.time - self.offset, self.delivered)
                self.delivered, self.latest_time = self.delivered + 1, frame.time
                yield frame
        if not self.delivered:
            until = f"to {self.end:g} s" if math.isfinite(self.end) else "on"
            where = f" from {self.start:g} s {until}" if self.start else ""
            raise InputError(f"{self.name} has no frames{where}")
        self.check_whole(read_to_its_end=self._following is None)

    def check_whole(self, read_to_its_end: bool) -> None:
        """Raise InputEndedEarly for any damage in what was read."""
        return

    def shown_until(self) -> float:
        """Once all is read, when the last frame delivered leaves the screen."""
        interval = min(float(1 / self.rate), _HELD)
        following = self._following or self._held_until() - self.offset
        return min(following, max(self.end - self.offset, self.latest_time + interval))

    def _held_until(self) -> float:
        return self._last_read + (self.last_duration or float(1 / self.rate))

    def _from_start(self, frames: Frames) -> Frames:
        earlier = None
        for frame in frames:
            self._last_read = frame.time
            if self.start and frame.time < self.start - _SLACK:
                earlier = frame
                continue
            if earlier and frame.time > self.start + _HELD:
                yield retimed(earlier, self.start, 0)
            earlier = None
            yield frame
        if earlier and self._held_until() > self.start + _SLACK:
            yield retimed(earlier, self.start, 0)


class Custom(Source):
    """A user's own iterable. It is read on the caller's thread, so it may reuse its buffers."""

    def __init__(self, frames: FrameSource) -> None:
        self._frames = frames

    def read(self) -> Frames:
        zero = None
        for frame in self._frames:
            if not isinstance(frame, Frame):
                got = type(frame).__name__
                raise InputError(f"a source must yield Frame(image, time, index); got {got}")
            zero = frame.time if zero is None else zero
            yield retimed(frame, frame.time - zero, frame.index) if zero else frame


def frame_rate(fps: float) -> Fraction:
    return Fraction(check_number("fps", fps, 0.001, 10_000)).limit_denominator(1001)


def retimed(frame: Frame, time: float, index: int) -> Frame:
    copy = object.__new__(type(frame))  # dataclasses.replace would convert the pixels.
    vars(copy).update(vars(frame), time=time, index=index)
    return copy
