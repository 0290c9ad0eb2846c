"""Signals to stop, deferred to the gap between two frames so that outputs stay whole."""

import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

Result = TypeVar("Result")

_GLANCE = 0.1  # seconds
_requested = threading.Event()
_from_parent: Any = None


def check() -> None:
    """Raise KeyboardInterrupt, on any thread, if a deferred signal has arrived."""
    if _requested.is_set() or (_from_parent is not None and _from_parent.value):
        raise KeyboardInterrupt


def put_off() -> None:
    """Go on after a signal, to save work that it would lose. The next one is held as it was."""
    _requested.clear()


def result_of(future: Future[Result]) -> Result:
    """Wait in short steps, since on Windows no signal breaks a wait."""
    while not future.done():
        check()
        with suppress(TimeoutError):
            future.exception(_GLANCE)
    return future.result()


def follow(flag: Any) -> None:
    """In a worker process: stop when the parent sets this shared value, and not on Ctrl-C."""
    global _from_parent
    _from_parent = flag
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # which is how a broken pool ends its workers


@contextmanager
def deferred() -> Iterator[None]:
    """Hold the first signal for `check`. A second one interrupts at once."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def hold(*_: object) -> None:
        check()
        _requested.set()

    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, hold) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        _requested.clear()
