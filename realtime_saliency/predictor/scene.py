"""What the picture itself says, for every model: is there anything to see, and has it changed?"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core import Image
from ..kernels.jit import helper, kernel
from ..libraries.opencv import cv2
from ..pictures.letterbox import Letterbox
from ..pictures.shrink import MIN_SIDE, halved

_SIDE = 64

_REACH = 4  # pixels over which contrast is measured, so that a soft vignette has little
_FLOOR = 3.0  # grey levels that count for nothing
_FULL = 16.0  # further levels of contrast that give full strength
_NOISE_IN_MEDIANS = 9.0  # six deviations of Gaussian noise
_MAX_NOISE = 48.0  # Anything rougher is texture.

_CUT_MISMATCH = 0.12
_CUT_SURPRISE = 5.0  # times the recent mismatch, which fast motion keeps high
_UNRELATED_MISMATCH, _UNRELATED_SHARE = 0.6, 0.5
_MEMORY = 0.1  # seconds over which a large mismatch stops being usual


class Observation(NamedTuple):
    contrast: float  # 0 for a blank or merely noisy picture, up to 1
    is_cut: bool
    still_for: float  # seconds; infinite if nothing has moved since the last cut


class Scene:
    """Follows one stream of small pictures, from its `first`."""

    def __init__(self, first: Image) -> None:
        self._blocks = _block_means(first)
        self._usual_mismatch = 0.0
        self._resting = first.copy()  # the picture when something last moved
        self._still_for = math.inf
        self._letterbox = Letterbox()  # The edge of a bar is nothing to see.
        self._counts = np.empty(256, np.int32)

    def observe(self, image: Image, elapsed: float) -> Observation:
        rows, counts = image.reshape(len(image), -1), self._counts
        is_cut = self._is_cut(image, elapsed)
        self._still_for += elapsed
        if is_cut or _beyond_noise(rows, self._resting.reshape(rows.shape), 0, 0, counts) > 0:
            self._resting[:] = image
            self._still_for = math.inf if is_cut else 0.0
        content = np.ascontiguousarray(image[self._letterbox.content(image)])
        rows = content.reshape(len(content), -1)
        contrast = _beyond_noise(rows, rows, _REACH, 1, counts) / _FULL
        return Observation(min(max(contrast, 0.0), 1.0), is_cut, self._still_for)

    def _is_cut(self, image: Image, elapsed: float) -> bool:
        before, self._blocks = self._blocks, _block_means(image)
        mismatch, changed_share = _compare(before, self._blocks)
        usual = self._usual_mismatch * math.exp(-min(elapsed, _MEMORY) / _MEMORY)
        self._usual_mismatch = max(mismatch, usual)
        sudden = mismatch > max(_CUT_MISMATCH, _CUT_SURPRISE * usual)
        return sudden or (mismatch > _UNRELATED_MISMATCH and changed_share > _UNRELATED_SHARE)


def glimpse_of(small: Image) -> Image:
    """A picture of about 64 px. Resampling by a small factor would make noise look like detail."""
    while max(small.shape) >= 2 * _SIDE and min(small.shape[:2]) > 1:
        small = halved(small)
    height, width = small.shape[:2]
    if min(height, width) < MIN_SIDE:
        return cv2.resize(small, (max(width, MIN_SIDE), max(height, MIN_SIDE)))
    return small


def _block_means(image: Image) -> Image:
    """Cuts are judged on blocks of pixels, which a pan changes little."""
    return halved(halved(image)).reshape(-1, 3)


@helper
def _largest_difference(a: Image, b: Image, down: int, across: int) -> int:
    largest = np.uint8(0)
    for y in range(len(a) - down):
        here, there = a[y], b[y + down, 3 * across :]
        for x in range(len(there)):
            largest = max(largest, np.uint8(max(here[x], there[x]) - min(here[x], there[x])))
    return int(largest)


@kernel
def _beyond_noise(a: Image, b: Image, reach: int, step: int, counts: NDArray[np.int32]) -> float:
    """By how much the largest difference exceeds what noise explains, in grey levels.

    Pixels of `a` meet those of `b` at `reach` away. The noise is the median at `step` away.
    """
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
    median = level - 0.5 + within if level else within / 2
    largest = max(_largest_difference(a, b, 0, reach), _largest_difference(a, b, reach, 0))
    return largest - _FLOOR - min(_NOISE_IN_MEDIANS * median, _MAX_NOISE)


@kernel
def _compare(a: Image, b: Image) -> tuple[float, float]:
    """One less the two pictures' correlation, and the share of their values that changed."""
    count = len(a)
    unlike, variance, changed = 0.0, 3 * count * 2 * _FLOOR**2, 0
    for channel in range(3):
        sum_a = sum_b = squares = products = 0.0
        for index in range(count):
            p, q = float(a[index, channel]), float(b[index, channel])
            sum_a, sum_b = sum_a + p, sum_b + q
            squares, products = squares + p * p + q * q, products + p * q
            changed += abs(p - q) > _FULL
        both = squares - (sum_a * sum_a + sum_b * sum_b) / count
        unlike += both - 2 * (products - sum_a * sum_b / count)
        variance += both
    return unlike / variance, changed / (3 * count)
