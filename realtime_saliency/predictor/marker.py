"""The top point over time. Like the eye, it fixates, pursues, or makes a saccade.

The thresholds were tuned on the training clips.
"""

import math

from ..core import Floats
from .peaks import Peak, highest_peak, peak_near

# Hysteresis: how much higher another local maximum must be to take the marker.
_HYSTERESIS, _HYSTERESIS_AFTER_A_SACCADE, _HYSTERESIS_WHEN_STILL = 1.2, 3.5, 2.0
_REFRACTORY = 1.5  # seconds after a saccade over which the usual hysteresis returns
# A maximum has vanished once it has been under this share of the top for this many seconds.
_VANISHED_SHARE, _VANISHED_FOR = 0.15, 0.08
_PURSUIT = 0.15  # the time constant of following a maximum, as a share of the smoothing
_SETTLED = 4.0  # smoothing constants after the last movement


class Marker:
    def __init__(self, smoothing: float) -> None:
        self._smoothing = smoothing
        self._at: Peak | None = None
        self._shape: tuple[int, ...] = ()  # of the map that it is on
        self._since_saccade, self._empty_for = math.inf, 0.0

    def follow(self, values: Floats, newest: Floats, elapsed: float, still_for: float) -> Peak:
        """The smoothed `values` choose the maximum. They may trail it, so `newest` places it."""
        best, at = highest_peak(values), self._at
        if at is None or not self._smoothing or values.shape != self._shape:
            self._at, self._since_saccade, self._shape = best, math.inf, values.shape
            return best
        self._since_saccade += elapsed
        if still_for > _SETTLED * self._smoothing:
            here = float(values[int(at.y), int(at.x)])
            if best.value > _HYSTERESIS_WHEN_STILL * here:
                return self._saccade(best)
            return at._replace(value=here)
        near, fresh = peak_near(values, at.x, at.y), peak_near(newest, at.x, at.y)
        freshest = highest_peak(newest)
        is_empty = fresh.value < _VANISHED_SHARE * freshest.value
        self._empty_for = self._empty_for + elapsed if is_empty else 0.0
        if self._empty_for > _VANISHED_FOR:
            return self._saccade(freshest._replace(value=best.value))
        recency = max(0.0, 1 - self._since_saccade / _REFRACTORY)
        hysteresis = _HYSTERESIS + (_HYSTERESIS_AFTER_A_SACCADE - _HYSTERESIS) * recency
        is_a_trail = newest[int(best.y), int(best.x)] < fresh.value / 2
        if best.value > near.value * hysteresis and not is_a_trail:
            return self._saccade(best)
        pull = 1 - math.exp(-elapsed / (_PURSUIT * self._smoothing))
        x, y = at.x + pull * (fresh.x - at.x), at.y + pull * (fresh.y - at.y)
        self._at = Peak(x, y, max(near.value, min(fresh.value, best.value)))
        return self._at

    def reset(self) -> None:
        self._at = None

    def _saccade(self, peak: Peak) -> Peak:
        self._at, self._since_saccade, self._empty_for = peak, 0.0, 0.0
        return peak
