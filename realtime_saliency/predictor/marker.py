"""The top point over time. Like the eye, it rests, pursues, or jumps."""

import math

from ..core import Floats
from .peaks import Peak, highest_peak, peak_near

# How much higher another hill must be to take the marker.
_RIVAL, _RIVAL_AFTER_A_JUMP, _RIVAL_WHEN_STILL = 1.2, 3.5, 2.0
_DWELL = 1.5  # seconds after a jump over which the usual threshold returns
_GONE, _BLINK = 0.15, 0.08  # A hill this far below the top, for this many seconds, has gone.
_PURSUIT = 0.15  # the time constant of following a hill, as a share of the smoothing
_SETTLED = 4.0  # smoothing constants after the last movement


class Marker:
    def __init__(self, smoothing: float) -> None:
        self._smoothing = smoothing
        self._at: Peak | None = None
        self._since_jump, self._empty_for = math.inf, 0.0

    def follow(self, values: Floats, newest: Floats, elapsed: float, still_for: float) -> Peak:
        """The smoothed `values` choose the hill. They trail a moving one, so `newest` places it."""
        best, at = highest_peak(values), self._at
        if at is None or not self._smoothing:
            self._at, self._since_jump = best, math.inf
            return best
        self._since_jump += elapsed
        if still_for > _SETTLED * self._smoothing:
            here = float(values[int(at.y), int(at.x)])
            if best.value > _RIVAL_WHEN_STILL * here:
                return self._jump(best)
            return at._replace(value=here)
        near, fresh = peak_near(values, at.x, at.y), peak_near(newest, at.x, at.y)
        freshest = highest_peak(newest)
        self._empty_for = self._empty_for + elapsed if fresh.value < _GONE * freshest.value else 0.0
        if self._empty_for > _BLINK:
            return self._jump(freshest._replace(value=best.value))
        recency = max(0.0, 1 - self._since_jump / _DWELL)
        is_rival = best.value > near.value * (_RIVAL + (_RIVAL_AFTER_A_JUMP - _RIVAL) * recency)
        is_a_trail = newest[int(best.y), int(best.x)] < fresh.value / 2
        if is_rival and not is_a_trail:
            return self._jump(best)
        pull = 1 - math.exp(-elapsed / (_PURSUIT * self._smoothing))
        x, y = at.x + pull * (fresh.x - at.x), at.y + pull * (fresh.y - at.y)
        self._at = Peak(x, y, max(near.value, min(fresh.value, best.value)))
        return self._at

    def reset(self) -> None:
        self._at = None

    def _jump(self, peak: Peak) -> Peak:
        self._at, self._since_jump, self._empty_for = peak, 0.0, 0.0
        return peak
