"""Keeping a harmless warning of macOS's off the terminal."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_STDERR = 2
_DUPLICATE = re.compile(rb"objc\[\d+\]: Class AVF\w+ is implemented in both.*\n")


@contextmanager
def without_duplicate_class_warnings() -> Iterator[None]:
    """OpenCV and PyAV each bundle FFmpeg's capture classes, and we use neither copy.

    The loader writes straight to the descriptor. Whatever else it writes is passed on.
    """
    if not sys.platform.startswith("darwin") or sys.__stderr__ is None:
        yield
        return
    import tempfile

    with tempfile.TemporaryFile() as held:
        usual = os.dup(_STDERR)
        os.dup2(held.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(usual, _STDERR)
            os.close(usual)
            held.seek(0)
            os.write(_STDERR, _DUPLICATE.sub(b"", held.read()))
