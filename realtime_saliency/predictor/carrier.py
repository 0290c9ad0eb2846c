"""Carrying a map along with the picture: each local maximum follows the patch beneath it."""

import math

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, Image
from ..kernels.jit import helper, kernel
from ..kernels.simd import LANES, Vector, fill, load, multiply_add, store
from ..libraries.opencv import cv2
from .peaks import further_peaks, highest_peak

_MAXIMA = 6
_SIDE = 16  # of a patch, in pixels of the thumbnail
_CORE = 2.2  # pixels; a patch's middle counts most, so that a small thing outweighs its background
_ACCELERATION = 0.7  # widths a second by which a speed may change between two frames
_MAX_REACH = 8  # pixels searched around the expected place
_INERTIA = 2.0  # squared grey levels that a squared pixel of surprise costs; flat patches stay
# Gaze does not follow a sway, or a background that slides behind the subject. These were chosen on
# the cross-validated clips, where following everything cost 0.13 of NSS.
_SPEEDS = (0.04, 0.15)  # widths a second, from not followed to followed in full
_IMPROVEMENTS = (0.3, 0.7)  # the same, for the share of a patch's mismatch that its shift removes
_BROAD = 0.3  # of the width; heat as broad as this is the prior's, and stays

f32, unsigned = np.float32, np.uint64  # Unsigned indices need no wrap-around check.


def _root_weights() -> Floats:
    distance = np.hypot(*(np.mgrid[:_SIDE, :_SIDE] - (_SIDE - 1) / 2))
    weights = ((1 + (distance / _CORE) ** 2) ** -2).repeat(3, axis=1)
    return np.sqrt(weights / weights.sum()).astype(f32)


_ROOT_WEIGHTS = _root_weights()


