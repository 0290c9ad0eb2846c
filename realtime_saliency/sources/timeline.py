"""Giving decoded frames times that increase, whatever their timestamps say."""

import heapq
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from fractions import Fraction

from ..libraries.ffmpeg import av

_RESTART = 1  # seconds; a larger step back is a new clock, as where two recordings are joined
_JUMP = 10  # seconds; a larger step forward in every track is one too, as FFmpeg's tool has it
REORDER_DEPTH = 8


def without_jumps(packets: Iterable[av.Packet], shifts: dict[int, Fraction]) -> Iterator[av.Packet]:
    """Close up each leap forward in time, by the same amount in the picture and the sound.

    `shifts` is kept up to date with how far each track has been moved, in seconds.
    """
    due: dict[int, Fraction] = {}  # when each track's next packet should start
    shown: dict[int, deque[int]] = defaultdict(lambda: deque(maxlen=4))  # the latest display times
    newest = Fraction(0)  # the shift of the latest piece
    for packet in packets:
        stamp, tick, index = packet.dts, packet.time_base, packet.stream.index
        if stamp is not None and tick and packet.stream.type in ("video", "audio"):
            time, length = stamp * tick, (packet.duration or 0) * tick
            shift = shifts.setdefault(index, newest)
            # With B-frames, a rest shows in the display times first, and a leap in both at once.
            if (
                index in due
                and time + shift > due[index] + _JUMP + length
                and time > max(shown[index]) * tick + _JUMP
            ):
                # One track may pause while another plays on, or may have leapt first.
                if all(abs(time + newest - other) > _JUMP for other in due.values()):
                    newest = max(due.values()) - time
                shift = shifts[index] = newest
            shown[index].append(stamp if packet.pts is None else packet.pts)
            due[index] = time + shift + length
            if ticks := round(shift / tick):
                packet.dts = stamp + ticks
                packet.pts = None if packet.pts is None else packet.pts + ticks
        yield packet


class Clock:
    """Joins the pieces of a stream whose timestamps start again."""

    def __init__(self) -> None:
        self.shifts = [Fraction(0)]  # in seconds, for each piece so far
        self._next: Fraction | None = None
        self._last_dts: int | None = None

    def join(self, packet: av.Packet, duration: Fraction) -> None:
        """Move a packet's stamps so that it follows the pieces before it."""
        if packet.pts is None or not packet.time_base:
            return
        time = packet.pts * packet.time_base + self.shifts[-1]
        # After a long rest, a B-frame is far behind the frame before it, but is decoded in order.
        last, self._last_dts = self._last_dts, packet.dts
        is_in_order = last is not None and packet.dts is not None and packet.dts >= last
        slack = duration * REORDER_DEPTH + _RESTART
        if self._next is not None and time < self._next - slack and not is_in_order:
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
