"""What the picture itself says, for every model: is there anything to see, and has it changed?"""

import math
from typing import NamedTuple

import numpy as np

from ..core import Image
from ..kernels.jit import kernel
from ..pictures.letterbox import Letterbox
from ..pictures.shrink import halved
from . import noise

_FULL = 16.0  # levels of contrast, beyond the noise, that give full strength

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
        if is_cut or noise.has_moved(self._resting.reshape(rows.shape), rows, counts):
            self._resting[:] = image
            self._still_for = math.inf if is_cut else 0.0
        content = np.ascontiguousarray(image[self._letterbox.content(image)])
        rows = content.reshape(len(content), -1)
        contrast = noise.contrast(rows, counts) / _FULL
        return Observation(min(max(contrast, 0.0), 1.0), is_cut, self._still_for)

    def _is_cut(self, image: Image, elapsed: float) -> bool:
        before, self._blocks = self._blocks, _block_means(image)
        mismatch, changed_share = _compare(before, self._blocks)
        usual = self._usual_mismatch * math.exp(-min(elapsed, _MEMORY) / _MEMORY)
        self._usual_mismatch = max(mismatch, usual)
        sudden = mismatch > max(_CUT_MISMATCH, _CUT_SURPRISE * usual)
        return sudden or (mismatch > _UNRELATED_MISMATCH and changed_share > _UNRELATED_SHARE)


def _block_means(image: Image) -> Image:
    """Cuts are judged on blocks of pixels, which a pan changes little."""
    return halved(halved(image)).reshape(-1, 3)


@kernel
def _compare(a: Image, b: Image) -> tuple[float, float]:
    """One less the two pictures' correlation, and the share of their values that changed."""
    count = len(a)
    unlike, variance, changed = 0.0, 3 * count * 2 * noise.FLOOR**2, 0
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
