"""The window as a sink, and what its keys do."""

import itertools
import logging
import math
from collections import deque
from pathlib import Path
from statistics import median
from time import monotonic
from typing import Any, Self

from ..core import Image, Saliency
from ..options import VIEWS, View
from ..overlay.overlay import Overlay
from ..pictures.frame import Frame
from ..pictures.stills import encode_still
from ..pipeline import analyse
from ..sources.folders import OUR_MARK
from ..sources.realtime import Playback, Realtime
from . import screen
from .switcher import ModelSwitcher
from .window import Window

_log = logging.getLogger(__name__)

_REFRESH = 0.25  # seconds between updates of the figures, so that they can be read
_NOTICE = 2.5  # seconds for which a message stays
_MIN_BOX = 4  # pixels; anything smaller is a click


class WindowSink:
    def __init__(
        self, source: Realtime, switcher: ModelSwitcher, view: View, opacity: float
    ) -> None:
        self._source, self._switcher, self._view = source, switcher, view
        self._overlays = {each: Overlay(each, opacity) for each in VIEWS}
        self._mirror = self._paused = False
        self._current: tuple[Frame, Saliency] | None = None
        self._arrivals: deque[float] = deque(maxlen=30)
        self._latencies: deque[float] = deque(maxlen=15)
        self._figures, self._figures_at = "", 0.0
        self._notice, self._notice_until = "", 0.0
        self._shown_at = 0.0

    def __enter__(self) -> Self:
        self._window = Window()
        self._source.while_waiting = self._idle
        return self

    def __exit__(self, *_: Any) -> None:
        self._window.close()

    def write(self, frame: Frame, saliency: Saliency) -> None:
        self._arrivals.append(monotonic())
        if not self._paused:
            self._current = frame, saliency
            # The first frame waits for the kernels to load, which says nothing about latency.
            self._show(self._source.captured_at if frame.index else math.inf)
        self._idle()

    def _idle(self) -> None:
        for kind, *details in self._window.events():
            if kind == "shown":
                self._latencies.extend(latency for latency in details if latency >= 0)
                continue
            if kind == "closed" or details in (["q"], ["\x1b"]):
                self._source.stopped = True
            elif self._current:
                (self._on_key if kind == "key" else self._on_box)(*details)
            self._shown_at = 0.0
        if monotonic() - self._shown_at > _REFRESH / 2:
            self._show(math.inf)  # A repeat says nothing about latency.

    def _on_key(self, key: str) -> None:
        if key == "m":
            self._switcher.next_model()
            self._analyse_again()
        elif key == "v":
            self._view = VIEWS[(VIEWS.index(self._view) + 1) % len(VIEWS)]
        elif key == "f":
            self._mirror = not self._mirror
        elif key == " ":
            self._paused = not self._paused
            self._arrivals.clear()
            if isinstance(self._source, Playback):
                self._source.paused = self._paused
        elif key == "s":
            self._snapshot()

    def _on_box(self, corner: list[int], opposite: list[int]) -> None:
        image, _ = self._as_shown()
        width, panels = image.shape[1], self._overlays[self._view].panels
        (left, right), (top, bottom) = (sorted(pair) for pair in zip(corner, opposite, strict=True))
        shift = screen.margin(width * panels)
        shift += width * (left >= shift + width)  # on the right-hand panel
        target = image[max(top, 0) : max(bottom, 0), max(left - shift, 0) : max(right - shift, 0)]
        if min(target.shape[:2]) >= _MIN_BOX:
            self._switcher.search_for(target)
            self._analyse_again()

    def _analyse_again(self) -> None:
        assert self._current
        frame = self._current[0]
        self._current = frame, analyse(self._switcher, frame, self._source.info.still)

    def _snapshot(self) -> None:
        assert self._current
        size = self._current[0].picture.size
        drawn = self._overlays[self._view].draw(*screen.as_shown(*self._pair(), size, self._mirror))
        names = (Path(f"snapshot-{number:03d}{OUR_MARK}.png") for number in itertools.count(1))
        path = next(name for name in names if not name.exists())
        try:
            path.write_bytes(encode_still(drawn, ".png"))
            self._notice = f"saved {path}"
        except OSError as error:
            self._notice = f"cannot save {path}: {error.strerror}"
        self._notice_until = monotonic() + _NOTICE
        _log.info("%s", self._notice)

    def _pair(self) -> tuple[Image, Saliency]:
        assert self._current
        return self._current[0].image, self._current[1]

    def _as_shown(self) -> tuple[Image, Saliency]:
        image, saliency = self._pair()
        size = screen.shown_size(image.shape[1::-1], self._overlays[self._view].panels)
        return screen.as_shown(image, saliency, size, self._mirror)

    def _show(self, captured_at: float) -> None:
        if self._current and not self._window.is_busy:
            drawn = self._overlays[self._view].draw(*self._as_shown())
            self._window.show(screen.compose(drawn, self._status()), captured_at)
            self._shown_at = monotonic()

    def _status(self) -> str:
        now, arrivals = monotonic(), self._arrivals
        if now - self._figures_at > _REFRESH and len(arrivals) > 1 and self._latencies:
            rate = (len(arrivals) - 1) / max(arrivals[-1] - arrivals[0], 1e-6)
            latency = 1000 * median(self._latencies)
            self._figures = (
                f"{rate:.1f} fps   {latency:.0f} ms latency   {self._source.dropped} dropped"
            )
            self._figures_at = now
        state = self._figures
        if now < self._notice_until:
            state = self._notice
        elif self._source.trouble or self._paused:
            state = f"the source {self._source.trouble}" if self._source.trouble else "paused"
        return f"{self._switcher.predictor.name}   {self._view}   {state}"
