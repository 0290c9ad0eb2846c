"""Keeping a late result on the things that it is about."""

from collections import deque
from dataclasses import replace

import numpy as np

from ..core import Image, Point, Saliency
from ..predictor.carrier import Carrier
from ..predictor.scene import Scene

_BACKLOG = 240  # frames; from a model that is later still, the oldest are skipped


class Follower:
    """Follows the picture on from the frame, at `time`, that a model was given."""

    def __init__(self, thumbnail: Image, time: float) -> None:
        self._first, self._time = thumbnail, time
        self._unseen: deque[tuple[Image, float]] = deque(maxlen=_BACKLOG)
        self._tracking: tuple[Carrier, Scene] | None = None
        self._is_lost = False

    def add(self, thumbnail: Image, time: float) -> None:
        self._unseen.append((thumbnail, time))

    def moved(self, saliency: Saliency) -> Saliency | None:
        """The first frame's result, moved to the last frame added. A cut leaves none."""
        if not (self._unseen or self._tracking):
            return saliency
        self._tracking = self._tracking or (Carrier(saliency.map, self._first), Scene(self._first))
        carrier, scene = self._tracking
        while self._unseen and not self._is_lost:
            thumbnail, time = self._unseen.popleft()
            elapsed, self._time = max(time - self._time, 0), time
            is_alike = thumbnail.shape == self._first.shape
            self._is_lost = not is_alike or scene.observe(thumbnail, elapsed).is_cut
            if not self._is_lost:
                carrier.track(thumbnail, elapsed)
        if self._is_lost:
            return None
        cell = np.divide(saliency.size, saliency.map.shape[::-1])  # in pixels
        points = []
        for point in saliency.points:
            place = np.array([point.x, point.y]) / cell
            x, y = (cell * (place + carrier.shift_at(*place))).clip(0, saliency.size).tolist()
            points.append(Point(x, y, point.strength))
        values = carrier.carry(saliency.map)
        return replace(saliency, map=values / values.sum(), points=tuple(points), is_cut=False)
