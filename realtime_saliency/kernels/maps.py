"""Arithmetic on each frame's map. On so few values, a call of NumPy costs more than its work."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import Floats
from .jit import helper, kernel

_INFINITY = 0x7F800000  # Non-negative floats sort as their bits do, and NaN comes after this.


def as_shares(values: NDArray[Any], flat: float) -> Floats | None:
    """The map over its sum, or None if any value is negative or not finite.

    It is all zeros if its range is under `flat` of its peak.
    """
    if values.dtype != np.float32:  # Another type's range may not fit in ours.
        with np.errstate(all="ignore"):
            values = (values / (abs(float(values.max())) or 1.0)).astype(np.float32)
    shares = np.add(np.asarray(values), 0.0, order="C")  # a copy, in which -0 is 0
    return shares if _divide_by_sum(shares.reshape(-1), flat) else None


@kernel
def _divide_by_sum(values: Floats, flat: float) -> bool:
    low, high = _bits_of_extremes(values)
    if low < 0 or high >= _INFINITY:
        return False
    lowest, highest = np.int32(low).view(np.float32), np.int32(high).view(np.float32)
    scale = 1 / _sum(values) if highest - lowest > flat * highest else 0.0
    for index in range(len(values)):
        values[index] = values[index] * scale
    return True


@kernel
def rescaled(smoothed: Floats, newest: Floats) -> tuple[Floats, Floats, float]:
    """Both over the sum of `smoothed`, and the peak that `newest` had."""
    total = _sum(smoothed.reshape(-1))
    scale = np.float32(1 / total if total > 1e-37 else 0)
    return _times(smoothed, scale), _times(newest, scale), _peak(newest)


@kernel
def towards(before: Floats, newest: Floats, share: float) -> Floats:
    out, weight = np.empty_like(before), np.float32(share)
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            out[y, x] = before[y, x] + weight * (newest[y, x] - before[y, x])
    return out


@kernel
def stretched(values: Floats, floor: float, top: float) -> Floats | None:
    """From 0 at `floor` and below, to `top` at the peak. None if no value is above `floor`."""
    peak = _peak(values)
    if peak <= floor:
        return None
    out, gain, zero = np.empty_like(values), np.float32(top / (peak - floor)), np.float32(floor)
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            out[y, x] = max(values[y, x] - zero, np.float32(0)) * gain
    return out


@helper
def _peak(values: Floats) -> float:
    """It is right if any value is not negative."""
    return float(np.int32(_bits_of_extremes(values.reshape(-1))[1]).view(np.float32))


@helper
def _bits_of_extremes(values: Floats) -> tuple[int, int]:
    bits = values.view(np.int32)
    low = high = bits[0]
    for index in range(len(bits)):
        low, high = min(low, bits[index]), max(high, bits[index])
    return low, high


@helper
def _sum(values: Floats) -> float:
    total = 0.0
    for index in range(len(values)):
        total += float(values[index])
    return total


@helper
def _times(values: Floats, scale: np.float32) -> Floats:
    out = np.empty_like(values)
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            out[y, x] = values[y, x] * scale
    return out
