"""A comment in each output that identifies its input, so that a batch skips only its own work."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from ..pictures.stills import comment_of
from ..sources.folders import WRITTEN_STILL_SUFFIXES

_PREFIX = "realtime-saliency input "
_SAMPLE = 1 << 16  # bytes from each end


def mark_for(inputs: Sequence[Path]) -> str:
    if not inputs:
        return ""
    with inputs[0].open("rb") as file:
        head = file.read(_SAMPLE)
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - _SAMPLE, 0))
        digest = hashlib.blake2b(b"%d " % size + head + file.read(), digest_size=8)
    return _PREFIX + digest.hexdigest()


def is_from_another_input(output: Path, source: Path) -> bool:
    """False where the output carries no mark."""
    if not source.is_file():
        return False
    with suppress(InputError):
        mark = _comment_in(output)
        return mark.startswith(_PREFIX) and mark != mark_for([source])
    return False


def _comment_in(path: Path) -> str:
    if path.suffix.lower() in WRITTEN_STILL_SUFFIXES:
        return comment_of(path)
    from ..sources.containers import open_container  # A photograph needs no FFmpeg.

    with open_container(path) as container:
        return container.metadata.get("comment", "")
