"""Giving decoded frames times that increase, whatever their timestamps say."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction

from ..libraries.ffmpeg import av

_RESTART = 1  # seconds; a larger step back is a new clock, as where two recordings are joined
REORDER_DEPTH = 8


class Clock:
    """Joins the pieces of a stream whose timestamps start again."""

    def __init__(self) -> None:
        self.shifts = [Fraction(0)]  # in seconds, for each piece so far
        self._next: Fraction | None = None

    def join(self, packet: av.Packet, duration: Fraction) -> None:
        """Move a packet's stamps so that it follows the pieces before it."""
        if packet.pts is None or not packet.time_base:
            return
        time = packet.pts * packet.time_base + self.shifts[-1]
        if self._next is not None and time < self._next - duration * REORDER_DEPTH - _RESTART:
            self.shifts.append(self.shifts[-1] + self._next - time)
            time = self._next
        self._next = max(time + duration, self._next or time)
        if ticks := round(self.shifts[-1] / packet.time_base):
            packet.pts += ticks
            packet.dts = None if packet.dts is None else packet.dts + ticks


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
    time = -interval
    times: list[Fraction] = []
    waiting: deque[av.VideoFrame] = deque()
    for frame in frames:
        time = time + interval if frame.pts is None else frame.pts * time_base
        heapq.heappush(times, time)
        waiting.append(frame)
        if len(waiting) > depth:
            yield heapq.heappop(times), waiting.popleft()
    yield from zip(sorted(times), waiting, strict=True)