class Carrier:
    """Follows the maxima of `values` from the picture that `thumbnail` shows."""

    def __init__(self, values: Floats, thumbnail: Image) -> None:
        height, width = values.shape
        first = highest_peak(values)
        peaks = [first, *further_peaks(values, first, _MAXIMA - 1, width / height)]
        self._maxima = np.array([peak[:2] for peak in peaks], f32)
        self._nearest: NDArray[np.int32] = np.empty(values.shape, np.int32)
        _find_nearest(self._maxima, np.empty(width, f32), self._nearest)
        self._zoom = np.divide(thumbnail.shape[1::-1], (width, height), dtype=f32)
        self._corners = np.rint(self._maxima * self._zoom + _SIDE // 2).astype(np.intp)
        anchor = _padded(thumbnail)
        patches = [
            anchor[y : y + _SIDE, 3 * x : 3 * (x + _SIDE)] for x, y in self._corners.tolist()
        ]
        self._patches = np.array(patches) * -_ROOT_WEIGHTS
        self._shifts = np.zeros_like(self._maxima)  # in the thumbnail's pixels
        self._moves = np.zeros_like(self._maxima)  # what is followed of them, in the map's cells
        self._age = 0.0

    def track(self, thumbnail: Image, elapsed: float) -> None:
        reach = min(math.ceil(_ACCELERATION * elapsed * thumbnail.shape[1]) + 1, _MAX_REACH)
        costs, side = np.empty((2 * reach + 1,) * 2, f32), _SIDE + 2 * reach
        room = np.empty((side, 3 * side), f32), np.empty(LANES, f32), costs
        self._age += elapsed
        unit_speed = max(thumbnail.shape) * max(self._age, 1e-3)
        search = self._patches, _padded(thumbnail), _ROOT_WEIGHTS, self._corners
        _match(*search, *room, unit_speed, self._shifts, self._moves)
        self._moves /= self._zoom

    def carry(self, values: Floats) -> Floats:
        """A map of the first picture, moved to the last one tracked."""
        if not self._moves.any():
            return values
        out = np.empty_like(values)
        broad = cv2.blur(values, (int(_BROAD * max(values.shape)) | 1,) * 2)
        _carry(values, broad, self._nearest, self._moves, out)
        return out

    def shift_at(self, x: float, y: float) -> Floats:
        """How far the map is moved at a place, all in its own cells."""
        rows, columns = self._nearest.shape
        return self._moves[self._nearest[min(int(y), rows - 1), min(int(x), columns - 1)]]


def _padded(thumbnail: Image) -> Image:
    padded = cv2.copyMakeBorder(thumbnail, *[_SIDE] * 4, cv2.BORDER_REPLICATE)
    return padded.reshape(len(padded), -1)


@kernel
def _match(
    patches: Floats,
    now: Image,
    roots: Floats,
    corners: np.ndarray,
    window: Floats,
    lanes: Floats,
    costs: Floats,
    unit_speed: float,
    shifts: Floats,
    followed: Floats,
) -> None:
    """Block matching. Each patch's shift becomes that of least squared difference nearby.

    `followed` gets the part of it that gaze would follow. `unit_speed` is the shift of a thing that
    crosses the picture in a second.
    `roots` is the square roots of the weights, and `patches` is already multiplied by -`roots`.
    """
    span = len(costs)
    for index in range(len(corners)):
        left, top = corners[index, 0], corners[index, 1]
        # The search stays inside the padding, and so a patch that leaves the picture stops there.
        x = min(
            max(left + round(shifts[index, 0]) - span // 2, 0), now.shape[1] // 3 - _SIDE - span
        )
        y = min(max(top + round(shifts[index, 1]) - span // 2, 0), len(now) - _SIDE - span)
        patch = patches[index]
        _fill_window(window[:_SIDE], now, left, top, 3 * _SIDE)
        unmoved = _difference(patch, roots, window, 0, lanes)
        _fill_window(window, now, x, y, window.shape[1])
        best_x = best_y = 0
        for down in range(span):
            for across in range(span):
                cost = _difference(patch, roots, window, down * window.shape[1] + 3 * across, lanes)
                away = x + across - left - shifts[index, 0], y + down - top - shifts[index, 1]
                costs[down, across] = cost + _INERTIA * (away[0] ** 2 + away[1] ** 2)
                if costs[down, across] < costs[best_y, best_x]:
                    best_x, best_y = across, down
        shifts[index, 0] = x - left + _lowest(costs[best_y], best_x)
        shifts[index, 1] = y - top + _lowest(costs[:, best_x], best_y)
        moved = _difference(patch, roots, window, best_y * window.shape[1] + 3 * best_x, lanes)
        speed = math.hypot(shifts[index, 0], shifts[index, 1]) / unit_speed
        share = _ramp(1 - moved / (unmoved + 1e-3), _IMPROVEMENTS) * _ramp(speed, _SPEEDS)
        followed[index, 0], followed[index, 1] = share * shifts[index, 0], share * shifts[index, 1]


@helper
def _fill_window(window: Floats, now: Image, x: int, y: int, columns: int) -> None:
    for row in range(len(window)):
        for column in range(columns):
            window[row, column] = now[unsigned(y + row), unsigned(3 * x + column)]


@helper
def _ramp(value: float, ends: tuple[float, float]) -> float:
    return min(max((value - ends[0]) / (ends[1] - ends[0]), 0.0), 1.0)


@helper
def _difference(patch: Floats, roots: Floats, window: Floats, start: int, lanes: Floats) -> float:
    """The weighted sum of squares, in three running sums so that none waits for another."""
    first = second = third = fill(0.0)
    for row in range(_SIDE):
        for column in range(0, _SIDE, LANES):
            old, new = 3 * _SIDE * row + column, start + row * window.shape[1] + column
            first = _add_square(first, patch, roots, old, window, new)
            second = _add_square(second, patch, roots, old + _SIDE, window, new + _SIDE)
            third = _add_square(third, patch, roots, old + 2 * _SIDE, window, new + 2 * _SIDE)
    store(lanes, 0, multiply_add(fill(1.0), first, multiply_add(fill(1.0), second, third)))
    total = f32(0)
    for lane in range(LANES):
        total += lanes[lane]
    return float(total)


@helper
def _add_square(
    total: Vector, patch: Floats, roots: Floats, old: int, window: Floats, new: int
) -> Vector:
    difference = multiply_add(load(window, new), load(roots, old), load(patch, old))
    return multiply_add(difference, difference, total)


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
def _find_nearest(maxima: Floats, least: Floats, nearest: NDArray[np.int32]) -> None:
    for y in range(len(nearest)):
        for index in range(len(maxima)):
            across, down = maxima[index, 0] - f32(0.5), f32(y + 0.5) - maxima[index, 1]
            for x in range(len(least)):
                distance = (f32(np.int32(x)) - across) ** 2 + down * down
                if index == 0 or distance < least[x]:
                    nearest[y, x], least[x] = index, distance


@kernel
def _carry(
    values: Floats, level: Floats, nearest: NDArray[np.int32], shifts: Floats, out: Floats
) -> None:
    """What stands above `level` moves with its nearest maximum. The rest stays."""
    height, width = values.shape
    for y in range(height):
        for x in range(width):
            out[y, x] = min(values[y, x], level[y, x])
    for y in range(height):
        for x in range(width):
            excess = values[y, x] - level[y, x]
            if excess <= 0:
                continue
            dx, dy = shifts[unsigned(nearest[y, x]), 0], shifts[unsigned(nearest[y, x]), 1]
            left, top = x + math.floor(dx), y + math.floor(dy)
            right_share, lower_share = dx - np.floor(dx), dy - np.floor(dy)
            for row, part in ((top, f32(1) - lower_share), (top + 1, lower_share)):
                for column, share in ((left, f32(1) - right_share), (left + 1, right_share)):
                    if 0 <= row < height and 0 <= column < width:
                        out[unsigned(row), unsigned(column)] += part * share * excess
