"""Choosing black and white for pictures of more than 8 bits.

Instruments put 10 to 14 bits in 16, a narrow band of temperatures on a large offset, or any range
in floats. They also have hot pixels, and mark gaps with values such as -9999.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, Image
from ..libraries.opencv import cv2

_WHITES = (1, 256, 65536)  # of the scales on which photographs are stored
_WELL_USED = 0.4  # A picture that spans this share of its scale is not stretched.
_LEAST_MARKER = 9999  # Gaps are marked by a negative number, or one as large as this.
_DEFECTS = 0.01  # the largest share of pixels that can be hot or dead


class DeepLevels:
    """The frames of a sequence share one of these, whose range only grows, lest they flicker."""

    def __init__(self) -> None:
        self._low, self._high = math.inf, -math.inf

    def in_8_bits(self, stored: NDArray[Any], no_data: str | None = None) -> Image:
        values = stored.astype(np.float32)
        gaps = ~np.isfinite(values) | (values == np.float32(no_data or "nan"))
        values = _filled(values, gaps)
        measured = values
        for marker in (values.min(), values.max()):
            if _stands_apart(marker, measured):
                measured = _filled(measured, values == marker)
                # Otherwise it is a black border or a saturated patch, and stays one.
                if stored.dtype.kind != "u" and not 0 <= marker < _LEAST_MARKER:
                    values = _filled(values, values == marker)
        smooth = cv2.medianBlur(measured, 3)
        low, high = float(smooth.min()), float(smooth.max())
        defects = abs(values - (low + high) / 2) > 1.5 * (high - low)
        if high > low and (defects := defects & ~_in_patch(defects)).mean() <= _DEFECTS:
            values = np.where(defects, smooth, values)
            measured = np.where(defects, smooth, measured)
        self._low = min(self._low, float(measured.min()))
        self._high = max(self._high, float(measured.max()))
        black, white = self._range(is_whole=stored.dtype.kind != "f")
        return (
            ((values.clip(black, white) - black) / (white - black) * 256).clip(0, 255).astype("u1")
        )

    def _range(self, is_whole: bool) -> tuple[float, float]:
        low, high = self._low, self._high
        scale = 2.0 ** math.ceil(math.log2(high)) if high > 0 else 1.0
        if low == high:
            return min(low, 0), next((white for white in _WHITES if white >= high), scale)
        is_photograph = scale in _WHITES or (is_whole and high >= 0.75 * scale)
        if is_photograph and low >= 0 and high - low >= _WELL_USED * scale:
            return 0, scale
        return low, high


def _filled(values: Floats, gaps: NDArray[np.bool_]) -> Floats:
    """Gaps take the typical value, so that they draw no eye."""
    if not gaps.any():
        return values
    return np.where(gaps, np.float32(0 if gaps.all() else np.median(values[~gaps])), values)


def _stands_apart(marker: float, values: Floats) -> bool:
    """Whether an extreme value lies much further from all the others than they are spread."""
    others = values[values != marker]
    if others.size < values.size / 10:
        return False
    low, high = float(others.min()), float(others.max())
    return high > low and max(low - float(marker), float(marker) - high) > 2 * (high - low)


def _in_patch(marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which marks belong to a block of 3x3 or more, and so to a thing and not to a defect."""
    return cv2.morphologyEx(marked.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3))).view(bool)
