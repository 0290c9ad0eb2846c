"""The colours of the heat, in a picture's own encoding."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core import Image
from ..libraries.opencv import cv2
from ..pictures.colour import Encoding
from .blend import as_palette

_DARKEST = 0.3  # On top of a picture, inferno's near-black start would only look like dirt.
_FADE = 0.4  # the heat below which the colour fades to clear


class Paints(NamedTuple):
    """For one plane."""

    palette: NDArray[np.uint64]
    inks: Image  # (black, white) x channels


@lru_cache(maxsize=32)
def paints_for(encoding: Encoding, planes: int, opacity: float | None) -> list[Paints]:
    """Inferno, which is perceptually uniform and safe for the colour-blind.

    With no `opacity`, it is the whole scale for laying over black.
    """
    heat = np.linspace(0, 1, 256)
    if opacity is None:
        levels, alpha = heat, np.minimum(heat * 255, 1)
    else:
        fade = np.minimum(heat / _FADE, 1)
        levels, alpha = _DARKEST + (1 - _DARKEST) * heat, opacity * fade * (2 - fade)
    inferno = cv2.applyColorMap(np.rint(255 * levels).astype(np.uint8), cv2.COLORMAP_INFERNO)
    bgr = np.vstack([inferno.reshape(256, 3), (0, 0, 0), (255, 255, 255)])
    values = np.c_[bgr, np.ones(len(bgr))] @ encoding.from_bgr.T
    alpha = np.rint(255 * alpha)[:, None]

    paints = []
    for own in np.hsplit(values, planes):
        palette = as_palette(_bytes(alpha), _bytes(own[:256] * alpha / 256))
        paints.append(Paints(palette, _bytes(own[256:])))
    return paints


def _bytes(values: NDArray[np.float64]) -> Image:
    return np.rint(values).astype(np.uint8, order="C")
