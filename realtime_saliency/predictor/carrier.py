"""Carrying a map along with the picture: each local maximum follows the patch beneath it."""

import math

import numpy as np

from ..core import Floats, Image
from ..kernels.jit import helper, kernel
from ..libraries.opencv import cv2
from .peaks import further_peaks, highest_peak

_MAXIMA = 6
_SIDE = 16  # of a patch, in pixels of the thumbnail
_CORE = 2.2  # pixels; a patch's middle counts most, so that a small thing outweighs its background
_ACCELERATION = 0.7  # widths a second by which a speed may change between two frames
_MAX_REACH = 8  # pixels searched around the expected place
_INERTIA = 2.0  # squared grey levels that a squared pixel of surprise costs; flat patches stay

f32 = np.float32


def _patch_weights() -> Floats:
    distance = np.hypot(*(np.mgrid[:_SIDE, :_SIDE] - (_SIDE - 1) / 2))
    weights = ((1 + (distance / _CORE) ** 2) ** -2).repeat(3, axis=1)
    return (weights / weights.sum()).astype(f32)


_WEIGHTS = _patch_weights()


class Carrier:
    """Follows the maxima of `values` from the picture that `thumbnail` shows."""

    def __init__(self, values: Floats, thumbnail: Image) -> None:
        height, width = values.shape
        first = highest_peak(values)
        peaks = [first, *further_peaks(values, first, _MAXIMA - 1, width / height)]
        self._maxima = np.array([peak[:2] for peak in peaks], f32)
        self._zoom = np.divide(thumbnail.shape[1::-1], (width, height), dtype=f32)
        self._corners = np.rint(self._maxima * self._zoom + _SIDE // 2).astype(np.intp)
        self._anchor = _padded(thumbnail)
        self._shifts = np.zeros_like(self._maxima)  # in the thumbnail's pixels

    def track(self, thumbnail: Image, elapsed: float) -> None:
        reach = min(math.ceil(_ACCELERATION * elapsed * thumbnail.shape[1]) + 1, _MAX_REACH)
        costs = np.empty((2 * reach + 1,) * 2, f32)
        _match(self._anchor, _padded(thumbnail), _WEIGHTS, self._corners, costs, self._shifts)

    def carry(self, values: Floats) -> Floats:
        """A map of the first picture, moved to the last one tracked."""
        out = np.empty_like(values)
        _carry(values, self._maxima, np.divide(self._shifts, self._zoom), out)
        return out

    def shift_at(self, place: np.ndarray) -> Floats:
        """How far the map is moved at a place (x, y), in its own cells."""
        return self._shifts[np.hypot(*(self._maxima - place).T).argmin()] / self._zoom


def _padded(thumbnail: Image) -> Image:
    padded = cv2.copyMakeBorder(thumbnail, *[_SIDE] * 4, cv2.BORDER_REPLICATE)
    return padded.reshape(len(padded), -1)


@kernel
def _match(
    anchor: Image, now: Image, weights: Floats, corners: np.ndarray, costs: Floats, shifts: Floats
) -> None:
    """Block matching. Each patch's shift becomes that of least squared difference nearby."""
    span = len(costs)
    for index in range(len(corners)):
        left, top = corners[index]
        # The search stays inside the padding, and so a patch that leaves the picture stops there.
        x = min(
            max(left + round(shifts[index, 0]) - span // 2, 0), now.shape[1] // 3 - _SIDE - span
        )
        y = min(max(top + round(shifts[index, 1]) - span // 2, 0), len(now) - _SIDE - span)
        best_x = best_y = 0
        for down in range(span):
            for across in range(span):
                cost = f32(0)
                for row in range(_SIDE):
                    old, new = (
                        anchor[top + row, 3 * left :],
                        now[y + down + row, 3 * (x + across) :],
                    )
                    for column in range(3 * _SIDE):
                        difference = f32(new[column]) - f32(old[column])
                        cost += weights[row, column] * difference * difference
                away = x + across - left - shifts[index, 0], y + down - top - shifts[index, 1]
                costs[down, across] = cost + _INERTIA * (away[0] ** 2 + away[1] ** 2)
                if costs[down, across] < costs[best_y, best_x]:
                    best_x, best_y = across, down
        shifts[index, 0] = x - left + _lowest(costs[best_y], best_x)
        shifts[index, 1] = y - top + _lowest(costs[:, best_x], best_y)


@helper
def _lowest(costs: Floats, at: int) -> float:
    """The bottom of the parabola through three costs."""
    if at == 0 or at == len(costs) - 1:
        return at
    before, here, after = costs[at - 1], costs[at], costs[at + 1]
    offset = (before - after) / (2 * (before + after - 2 * here) + 1e-6)
    # A perfect match is exact, however lopsided its neighbours are.
    limit = math.sqrt(here / (max(before, after) + 1e-6))
    return at + min(max(offset, -limit), limit)


@kernel
def _carry(values: Floats, maxima: Floats, shifts: Floats, out: Floats) -> None:
    """What stands above a uniform map moves with its nearest maximum. The rest stays."""
    height, width = values.shape
    level = f32(1 / values.size)
    for y in range(height):
        for x in range(width):
            out[y, x] = min(values[y, x], level)
    for y in range(height):
        for x in range(width):
            if values[y, x] <= level:
                continue
            nearest, least = 0, math.inf
            for index in range(len(maxima)):
                distance = (x + 0.5 - maxima[index, 0]) ** 2 + (y + 0.5 - maxima[index, 1]) ** 2
                if distance < least:
                    nearest, least = index, distance
            to_x, to_y = x + shifts[nearest, 0], y + shifts[nearest, 1]
            left, top = math.floor(to_x), math.floor(to_y)
            for row in range(max(top, 0), min(top + 2, height)):
                for column in range(max(left, 0), min(left + 2, width)):
                    share = (1 - abs(row - to_y)) * (1 - abs(column - to_x))
                    out[row, column] += share * (values[y, x] - level)
