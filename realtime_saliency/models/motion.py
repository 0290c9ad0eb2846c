"""Motion as the change of brightness over a fixed time, whatever the frame rate."""

from collections import deque
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, Image
from ..libraries.opencv import cv2

LAG = 0.1  # seconds
_MIN_NOISE, _MAX_NOISE = 2.0, 16.0  # grey levels
_NOISE_IN_MEDIANS = 6  # four deviations of Gaussian noise
_PROBES = (6, 4)  # points across and down, at which the camera's motion is measured
_AGREEING = 0.4  # If a smaller share of them moves together, it is a thing and not the camera.
_STILL = 0.05  # pixels


class History:
    """Recent frames, from which it gives the one nearest to a `LAG` ago."""

    def __init__(self) -> None:
        self._frames: deque[tuple[float, NDArray[Any]]] = deque()

    def __call__(self, frame: NDArray[Any], time: float) -> tuple[NDArray[Any], float]:
        """Take a frame. Return the earlier one, and the gain that scales its change to one lag."""
        frames, then = self._frames, time - LAG
        while len(frames) > 1 and abs(frames[1][0] - then) <= abs(frames[0][0] - then):
            frames.popleft()
        # Keeping a few frames per lag bounds the memory at any frame rate.
        if not frames or time - frames[-1][0] > LAG / 16:
            frames.append((time, frame.copy()))
        earlier_time, earlier = frames[0]
        return earlier, LAG / max(time - earlier_time, LAG)

    def reset(self) -> None:
        self._frames.clear()


class Motion:
    def __init__(self) -> None:
        self._history = History()

    def __call__(self, intensity: Floats, time: float) -> Floats:
        earlier, gain = self._history(intensity, time)
        return change(intensity, earlier) * gain

    def reset(self) -> None:
        self._history.reset()


def change(now: NDArray[Any], earlier: NDArray[Any]) -> Floats:
    """|now - earlier|, less a change of exposure and the frame's own noise."""
    difference = np.subtract(now, earlier, dtype=np.float32)
    size = np.abs(difference - _median(difference))
    noise = min(max(_NOISE_IN_MEDIANS * _median(size), _MIN_NOISE), _MAX_NOISE)
    return np.maximum(size - noise, 0)


class SparseFlow:
    """How a grid of points moved between two grey pictures (Lucas and Kanade 1981)."""

    def __init__(self, earlier: Image, now: Image) -> None:
        self._earlier, self._now, self._from = earlier, now, _probes(now.shape)
        self._to, found, _ = cv2.calcOpticalFlowPyrLK(
            earlier, now, self._from, None, winSize=(13, 13)
        )
        self._found = found[:, 0] > 0  # A point on a flat patch is lost.
        self._distances = np.hypot(*(self._to - self._from).T) * self._found

    @property
    def median(self) -> float:
        """How far most of the scene moved, as a share of the long side."""
        return float(np.sort(self._distances)[len(self._distances) // 2]) / max(self._now.shape)

    def stabilised(self) -> Image | None:
        """The earlier picture after the camera's pan, roll and zoom, if it made any."""
        enough = _AGREEING * len(self._from)
        if np.count_nonzero(self._distances > _STILL) < enough:
            return None
        camera, agree = cv2.estimateAffinePartial2D(
            self._from[self._found],
            self._to[self._found],
            ransacReprojThreshold=0.6,
            maxIters=50,
            refineIters=3,
        )
        if camera is None or agree.sum() < enough:
            return None
        # What has only now come into view counts as unchanged.
        size, unseen = self._now.shape[::-1], self._now.copy()
        return cv2.warpAffine(
            self._earlier, camera, size, unseen, borderMode=cv2.BORDER_TRANSPARENT
        )


@lru_cache(maxsize=16)
def _probes(shape: tuple[int, int]) -> Floats:
    cells = np.mgrid[: _PROBES[0], : _PROBES[1]].reshape(2, -1).T + 0.5
    return np.ascontiguousarray(cells / _PROBES * shape[::-1], np.float32)


def _median(values: Floats) -> float:
    sample = np.sort(values.reshape(-1)[::5])
    return float(sample[len(sample) // 2])
