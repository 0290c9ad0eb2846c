"""The window as a sink, and what its keys do."""

import itertools
import logging
import math
from collections import deque
from pathlib import Path
from statistics import median
from time import monotonic
from typing import Any, Self

from ..core import Saliency
from ..options import VIEWS, View
from ..overlay.overlay import Overlay
from ..pictures.frame import Frame
from ..pictures.stills import encode_still
from ..predictor.comparison import Comparison
from ..sources.folders import OUR_MARK
from ..sources.realtime import Playback, Realtime
from . import screen
from .switcher import ModelSwitcher
from .window import Window

_log = logging.getLogger(__name__)

_REFRESH = 0.25  # seconds between updates of the figures, so that they can be read
_NOTICE = 4.0  # seconds for which a message stays
_STEPS = {"m": 1, "right": 1, "b": -1, "left": -1}


class WindowSink:
    def __init__(
        self, source: Realtime, switcher: ModelSwitcher, view: View, opacity: float
    ) -> None:
        self._source, self._switcher, self._view = source, switcher, view
        self._overlays = {each: Overlay(each, opacity) for each in VIEWS}
        self._mirror = self._paused = False
        self._current: tuple[Frame, Comparison] | None = None
        self._is_stale = False  # whether it lacks the result of a model that is chosen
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
        assert isinstance(saliency, Comparison)
        self._arrivals.append(monotonic())
        if not self._paused:
            self._current, self._is_stale = (frame, saliency), self._switcher.is_incomplete
            # The first frame waits for the kernels to load, which says nothing about latency.
            self._show(self._source.captured_at if frame.index else math.inf)
        self._idle()

    def _idle(self) -> None:
        for kind, *details in self._window.events():
            if kind == "shown":
                self._latencies.extend(latency for latency in details if latency >= 0)
                continue
            if kind == "closed" or details in (["q"], ["escape"]):
                self._source.stopped = True
            elif self._current:
                (self._on_key if kind == "key" else self._on_box)(*details)
            self._shown_at = 0.0
        if monotonic() - self._shown_at > _REFRESH / 2:
            self._catch_up()
            self._show(math.inf)  # A repeat says nothing about latency.

    def _on_key(self, key: str) -> None:
        if key in _STEPS:
            self._switcher.step(_STEPS[key])
            self._switched()
        elif key == "g":
            self._switcher.toggle_papers()
            self._switched()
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
        if (target := self._display().inside(corner, opposite)) is not None:
            self._switcher.search_for(target)
            self._switched()

    def _switched(self) -> None:
        self._is_stale = True
        self._notice, self._notice_until = self._switcher.description, monotonic() + _NOTICE

    def _catch_up(self) -> None:
        """A picture that stands still has no next frame to bring the models' results."""
        is_still = self._paused or self._source.info.still or self._source.trouble
        if self._current and self._is_stale and is_still:
            frame = self._current[0]
            self._current = frame, self._switcher.photograph(frame.picture)
            self._is_stale = self._switcher.is_incomplete

    def _snapshot(self) -> None:
        drawn = self._display().drawn(full_size=True)
        names = (Path(f"snapshot-{number:03d}{OUR_MARK}.png") for number in itertools.count(1))
        path = next(name for name in names if not name.exists())
        try:
            path.write_bytes(encode_still(drawn, ".png"))
            self._notice = f"saved {path}"
        except OSError as error:
            self._notice = f"cannot save {path}: {error.strerror}"
        self._notice_until = monotonic() + _NOTICE
        _log.info("%s", self._notice)

    def _display(self) -> screen.Display:
        assert self._current
        return screen.Display(*self._current, self._overlays[self._view], self._mirror)

    def _show(self, captured_at: float) -> None:
        if self._current and not self._window.is_busy:
            self._window.show(screen.compose(self._display().drawn(), self._status()), captured_at)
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
        names = ", ".join(self._switcher.shown)
        if now < self._notice_until:
            return f"{names}   {self._notice}"
        state = "paused" if self._paused else self._figures
        if self._source.trouble:
            state = f"the source {self._source.trouble}"
        return f"{names}   {self._view}   {self._switcher.trouble or state}"
