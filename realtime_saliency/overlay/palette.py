"""The colours of the heat, in a picture's own encoding."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core import Image
from ..pictures.colour import Encoding
from .blend import as_palette

# Lightness rises all the way, so the order survives colour blindness and a grey printout. No one
# ground hides both the dark rim and the bright core, and no step is the colour of skin or paper.
_SCALE = {
    0.0: "#14006e",
    0.15: "#1414c8",
    0.35: "#0078ff",
    0.55: "#00d2be",
    0.78: "#78f028",
    1.0: "#fff000",
}
_FADE = 0.3  # the heat below which the colour fades to clear


class Paints(NamedTuple):
    """For one plane."""

    palette: NDArray[np.uint64]
    inks: Image  # (black, white) x channels


def heat_colours(opacity: float) -> Image:
    """BGRA for each of 256 levels of heat."""
    heat = np.linspace(0, 1, 256)
    steps = np.array([list(bytes.fromhex(colour[1:])) for colour in _SCALE.values()])
    bgr = [np.interp(heat, list(_SCALE), channel) for channel in steps.T[::-1]]
    fade = np.minimum(heat / _FADE, 1)
    return _bytes(np.column_stack([*bgr, 255 * opacity * fade * (2 - fade)]))


@lru_cache(maxsize=32)
def paints_for(encoding: Encoding, planes: int, opacity: float) -> list[Paints]:
    colours = heat_colours(opacity)
    bgr = np.vstack([colours[:, :3], (0, 0, 0), (255, 255, 255)])
    values = np.c_[bgr, np.ones(len(bgr))] @ encoding.from_bgr.T
    alpha = colours[:, 3:].astype(np.float64)

    paints = []
    for own in np.hsplit(values, planes):
        palette = as_palette(_bytes(alpha), _bytes(own[:256] * alpha / 256))
        paints.append(Paints(palette, _bytes(own[256:])))
    return paints


def _bytes(values: NDArray[np.float64]) -> Image:
    return np.rint(values).astype(np.uint8, order="C")
