"""A stream's map over time."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

from ..core import ASSUMED_FPS, Floats, Image, SaliencyModel
from ..kernels.maps import towards
from ..models.gaze import GazeModel
from ..models.motion import LAG
from .capture import Capture
from .carrier import Carrier
from .shrunk import Shrunk

Normalise: TypeAlias = Callable[[Floats], Floats]
"""Checks a model's map. The result sums to 1, or is all zeros if nothing in it stands out."""

_SLACK = 1e-3  # seconds; six frames at 30 a second must not fall short of 0.2
_BRIEF = 0.045  # seconds; a frame that is shown no longer than this can do without the newest map


class Maps(NamedTuple):
    smoothed: Floats
    newest: Floats


class Smoother:
    """Runs a model on every frame, and smooths its maps with a time constant."""

    skips_next = False  # The model will probably not be shown the next frame.

    def __init__(self, model: SaliencyModel, normalise: Normalise, smoothing: float) -> None:
        self._model, self._normalise, self._smoothing = model, normalise, smoothing
        self._smoothed: Floats | None = None

    def step(self, shrunk: Shrunk, time: float, elapsed: float) -> Maps:
        return self._take_in(self._normalise(self._model(shrunk.small(), time)), elapsed)

    def share(self, elapsed: float) -> float:
        """How much of the result is new after this many seconds."""
        return 1 - math.exp(-elapsed / self._smoothing) if self._smoothing else 1.0

    def reset(self) -> None:
        self._smoothed = None

    def _take_in(self, newest: Floats, elapsed: float) -> Maps:
        maps = self._with(newest, elapsed)
        self._smoothed = maps.smoothed
        return maps

    def _with(self, newest: Floats, elapsed: float) -> Maps:
        before = self._smoothed
        if before is None or before.shape != newest.shape or not self._smoothing:
            return Maps(newest, newest)
        return Maps(towards(before, newest, self.share(elapsed)), newest)


class PacedSmoother(Smoother):
    """Runs a network a few times a second, which is as often as eyes move.

    In between, the map is carried along with the picture. The pace is in the stream's own time,
    so the result does not depend on the machine. With no smoothing, every frame gets a run.

    So that no one frame is slow, a run is finished during the next frame. It then counts from its
    own, which alone goes without it.
    """

    _model: GazeModel

    def __init__(self, model: GazeModel, normalise: Normalise, smoothing: float) -> None:
        super().__init__(model, normalise, smoothing)
        self._interval = model.settings.interval if smoothing else 0.0
        self._capture = Capture(model.settings.capture)
        self._carrier: Carrier | None = None
        self._unfinished: Callable[[], Maps] | None = None
        self._due, self._has_earlier = -math.inf, False

    def step(self, shrunk: Shrunk, time: float, elapsed: float) -> Maps:
        if self._unfinished:
            self._unfinished()
            self._unfinished = None
        maps = self._next_maps(shrunk, time, elapsed)
        then = time + elapsed
        self.skips_next = not (self._is_due(then) or self._is_for_motion(then, elapsed))
        # An onset is sudden, so smoothing must not delay it.
        onset = self._capture.onset(shrunk.thumbnail, time, elapsed, maps.smoothed)
        return maps if onset is None else Maps(*(each + each.max() * onset for each in maps))

    def reset(self) -> None:
        super().reset()
        self._capture.reset()
        self._carrier, self._unfinished, self.skips_next = None, None, False

    def _next_maps(self, shrunk: Shrunk, time: float, elapsed: float) -> Maps:
        if carrier := self._carrier:
            carrier.track(shrunk.thumbnail, elapsed)
        if carrier and not self._is_due(time):
            if self._is_for_motion(time, elapsed):
                self._model.remember(shrunk.small(), time)
                self._has_earlier = True
            return Maps(*map(carrier.carry, self._take_in(self._newest, elapsed)))
        self._due, self._has_earlier = time + self._interval, False
        run = self._model.begin(shrunk.small(), time)
        finish = partial(self._finish, run, shrunk.thumbnail, elapsed)
        if not carrier or elapsed > _BRIEF:
            return finish()
        self._unfinished = finish
        return Maps(*map(carrier.carry, self._with(self._newest, elapsed)))

    def _finish(self, run: Callable[[], Floats], thumbnail: Image, elapsed: float) -> Maps:
        fresh = elapsed
        if self._carrier:  # At a low frame rate, the last run's map has stood for most of the step.
            fresh = min(elapsed, 1 / ASSUMED_FPS)
            self._smoothed = self._carrier.carry(self._with(self._newest, elapsed - fresh).smoothed)
        self._newest: Floats = self._normalise(run())
        maps = self._take_in(self._newest, fresh)
        if self._interval:
            self._carrier = Carrier(maps.smoothed + maps.newest, thumbnail)
        return maps

    def _is_due(self, time: float) -> bool:
        return time >= self._due - _SLACK

    def _is_for_motion(self, time: float, elapsed: float) -> bool:
        """Whether this frame is the nearest to a lag before the next run, if the rate holds."""
        frames_to_go = math.ceil((self._due - _SLACK - time) / max(elapsed, _SLACK))
        return not self._has_earlier and (frames_to_go - 0.5) * elapsed < LAG - _SLACK
