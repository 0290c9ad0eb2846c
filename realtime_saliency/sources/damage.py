"""Noticing that a file is cut off or damaged. FFmpeg often just stops, with no error."""

import os
from pathlib import Path

from ..libraries.ffmpeg import av

_STATES_ITS_LENGTH = ("mov", "matroska", "avi", "flv", "asf", "mxf")  # Others have it estimated.
_UNKNOWN_AVI_LENGTH = 1 << 30
_TS_PACKET_SIZES = (188, 192, 204)
_AUDIO_SLACK = 0.3  # seconds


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


def ends_abruptly(path: Path, form: str) -> bool:
    """For formats that state no length, whether the last bytes are an ending."""
    if form == "mpegts":
        return all(path.stat().st_size % size for size in _TS_PACKET_SIZES)
    if form == "gif":
        with path.open("rb") as file:
            file.seek(-min(16, path.stat().st_size), os.SEEK_END)
            return b"\0;" not in file.read()
    return False
