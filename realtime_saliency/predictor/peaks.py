"""Peaks of a map, placed to a fraction of a cell."""

import math
from typing import NamedTuple

import numpy as np

from ..core import Floats
from ..kernels.jit import helper, kernel
from ..libraries.opencv import cv2
from ..models.screenfuls import scroll_axis

_INHIBITION = 0.08  # of the long side: how far around a visited point nothing more is chosen
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Peak(NamedTuple):
    x: float  # in cells from the map's corner, so the first cell's centre is 0.5
    y: float
    value: float


def highest_peak(values: Floats) -> Peak:
    row, column = divmod(int(values.argmax()), values.shape[1])
    return Peak(*_climb(values, column, row))


def peak_near(values: Floats, x: float, y: float) -> Peak:
    """The local maximum that steepest ascent reaches from (x, y)."""
    return Peak(*_climb(values, int(x), int(y)))


def further_peaks(values: Floats, first: Peak, count: int, aspect: float) -> list[Peak]:
    """The next peaks by inhibition of return. Only local maxima above the mean qualify."""
    height, width = values.shape
    is_top = (values >= cv2.dilate(values, _NEIGHBOURS)) & (values > values.mean())
    tops = np.flatnonzero(is_top)
    is_whole = scroll_axis((aspect, 1)) is None  # Of a long page, one screenful counts.
    long_side = max(aspect, 1) if is_whole else 1.5 * min(aspect, 1)  # in heights
    scale = aspect / long_side / width, 1 / long_side / height
    visited = [first]
    for index in tops[np.argsort(-values.take(tops), kind="stable")].tolist():
        peak = peak_near(values, index % width, index // width)
        gaps = (math.hypot((peak.x - p.x) * scale[0], (peak.y - p.y) * scale[1]) for p in visited)
        if min(gaps) > _INHIBITION:
            visited.append(peak)
        if len(visited) > count:
            break
    return visited[1:]


@kernel
def _climb(values: Floats, x: int, y: int) -> tuple[float, float, float]:
    height, width = values.shape
    while True:
        best_x, best_y = x, y
        for row in range(max(y - 1, 0), min(y + 2, height)):
            for column in range(max(x - 1, 0), min(x + 2, width)):
                if values[row, column] > values[best_y, best_x]:
                    best_x, best_y = column, row
        if best_x == x and best_y == y:
            break
        x, y = best_x, best_y
    peak = values[y, x]
    dx = _vertex(values[y, x - 1], peak, values[y, x + 1]) if 0 < x < width - 1 else 0.0
    dy = _vertex(values[y - 1, x], peak, values[y + 1, x]) if 0 < y < height - 1 else 0.0
    return x + 0.5 + dx, y + 0.5 + dy, float(peak)


@helper
def _vertex(before: float, peak: float, after: float) -> float:
    """The offset of the top of the parabola through three values."""
    bend = max(peak - before, 0.0) + max(peak - after, 0.0)
    return min(max((after - before) / (2 * bend), -0.5), 0.5) if bend > 0 else 0.0
