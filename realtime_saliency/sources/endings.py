"""For formats that state no duration, whether a file's own structure runs whole to its end.

Each check gets the file's bytes, and their length without any zeros at the end: recorders pad a
whole file with them, and an unfinished download leaves them where the rest should be.
"""

import mmap
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

Data: TypeAlias = mmap.mmap

_OWN_ZEROS = 32  # bytes; a whole unit may end in as many
_JUNK = 1024  # bytes after the last unit that are taken for a signature or a tag
_TS_PACKET, _TS_STRIDES = 188, (188, 192, 204)
_DV_FRAMES = (120_000, 144_000)
_MATROSKA_SEGMENT = 0x18538067
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")


def ends_abruptly(path: Path, form: str) -> bool:
    """`form` is FFmpeg's name for the format. One that has no check here passes."""
    if form not in _CHECKS:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        length = len(data)
        while length and not data[length - 1]:
            start = max(length - (1 << 16), 0)
            length = start + len(data[start:length].rstrip(b"\0"))
        try:
            return not _CHECKS[form](data, length)
        except IndexError:
            return True


def _fits(end: int, data: Data, length: int) -> bool:
    """Whether the last unit, which ends at `end`, is all there."""
    return end == len(data) or length - _JUNK < end < min(len(data), length + _OWN_ZEROS)


def _transport_stream(data: Data, length: int) -> bool:
    for stride in _TS_STRIDES:
        for start in range(length - 1, max(length - stride, 2 * stride) - 1, -1):
            if data[start - 2 * stride : start + 1 : stride] == b"GGG":  # three sync bytes
                return _fits(start + _TS_PACKET, data, length) and length <= start + stride
    return length <= 3 * _TS_PACKET


def _gif(data: Data, length: int) -> bool:
    def palette(flags: int) -> int:
        return 6 << (flags & 7) if flags & 0x80 else 0

    at = 13 + palette(data[10])
    while data[at] != ord(";"):
        at += not data[at]  # Some encoders leave a stray zero between blocks.
        if data[at] not in b",!":
            return data[at] == ord(";")
        at += 11 + palette(data[at + 9]) if data[at] == ord(",") else 2
        while data[at]:
            at += data[at] + 1
        at += 1
    return True


def _ogg(data: Data, length: int) -> bool:
    at = 0
    next_page: dict[bytes, int] = {}  # for each stream that has not ended
    while data[at : at + 4] == b"OggS":
        stream, number = data[at + 14 : at + 18], int.from_bytes(data[at + 18 : at + 22], "little")
        if next_page.pop(stream, number) != number:
            return False
        if not data[at + 5] & 4:
            next_page[stream] = number + 1
        body = at + 27 + data[at + 26]
        at = body + sum(data[at + 27 : body])
    return not next_page and _fits(at, data, length)


def _matroska(data: Data, length: int) -> bool:
    def number(at: int) -> tuple[int, int]:
        width = 9 - data[at].bit_length()
        return int.from_bytes(data[at : at + width]), width

    at = 0
    # A browser's last chunk can stop within the first bytes of a block.
    while at < length - 2 and data[at] >= 0x10:
        kind, kind_width = number(at)
        size, width = number(at + kind_width)
        is_unsized = size == (2 << 7 * width) - 1  # Its children follow, as in a live recording.
        if kind == _MATROSKA_SEGMENT and not is_unsized:
            return True  # It was finished, and so states its duration.
        at += kind_width + width + (0 if is_unsized else size - (1 << 7 * width))
    return _fits(at, data, length)


def _fragmented_mp4(data: Data, length: int) -> bool:
    at, kinds = 0, []
    while at < length and data[at + 4 : at + 8].isalnum():
        kinds.append(data[at + 4 : at + 8])
        size = int.from_bytes(data[at : at + 4])
        size = int.from_bytes(data[at + 8 : at + 16]) if size == 1 else size or len(data) - at
        at += max(size, 8)
    return b"moof" not in kinds or (kinds[-1] != b"moof" and _fits(at, data, length))


def _asf(data: Data, length: int) -> bool:
    at = data.find(_ASF_FILE_PROPERTIES, 0, 1 << 20)
    is_live = at < 0 or data[at + 88] & 1
    # The stated size counts an index, whose loss costs no frame.
    return bool(is_live) or len(data) > 0.95 * int.from_bytes(data[at + 40 : at + 48], "little")


def _yuv4mpeg(data: Data, length: int) -> bool:
    first = data.find(b"FRAME\n")
    second = data.find(b"FRAME\n", first + 1)
    return second < 0 or not (len(data) - first) % (second - first)


def _jpegs(data: Data, length: int) -> bool:
    return data.rfind(b"\xff\xd9") > data.rfind(b"\xff\xda")  # the last scan has an end


_CHECKS: dict[str, Callable[[Data, int], bool]] = {
    "asf": _asf,
    "dv": lambda data, _: any(len(data) % size == 0 for size in _DV_FRAMES),
    "gif": _gif,
    "jpeg_pipe": _jpegs,
    "matroska": _matroska,
    "mjpeg": _jpegs,
    "mov": _fragmented_mp4,
    "mpegts": _transport_stream,
    "ogg": _ogg,
    "yuv4mpegpipe": _yuv4mpeg,
}
