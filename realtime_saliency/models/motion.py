"""Motion as the change of brightness over a fixed time, whatever the frame rate."""

from collections import deque

import numpy as np

from ..core import Floats

LAG = 0.1  # seconds
_MIN_NOISE, _MAX_NOISE = 2.0, 16.0  # grey levels
_NOISE_IN_MEDIANS = 6  # four deviations of Gaussian noise


class Motion:
    def __init__(self) -> None:
        self._history: deque[tuple[float, Floats]] = deque()

    def __call__(self, intensity: Floats, time: float) -> Floats:
        history, then = self._history, time - LAG
        while len(history) > 1 and abs(history[1][0] - then) <= abs(history[0][0] - then):
            history.popleft()
        # Keeping a few frames per lag bounds the memory at any frame rate.
        if not history or time - history[-1][0] > LAG / 16:
            history.append((time, intensity.copy()))
        earlier_time, earlier = history[0]
        return change(intensity, earlier) * (LAG / max(time - earlier_time, LAG))

    def reset(self) -> None:
        self._history.clear()


def change(now: Floats, earlier: Floats) -> Floats:
    """|now - earlier|, less a change of exposure and the frame's own noise."""
    difference = now - earlier
    size = np.abs(difference - _median(difference))
    noise = min(max(_NOISE_IN_MEDIANS * _median(size), _MIN_NOISE), _MAX_NOISE)
    return np.maximum(size - noise, 0)


def _median(values: Floats) -> float:
    sample = np.sort(values.reshape(-1)[::5])
    return float(sample[len(sample) // 2])
