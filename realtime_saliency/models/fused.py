"""The default: a small network over the picture and the two papers' maps.

    log p = sharpness * MobileNet(picture, PCT, SUN, motion) + log p(location)

A scale is the picture's long side in pixels.
"""

from functools import lru_cache

from ..core import Floats, Size
from ..libraries.opencv import cv2
from ..pictures.shrink import fit
from .cues import CUE_STRIDE, Cues, cues_of
from .gaze import GazeModel
from .readouts import MobileReadout
from .view import View

STRIDE = 8  # pixels to a logit
_MEAN, _SPREAD = 114.0, 58.0  # of ImageNet's pixels, which the body was first trained on


class Fused(GazeModel):
    name = "fused"
    network = MobileReadout()

    def side_for(self, scales: tuple[int, ...]) -> int:
        return max(scales)

    def size_for(self, size: Size, still: bool) -> Size:
        fitted = super().size_for(size, still)
        return fitted if still else _spared_a_scaling(fitted)

    def inputs(self, view: View, scale: int) -> tuple[Floats, Cues]:
        size = fit((view.image.shape[1], view.image.shape[0]), scale)
        return inputs_of(view.resized(_in_strides(size)))


@lru_cache(maxsize=16)
def _spared_a_scaling(size: Size) -> Size:
    """The size in whole strides, if its map has the same cells. `inputs` then leaves it be."""
    whole = _in_strides(size)
    is_alike = all(0 <= a - b < CUE_STRIDE for a, b in zip(whole, size, strict=True))
    return whole if is_alike and max(whole) == max(size) else size


def _in_strides(size: Size) -> Size:
    return round(size[0] / STRIDE) * STRIDE, round(size[1] / STRIDE) * STRIDE


def inputs_of(view: View) -> tuple[Floats, Cues]:
    picture = cv2.copyMakeBorder(view.image, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    scaled = cv2.addWeighted(picture, 1 / _SPREAD, picture, 0, -_MEAN / _SPREAD, dtype=cv2.CV_32F)
    return scaled, cues_of(*view)
