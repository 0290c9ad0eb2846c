"""A stream's map over time."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from ..core import ASSUMED_FPS, Floats, Image
from ..kernels.maps import towards
from ..models.gaze import GazeModel
from ..models.motion import LAG
from .capture import Capture
from .carrier import Carrier
from .shrunk import Shrunk

Estimate: TypeAlias = Callable[[Image, float], Floats]
"""Runs the model. The map sums to 1, or is all zeros if nothing in it stands out."""

_SLACK = 1e-3  # seconds; six frames at 30 a second must not fall short of 0.2


class Maps(NamedTuple):
    smoothed: Floats
    newest: Floats


class Smoother:
    """Runs a model on every frame, and smooths its maps with a time constant."""

    skips_next = False  # The model will probably not be shown the next frame.

    def __init__(self, estimate: Estimate, smoothing: float) -> None:
        self._estimate, self._smoothing = estimate, smoothing
        self._smoothed: Floats | None = None

    def step(self, shrunk: Shrunk, time: float, elapsed: float) -> Maps:
        return self._towards(self._estimate(shrunk.small(), time), elapsed)

    def share(self, elapsed: float) -> float:
        """How much of the result is new after this many seconds."""
        return 1 - math.exp(-elapsed / self._smoothing) if self._smoothing else 1.0

    def reset(self) -> None:
        self._smoothed = None

    def _towards(self, newest: Floats, elapsed: float) -> Maps:
        before = self._smoothed
        if before is None or before.shape != newest.shape or not self._smoothing:
            self._smoothed = newest
        else:
            self._smoothed = towards(before, newest, self.share(elapsed))
        return Maps(self._smoothed, newest)


class PacedSmoother(Smoother):
    """Runs a network a few times a second, which is as often as eyes move.

    In between, the map is carried along with the picture. The pace is in the stream's own time,
    so the result does not depend on the machine. With no smoothing, every frame gets a run.
    """

    def __init__(self, estimate: Estimate, smoothing: float, model: GazeModel) -> None:
        super().__init__(estimate, smoothing)
        self._remember = model.remember
        self._interval = model.settings.interval if smoothing else 0.0
        self._capture = Capture(model.settings.capture)
        self._carrier: Carrier | None = None
        self._due, self._has_earlier = -math.inf, False

    def step(self, shrunk: Shrunk, time: float, elapsed: float) -> Maps:
        carrier, thumbnail = self._carrier, shrunk.thumbnail
        if carrier:
            carrier.track(thumbnail, elapsed)
        if not self._is_due(time) and carrier:
            if self._is_for_motion(time, elapsed):
                self._remember(shrunk.small(), time)
                self._has_earlier = True
            maps = Maps(*map(carrier.carry, self._towards(self._newest, elapsed)))
        else:
            fresh = elapsed
            if carrier:  # At a low frame rate, the last run's map has stood for most of the step.
                fresh = min(elapsed, 1 / ASSUMED_FPS)
                self._smoothed = carrier.carry(
                    self._towards(self._newest, elapsed - fresh).smoothed
                )
            self._newest: Floats = self._estimate(shrunk.small(), time)
            maps, self._due = self._towards(self._newest, fresh), time + self._interval
            self._has_earlier = False
            if self._interval:
                self._carrier = Carrier(maps.smoothed + maps.newest, thumbnail)
        then = time + elapsed
        self.skips_next = not (self._is_due(then) or self._is_for_motion(then, elapsed))
        # An onset is sudden, so smoothing must not delay it.
        onset = self._capture.onset(thumbnail, time, elapsed, maps.smoothed)
        return maps if onset is None else Maps(*(each + each.max() * onset for each in maps))

    def reset(self) -> None:
        super().reset()
        self._capture.reset()
        self._carrier, self.skips_next = None, False

    def _is_due(self, time: float) -> bool:
        return time >= self._due - _SLACK

    def _is_for_motion(self, time: float, elapsed: float) -> bool:
        """Whether this frame is the nearest to a lag before the next run, if the rate holds."""
        frames_to_go = math.ceil((self._due - _SLACK - time) / max(elapsed, _SLACK))
        return not self._has_earlier and (frames_to_go - 0.5) * elapsed < LAG - _SLACK
