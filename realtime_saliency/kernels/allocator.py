"""Keeping each frame's scratch memory in the process."""

import numpy as np


def keep_freed_memory() -> None:
    """Raise glibc's threshold for returning memory to the system.

    It keeps freed memory only up to the size of the largest block yet freed. Without this one, it
    returns each frame's scratch arrays, and faulting them in again adds half the time.
    """
    np.empty(1 << 24, np.uint8)
