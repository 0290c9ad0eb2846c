"""Attentional capture: a thing that starts to move in a still scene draws the eye, wherever it is.

Gaze data sets hold almost no such moments, so the networks cannot learn them. The numbers here
were chosen on generated trials, and on the training clips, whose gestures they must leave alone.
"""

import math

import numpy as np

from ..core import Floats, Image
from ..kernels.jit import kernel
from ..libraries.opencv import cv2
from ..models.motion import History

_NOISE, _FULL = 10, 30  # grey levels of change that count for nothing, and beyond them in full
_REACH = 0.13  # of the width, each way; one thing's motion lies within it
_SMALLEST = 0.001  # of the picture, changed in full: a thing of this size captures by half
_CONTRAST_WITH_SCENE = 6.0  # how much more than all else it must move, to capture by half
_RISE, _FALL, _MEMORY = 0.08, 1.2, 2.0  # time constants in seconds
_SIGMA = 0.035  # of the width
_MOTION_SHARE = 0.25  # A waved thing matches the background each time that it passes its old place.
_FAINT = 0.05
_EDGE = (0.2, 0.3)  # of a side: an onset counts in full up to the first, and not past the second


class Capture:
    def __init__(self, height: float) -> None:
        self._height, self._history = height, History()
        self._background: Floats | None = None

    def onset(self, thumbnail: Image, time: float, elapsed: float, values: Floats) -> Floats | None:
        """The heat to add to the map `values`, as a multiple of its peak, if there is any."""
        if not self._height:
            return None
        if self._background is None:
            self._background = thumbnail.astype(np.float32)
            self._strength, self._unrest, self._place = 0.0, 0.0, (0, 0)
        reach = round(_REACH * max(thumbnail.shape))
        motion = _difference(thumbnail, self._history(thumbnail, time)[0])
        place = cv2.minMaxLoc(cv2.blur(motion, (reach | 1,) * 2))[3]
        near = cv2.sumElems(motion[_around(place, reach)])[0]
        elsewhere = cv2.sumElems(motion)[0] - near
        rivals = _CONTRAST_WITH_SCENE * max(elsewhere, self._unrest)
        drive = near**4 / (near**4 + (rivals + _SMALLEST * _FULL * motion.size) ** 4)
        drive *= max(_nearness_to_edge(place, motion.shape), self._strength)
        # Motion that captures nothing joins the scene's unrest, against which the next is judged.
        memory = min(elapsed / _MEMORY, 1)
        self._unrest += memory * (elsewhere + near * (1 - self._strength) ** 2 - self._unrest)
        cv2.accumulateWeighted(thumbnail, self._background, 1 - math.exp(-elapsed / _MEMORY))

        settling = _RISE if drive > self._strength else _FALL
        self._strength += (1 - math.exp(-elapsed / settling)) * (drive - self._strength)
        if drive > self._strength / 2:
            self._place = place
        return self._heat(thumbnail, motion, reach, values) if self._strength > _FAINT else None

    def reset(self) -> None:
        self._history.reset()
        self._background = None

    def _heat(self, thumbnail: Image, motion: Floats, reach: int, values: Floats) -> Floats | None:
        """Motion shows where a thing was, too. What differs from the background is where it is."""
        assert self._background is not None
        rows, columns = window = _around(self._place, reach)
        thing = _difference(thumbnail[window], cv2.convertScaleAbs(self._background[window]))
        moments = cv2.moments(thing**2 + _MOTION_SHARE * motion[window] ** 2)
        if not moments["m00"]:
            return None
        x, y = (
            at.start + moments[m] / moments["m00"] for at, m in ((columns, "m10"), (rows, "m01"))
        )
        size = thumbnail.shape[0] * thumbnail.shape[1]
        presence = min(moments["m00"] / (_SMALLEST * _FULL**2 * size), 1)
        unseen = 1 - _attended(values, (x, y), thumbnail.shape) ** 2
        down, across = (
            np.exp(-0.5 * ((np.arange(n, dtype="f") + 0.5 - (at + 0.5) * n / side) / sigma) ** 2)
            for n, at, side in zip(values.shape, (y, x), thumbnail.shape, strict=False)
            for sigma in [_SIGMA * max(values.shape)]
        )
        return np.outer(down * (self._height * self._strength * presence * unseen), across)


def _difference(a: Image, b: Image) -> Floats:
    return _counted(cv2.absdiff(a, b))


@kernel
def _counted(change: Image) -> Floats:
    """The mean over the channels, to the nearest level, less the noise and up to the full."""
    out = np.empty(change.shape[:2], np.float32)
    levels, counted = change.reshape(-1), out.reshape(-1)
    for at in range(len(counted)):
        total = np.uint16(levels[3 * at] + levels[3 * at + 1] + levels[3 * at + 2] + 1)
        counted[at] = min(
            max(np.int16(total // np.uint16(3) - _NOISE), np.int16(0)), np.int16(_FULL)
        )
    return out


def _nearness_to_edge(place: tuple[int, int], shape: tuple[int, ...]) -> float:
    """Further in, the network weighs motion well enough, and knows a gesture from an arrival."""
    gap = min(min(at, side - 1 - at) / side for at, side in zip(place, shape[::-1], strict=True))
    return min(max((_EDGE[1] - gap) / (_EDGE[1] - _EDGE[0]), 0), 1)


def _attended(values: Floats, place: tuple[float, float], shape: tuple[int, ...]) -> float:
    """How near the map comes to its peak around a place in the thumbnail, from 0 to 1."""
    cell = int(place[0] * values.shape[1] / shape[1]), int(place[1] * values.shape[0] / shape[0])
    nearby = values[_around(cell, round(2 * _SIGMA * max(values.shape)))]
    return float(nearby.max() / (values.max() or 1))


def _around(place: tuple[int, int], reach: int) -> tuple[slice, slice]:
    columns, rows = (slice(max(at - reach, 0), at + reach + 1) for at in place)
    return rows, columns
