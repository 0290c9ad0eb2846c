"""A line at the end of a job's first output, by which a batch knows its own finished work.

It is added last, so a file that is unfinished or was cut short has none.
"""

import hashlib
import os
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..sources.kinds import STILL_SUFFIXES

_LINE = re.compile(rb"realtime-saliency (\w+) input=(\w+) options=(\w+) with=([\w,]*) (whole|cut);")
_TAIL = 256  # bytes
_BLOCK, _BLOCKS = 1 << 16, 512
_TEXT_SUFFIXES = (".csv", ".html", ".json", ".jsonl")


class Mark(NamedTuple):
    command: str
    input: str  # a digest, as are the next two
    options: str
    companions: tuple[str, ...] = ()  # the job's other outputs
    is_whole: bool = True  # False if the input ended early


def write_mark(path: Path, mark: Mark) -> None:
    """Add the line where readers of the format pass over it. Text has no such place."""
    if (suffix := path.suffix.lower()) in _TEXT_SUFFIXES:
        return
    line = (
        f"realtime-saliency {mark.command} input={mark.input} options={mark.options} "
        f"with={','.join(mark.companions)} {'whole' if mark.is_whole else 'cut'};"
    ).encode()
    with path.open("r+b") as file:
        file.seek(0, os.SEEK_END)
        if suffix == ".png":  # a text chunk, before the closing chunk
            file.seek(-12, os.SEEK_END)
            closing, chunk = file.read(), b"tEXtComment\0" + line
            file.seek(-12, os.SEEK_END)
            line = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) + closing
        elif suffix in (".mp4", ".m4v", ".mov"):  # a free box
            line = (len(line) + 8).to_bytes(4) + b"free" + line
        elif suffix in (".mkv", ".webm"):  # a Void element
            line = b"\xec" + (0x4000 | len(line)).to_bytes(2) + line
        file.write(line)


def read_mark(path: Path) -> Mark | None:
    with suppress(OSError):
        if not path.is_file():  # Opening a pipe would wait.
            return None
        with path.open("rb", buffering=0) as file:
            file.seek(max(file.seek(0, os.SEEK_END) - _TAIL, 0))
            if match := _LINE.search(file.read(_TAIL)):
                command, source, options, companions, end = map(bytes.decode, match.groups())
                return Mark(command, source, options, tuple(companions.split(",")), end == "whole")
    return None


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def digest_of_files(paths: Iterable[Path]) -> str:
    """Of their contents. Past 32 MB a video is sampled throughout, so an excerpt stays quick."""
    total = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            total.update(b"%d " % size)
            is_picture = path.suffix.lower() in STILL_SUFFIXES
            for start in range(0, size, _BLOCK if is_picture else max(_BLOCK, size // _BLOCKS)):
                file.seek(start)
                total.update(file.read(_BLOCK))
    return digest(total.digest())
