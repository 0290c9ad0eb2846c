"""Our end of the window's process."""

import json
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core import Image
from ..errors import OutputError

_SCRIPT = Path(__file__).with_name("window_process.py")
_START_TIMEOUT = 20.0  # seconds
_IN_FLIGHT = 2  # pictures sent and not yet shown; more would only add lag
_INSTEAD = (
    "Run `realtime-saliency annotate` instead, or add --no-window with --points - or --record."
)


class Window:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", _SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for us. The window ends when its input does.
        )
        self._events: queue.SimpleQueue[list[Any]] = queue.SimpleQueue()
        self._listener = threading.Thread(target=self._listen, name="window", daemon=True)
        self._listener.start()
        self._in_flight = 0
        first = None
        with suppress(queue.Empty):
            first = self._events.get(timeout=_START_TIMEOUT)
        if first != ["ready"]:
            self.close()
            cause = (
                "this OpenCV is the headless one"
                if first == ["headless"]
                else "there is no display"
            )
            raise OutputError(f"cannot open a window: {cause}\n{_INSTEAD}")

    @property
    def is_busy(self) -> bool:
        return self._in_flight >= _IN_FLIGHT

    def show(self, picture: Image, captured_at: float) -> None:
        assert self._process.stdin
        self._in_flight += 1
        with suppress(OSError):  # It was closed, which `events` reports.
            pickle.dump((picture, captured_at), self._process.stdin, protocol=5)
            self._process.stdin.flush()

    def events(self) -> Iterator[list[Any]]:
        """["key", name], ["box", corner, corner], ["shown", latency] or ["closed"]."""
        while not self._events.empty():
            event = self._events.get()
            self._in_flight -= event[0] == "shown"
            yield event

    def close(self) -> None:
        self._process.kill()
        self._listener.join()
        with suppress(OSError), self._process:  # closes the pipes, and waits
            pass

    def _listen(self) -> None:
        assert self._process.stdout
        for line in self._process.stdout:
            with suppress(ValueError):  # A GUI library's own chatter.
                self._events.put(json.loads(line))
        self._events.put(["closed"])
