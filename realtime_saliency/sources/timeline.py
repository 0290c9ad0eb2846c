"""Giving decoded frames times that increase, whatever their timestamps say."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction

from ..libraries.ffmpeg import av

_RESTART = 1  # seconds; a larger step back is a new clock, as where two recordings are joined
REORDER_DEPTH = 8


class Clock:
    """Joins the pieces of a timeline whose timestamps are missing or start again."""

    def __init__(self) -> None:
        self._shift = Fraction(0)
        self._next: Fraction | None = None

    def __call__(self, stamp: Fraction | None, duration: Fraction) -> Fraction:
        time = self._next or Fraction(0) if stamp is None else stamp + self._shift
        if self._next is not None and time < self._next - duration * REORDER_DEPTH - _RESTART:
            self._shift, time = self._shift + self._next - time, self._next
        self._next = max(time + duration, self._next or time)
        return time


def timed(
    frames: Iterable[av.VideoFrame], time_base: Fraction, interval: Fraction, depth: int
) -> Iterator[tuple[Fraction, av.VideoFrame]]:
    """Pair each frame with its time. Pictures come in order, but AVI scrambles their stamps."""
    last = None
    for time, frame in _sorted_stamps(frames, time_base, interval, depth):
        last = time if last is None or time > last else last + min(interval, Fraction(1, 1000))
        yield last, frame


def _sorted_stamps(
    frames: Iterable[av.VideoFrame], time_base: Fraction, interval: Fraction, depth: int
) -> Iterator[tuple[Fraction, av.VideoFrame]]:
    clock = Clock()
    times: list[Fraction] = []
    waiting: deque[av.VideoFrame] = deque()
    for frame in frames:
        heapq.heappush(times, clock(None if frame.pts is None else frame.pts * time_base, interval))
        waiting.append(frame)
        if len(waiting) > depth:
            yield heapq.heappop(times), waiting.popleft()
    yield from zip(sorted(times), waiting, strict=True)
