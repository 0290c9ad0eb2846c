"""Sources that keep to the clock, and drop what the loop has no time for."""

import logging
import threading
from abc import abstractmethod
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from dataclasses import replace
from time import monotonic, sleep

from .. import interrupts
from ..errors import InputEndedEarly, InputError
from ..pictures.frame import Frame
from .base import Frames, Source, SourceInfo

_log = logging.getLogger(__name__)

_TICK = 0.02  # seconds between looks at the keyboard while waiting
_STALL = 2.5  # seconds without a frame that are worth reporting
_WAKING = 30.0  # seconds for a first frame, even where there is no other limit
_RETRY = 0.5
_PARTING = 1.0  # seconds for a device to be released; one that hangs is left to itself
_LATE = 0.25  # A file is allowed to fall this far behind before frames are dropped.
_HICCUP = 0.75  # One delay this long, such as compiling, is not made up for.


class Realtime(Source):
    def __init__(self, info: SourceInfo) -> None:
        self.info = info
        self.dropped = 0
        self.captured_at = 0.0  # by the monotonic clock, for the frame last delivered
        self.trouble = ""
        self.stopped = False
        self.while_waiting: Callable[[], None] = lambda: None

    def _attend(self) -> None:
        interrupts.check()
        self.while_waiting()


class Playback(Realtime):
    """Plays a file at its own speed. With `hold`, a still picture stays until it is stopped."""

    def __init__(self, source: Source, hold: bool = False) -> None:
        super().__init__(source.info)
        self._source, self._hold = source, hold and source.info.still
        self.paused = False
        self._zero = 0.0  # the clock's reading at the source's time 0

    def read(self, start: float, end: float) -> Frames:
        resumed = None
        with closing(iter(self._source)) as frames:
            for frame in frames:
                now = monotonic()
                if resumed is None:
                    self._zero = now - frame.time
                elif now - self._zero - frame.time > _LATE > now - resumed:
                    self.dropped += 1
                    continue
                if not self._wait_until(min(frame.time, end)):
                    return
                self.captured_at = monotonic()
                yield frame
                is_first, resumed = resumed is None, monotonic()
                if is_first or resumed - self.captured_at > _HICCUP:
                    self._zero = resumed - frame.time
        if self._hold:
            self._wait_until(end)

    def _wait_until(self, time: float) -> bool:
        while not self.stopped and (self.paused or monotonic() < self._zero + time):
            before = monotonic()
            self._attend()
            sleep(_TICK if self.paused else min(max(self._zero + time - monotonic(), 0), _TICK))
            self._zero += monotonic() - before if self.paused else 0
        return not self.stopped


class Feed(Realtime):
    """A camera or a stream. A thread reads it without pause and keeps only the newest frame."""

    patience = 10.0  # seconds without a frame before giving up

    def __init__(self, name: str) -> None:
        super().__init__(SourceInfo(name))
        self._changed = threading.Condition()
        self._newest: tuple[Frame, float] | Exception | None = None
        self._arrival = 0.0

    @abstractmethod
    def connect(self, done: threading.Event) -> Frames:
        """Yield frames until the connection ends or `done` is set, or raise InputError."""

    def read(self, start: float, end: float) -> Frames:
        done = threading.Event()
        self._newest = None
        reader = threading.Thread(target=self._keep_reading, args=(done,), name="feed", daemon=True)
        reader.start()
        try:
            yield from self._deliver(end)
        finally:
            done.set()
            reader.join(_PARTING)

    def _deliver(self, end: float) -> Frames:
        index, zero, latest = 0, None, monotonic()
        # The time asked for counts from the first frame, however long a camera takes to wake.
        while not self.stopped and (zero is None or monotonic() < zero + end):
            with self._changed:
                self._changed.wait_for(lambda: self._newest, _TICK)
                newest, self._newest = self._newest, None
            if isinstance(newest, Exception):
                raise newest
            if newest is None:
                self._wait(monotonic() - latest, index)
                continue
            frame, self.captured_at = newest
            if self.trouble:
                self.trouble = ""
                _log.warning("%s is back", self.info.name)
            zero = zero or self.captured_at
            yield replace(frame, time=self.captured_at - zero, index=index)
            index, latest = index + 1, monotonic()

    def _wait(self, silence: float, delivered: int) -> None:
        self._attend()
        if silence > (self.patience if delivered else min(self.patience, _WAKING)):
            kind = InputEndedEarly if delivered else InputError
            name = self.info.name
            raise kind(f"{name} sent nothing for {silence:.0f} s, after {delivered} frames")
        if silence > _STALL:
            self._report("has stalled" if delivered else "has sent no frame yet")

    def _report(self, trouble: str) -> None:
        if not self.trouble:
            self.trouble = trouble
            _log.warning("%s %s; retrying", self.info.name, trouble)

    def _keep_reading(self, done: threading.Event) -> None:
        try:
            while not done.is_set():
                with suppress(InputError), closing(self.connect(done)) as frames:
                    for frame in frames:
                        if done.is_set():
                            return
                        self._offer(frame)
                if not done.wait(_TICK * 5):  # lets the last frame be taken first
                    self._report("lost its connection")
                done.wait(_RETRY)
        except (KeyboardInterrupt, CancelledError):  # The loop has been told to stop too.
            return
        except Exception as error:
            with self._changed:
                self._newest = error

    def _offer(self, frame: Frame) -> None:
        with self._changed:
            self.dropped += self._newest is not None
            # Two frames can arrive within one tick of a coarse clock.
            self._arrival = max(monotonic(), self._arrival + 1e-4)
            self._newest = frame, self._arrival
            self._changed.notify()
