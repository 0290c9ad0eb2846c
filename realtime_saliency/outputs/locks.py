"""One run at a time for each output. The system frees a lock however its process ends."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import OutputError


@contextmanager
def locked(output: Path) -> Iterator[None]:
    """Hold a hidden file beside the output. Network drives refuse writes to a locked file."""
    path = output.with_name(f".{output.name}.lock")
    # Windows deletes a temporary file on closing it, and cannot while it is open.
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_TEMPORARY", 0), 0o666)
    try:
        if not _acquire(descriptor, path):
            raise OutputError(f"another run is writing {output}; let it finish")
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()
    finally:
        os.close(descriptor)


def _acquire(descriptor: int, path: Path) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The run before may have removed the file between our opening and locking it.
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except (BlockingIOError, PermissionError, FileNotFoundError):
        return False
    except OSError:  # This file system has no locks.
        return True
