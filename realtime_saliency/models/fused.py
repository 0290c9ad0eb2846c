"""The default: a small network over the picture and the two papers' maps.

    log p = sharpness * MobileNet(picture, PCT, SUN, motion) + log p(location)

A scale is the picture's long side in pixels.
"""

import numpy as np

from ..core import Floats
from ..libraries.opencv import cv2
from ..pictures.shrink import fit
from .cues import Cues, cues_of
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

    def inputs(self, view: View, scale: int) -> tuple[Floats, Cues]:
        size = fit((view.image.shape[1], view.image.shape[0]), scale)
        width, height = (round(side / STRIDE) * STRIDE for side in size)
        return inputs_of(view.resized((width, height)))


def inputs_of(view: View) -> tuple[Floats, Cues]:
    picture = cv2.copyMakeBorder(view.image, 1, 1, 1, 1, cv2.BORDER_REPLICATE).astype(np.float32)
    picture -= _MEAN
    picture *= 1 / _SPREAD
    return picture, cues_of(*view)
