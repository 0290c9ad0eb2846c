"""The papers' colour channels, stacked height x channel x width."""

import numpy as np

from ..core import Floats, Image
from ..kernels.jit import kernel

f32 = np.float32


def broad_channels(image: Image, count: int = 4) -> Floats:
    """PCT's I, R, G and B. Planes past the fourth are left for the caller to fill."""
    planes = np.empty((image.shape[0], max(count, 4), image.shape[1]), f32)
    _broad(image, planes)
    return planes if count >= 4 else planes[:, :count].copy()


def opponent_channels(image: Image) -> Floats:
    """SUN's I, RG and BY."""
    planes = np.empty((image.shape[0], 3, image.shape[1]), f32)
    _opponent(image, planes)
    return planes


@kernel
def _broad(image: Image, planes: Floats) -> None:
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            b, g, r = f32(image[y, x, 0]), f32(image[y, x, 1]), f32(image[y, x, 2])
            planes[y, 0, x] = (r + g + b) / f32(3)
            planes[y, 1, x] = max(r - (g + b) / f32(2), f32(0))
            planes[y, 2, x] = max(g - (r + b) / f32(2), f32(0))
            planes[y, 3, x] = max(b - (r + g) / f32(2), f32(0))


@kernel
def _opponent(image: Image, planes: Floats) -> None:
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            b, g, r = f32(image[y, x, 0]), f32(image[y, x, 1]), f32(image[y, x, 2])
            planes[y, 0, x] = r + g + b
            planes[y, 1, x] = r - g
            planes[y, 2, x] = b - (r + g) / f32(2) - min(r, g) / f32(2)
