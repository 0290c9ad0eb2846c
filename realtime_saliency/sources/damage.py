"""Noticing that a file is cut off or damaged. FFmpeg often just stops, with no error."""

import math
from fractions import Fraction

from ..libraries.ffmpeg import av

_STATES_ITS_LENGTH = ("mov", "matroska", "avi", "flv", "asf", "mxf")  # Others have it estimated.
_UNKNOWN_AVI_LENGTH = 1 << 30
_AUDIO_SLACK = 0.3  # seconds
_PACKED = ("asf", "flv", "matroska", "mxf", "ogg")  # These put little between two packets.
_TAG = 256  # bytes
_LATE = 0.9  # frames
_TOGETHER = 3  # frames


def format_of(container: av.container.InputContainer) -> str:
    return container.format.name.split(",")[0]


def stated_length(container: av.container.InputContainer, stream: av.stream.Stream) -> float | None:
    """A stream's own length in seconds, if the header has one."""
    ticks = stream.duration
    if format_of(container) == "avi":
        ticks = (
            stream.frames if stream.type == "video" and stream.frames < _UNKNOWN_AVI_LENGTH else 0
        )
    if format_of(container) == "asf":  # Every stream is given the length of the whole.
        return None
    return float(ticks * stream.time_base) if ticks and stream.time_base else None


class Reach:
    """How far each stream's packets have got, to set against what the header promised."""

    def __init__(self, container: av.container.InputContainer) -> None:
        self._container = container
        self._ends: dict[int, float] = {}

    def note(self, packet: av.Packet) -> None:
        stamp, index = packet.dts if packet.pts is None else packet.pts, packet.stream.index
        if stamp is not None and packet.time_base:
            end = float((stamp + (packet.duration or 0)) * packet.time_base)
            self._ends[index] = max(end, self._ends.get(index, end))

    def falls_short(self, video: av.VideoStream, slack: float) -> bool:
        container, form = self._container, format_of(self._container)
        if form not in _STATES_ITS_LENGTH:
            return False
        if stated_length(container, video):
            sound = container.streams.audio if form == "mov" else ()
            return self._missing(video) > slack or any(
                self._missing(s) > _AUDIO_SLACK for s in sound
            )
        # The container's length covers all its streams, and the sound may outlast the picture.
        stated = 0 if form == "avi" else container.duration or 0
        stated += (container.start_time or 0) if form == "flv" and stated else 0
        slack += _AUDIO_SLACK if form in ("asf", "flv") else 0
        return max(self._ends.values(), default=0) < stated / av.time_base - slack

    def _missing(self, stream: av.stream.Stream) -> float:
        start = float((stream.start_time or 0) * (stream.time_base or 0))
        length = stated_length(self._container, stream) or 0
        return start + length - self._ends.get(stream.index, start + length)


class Holes:
    """Notices frames that the demuxer skipped on its way past damage.

    A gap in time alone may be a variable rate, and stray bytes alone a tag or a join. Together,
    they are a loss.
    """

    def __init__(self, form: str, video: av.VideoStream, interval: Fraction) -> None:
        self._form, self._video, self._interval = form, video.index, interval
        self._due: Fraction | None = None  # when the next frame should start
        self._piece: object = None
        self._end: int | None = None  # in bytes, of what has been read
        self._overhead = 0  # the most bytes seen between two packets
        self._since_gap = self._since_stray = math.inf  # in frames

    def follows_one(self, packet: av.Packet, piece: object) -> bool:
        """`piece` changes where two recordings are joined, which is no hole."""
        if piece != self._piece:
            self._piece, self._due = piece, None
        if packet.is_corrupt or self._follows_stray_bytes(packet):
            self._since_stray = 0
        stamp = packet.pts if packet.dts is None else packet.dts
        if packet.stream.index == self._video and stamp is not None and packet.time_base:
            time, self._since_gap = stamp * packet.time_base, self._since_gap + 1
            self._since_stray += 1
            if self._due is not None and _LATE * self._interval < time - self._due:
                self._since_gap = 0
            self._due = time + max((packet.duration or 0) * packet.time_base, self._interval)
        if found := max(self._since_gap, self._since_stray) <= _TOGETHER:
            self._since_gap = self._since_stray = math.inf
        return found

    def _follows_stray_bytes(self, packet: av.Packet) -> bool:
        if self._form not in _PACKED or packet.pos is None:
            return False
        between = packet.pos - (packet.pos if self._end is None else self._end)
        usual, self._overhead = self._overhead, max(self._overhead, between)
        self._end = max(self._end or 0, packet.pos + packet.size)
        return usual > 0 and between > 2 * usual + _TAG
