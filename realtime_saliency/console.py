"""Standard output and standard error, whose reader may leave at any time, as `head` does."""

import errno
import io
import os
import sys
from typing import TextIO

_CLOSED = (errno.EPIPE, errno.EINVAL, errno.EIO)  # a pipe, a pipe on Windows, a terminal


class ReaderGone(BrokenPipeError):
    """Nobody reads the only output any more, so the work may stop."""


def say(text: object, stream: TextIO | None = None, end: str = "\n") -> bool:
    """Print at once. If the reader has gone, return False and discard all that follows."""
    stream = stream or sys.stdout
    try:
        print(text, end=end, file=stream, flush=True)
    except OSError as error:
        if error.errno not in _CLOSED:
            raise
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())
        return False
    return True


def use_utf_8() -> None:
    """Windows gives redirected streams a code page, which cannot hold every file's name."""
    for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)
