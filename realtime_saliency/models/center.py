"""The baseline that ignores the picture: people look at the middle."""

from functools import lru_cache

import numpy as np

from ..core import Floats, Image, SaliencyModel, Size

DEVIATION = 0.2  # of each side


def central_gaussian(size: Size, deviation: float = DEVIATION) -> Floats:
    x, y = (np.exp(-0.5 * (((np.arange(n) + 0.5) / n - 0.5) / deviation) ** 2) for n in size)
    return np.outer(y, x).astype(np.float32)


@lru_cache(maxsize=16)
def location_prior(size: Size, center_bias: float) -> Floats:
    """At a bias of 1, a Gaussian whose deviation is a quarter of each side."""
    return central_gaussian(size, 0.25) ** center_bias


class Center(SaliencyModel):
    size: int | Size = 64

    def __call__(self, image: Image, time: float) -> Floats:
        return central_gaussian((image.shape[1], image.shape[0]))
