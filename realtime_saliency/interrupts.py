"""Ctrl-C and SIGTERM, deferred to the gap between two frames so that outputs stay whole."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_requested = threading.Event()


def check() -> None:
    """Raise KeyboardInterrupt, on any thread, if a deferred signal has arrived."""
    if _requested.is_set():
        raise KeyboardInterrupt


@contextmanager
def deferred() -> Iterator[None]:
    """Hold the first signal for `check`. A second one interrupts at once."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def hold(*_: object) -> None:
        check()
        _requested.set()

    before = {number: signal.signal(number, hold) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        _requested.clear()
