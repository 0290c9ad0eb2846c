"""Telling what is in a thumbnail from noise: a sensor's, a codec's, or a dead channel's static.

Each picture is rows of interleaved BGR, and `counts` is room for a histogram of 256 levels. The
limits were set between generated noise (plain, JPEG and H.264) and 680 photographs, whole, cropped
and darkened to a twentieth.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..core import Image
from ..kernels.jit import helper, kernel

FLOOR = 3.0  # grey levels that count for nothing

_REACH = 4  # pixels over which contrast is measured, so that a soft vignette has little
_NOISE_IN_MEDIANS = 9.0  # six deviations of Gaussian noise
_MAX_NOISE = 48.0  # Anything rougher is texture, unless it proves to be static.
_DARK = 48  # mean level
_CODEC_STEP, _CODEC_BLOTCH = 8, 32  # levels that compression makes of dark noise


@kernel
def contrast(rows: Image, counts: NDArray[np.int32]) -> float:
    """By how many grey levels the strongest edge exceeds what noise explains."""
    largest = max(
        _largest_difference(rows, rows, 0, _REACH), _largest_difference(rows, rows, _REACH, 0)
    )
    noise = _NOISE_IN_MEDIANS * _median_difference(rows, rows, 1, counts)
    excess = largest - FLOOR - min(noise, _MAX_NOISE)
    may_be_noise = excess > 0 and (noise > _MAX_NOISE or largest <= _CODEC_BLOTCH)
    return 0.0 if may_be_noise and _is_noise(rows, largest) else excess


@helper
def _is_noise(rows: Image, largest: int) -> bool:
    """In noise, two pixels are as unlike at any distance, and no pair stands out from the rest."""
    if largest <= _CODEC_STEP:
        return _moments(rows)[0] < _DARK
    far = _mean_square_difference(rows, _REACH)
    fine = _mean_square_difference(rows, _REACH // 2) / far if far else 0.0
    if fine < 0.75:
        return False
    mean, variance = _moments(rows)
    coarse, outlier = 2 * variance / far, largest / math.sqrt(far)
    if largest <= _CODEC_BLOTCH:
        # A codec keeps dark noise in some blocks and flattens others, which blurs each sign.
        return mean < _DARK and coarse < 1.12 and outlier < 9
    return abs(fine - 1) < 0.1 and abs(coarse - 1) < 0.07 and outlier < 5.5


@kernel
def has_moved(before: Image, after: Image, counts: NDArray[np.int32]) -> bool:
    """Whether any pixel has changed by more than noise explains."""
    noise = _NOISE_IN_MEDIANS * _median_difference(before, after, 0, counts)
    return _largest_difference(before, after, 0, 0) > FLOOR + min(noise, _MAX_NOISE)


@helper
def _largest_difference(a: Image, b: Image, down: int, across: int) -> int:
    largest = np.uint8(0)
    for y in range(len(a) - down):
        here, there = a[y], b[y + down, 3 * across :]
        for x in range(len(there)):
            largest = max(largest, np.uint8(max(here[x], there[x]) - min(here[x], there[x])))
    return int(largest)


@helper
def _median_difference(a: Image, b: Image, step: int, counts: NDArray[np.int32]) -> float:
    for level in range(len(counts)):
        counts[level] = 0
    total = 0
    for y in range(0, len(a), 2):
        here, there = a[y], b[y, 3 * step :]
        for x in range(0, len(there), 2):
            counts[max(here[x], there[x]) - min(here[x], there[x])] += 1
            total += 1
    level, below = 0, 0
    while 2 * (below + counts[level]) < total:
        below += counts[level]
        level += 1
    # Levels are whole numbers, so interpolate within one. Level 0 is half as wide as the rest.
    within = (total / 2 - below) / max(counts[level], 1)
    return level - 0.5 + within if level else within / 2


@helper
def _moments(rows: Image) -> tuple[float, float]:
    """The mean level, and the variance within a channel."""
    mean = variance = 0.0
    for channel in range(3):
        total = squares = 0
        for y in range(len(rows)):
            for x in range(channel, rows.shape[1], 3):
                total += int(rows[y, x])
                squares += int(rows[y, x]) ** 2
        mean += total / rows.size
        variance += squares / rows.size - 3 * (total / rows.size) ** 2
    return mean, variance


@helper
def _mean_square_difference(rows: Image, distance: int) -> float:
    """Between pixels this far apart, across and down."""
    total, height, length = 0, len(rows) - distance, rows.shape[1] - 3 * distance
    for y in range(height):
        here, across, down = rows[y], rows[y, 3 * distance :], rows[y + distance]
        in_row = np.int32(0)
        for x in range(length):
            a = np.int32(here[x]) - np.int32(across[x])
            b = np.int32(here[x]) - np.int32(down[x])
            in_row = np.int32(in_row + a * a + b * b)
        total += int(in_row)
    return total / (2 * height * length) if min(height, length) > 0 else 0.0
