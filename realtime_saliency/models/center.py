"""The baseline that ignores the picture: people look at the middle.

S = exp(-((x - 1/2)² + (y - 1/2)²) / 2 sigma²), with x and y as shares of each side
"""

from functools import lru_cache

import numpy as np

from ..core import Floats, Image, SaliencyModel, Size

SIGMA = 0.2  # of each side
PRIOR_SIGMA = 0.25  # at a bias of 1


def central_gaussian(size: Size) -> Floats:
    return location_prior(size, (PRIOR_SIGMA / SIGMA) ** 2).copy()


@lru_cache(maxsize=16)
def location_prior(size: Size, bias: float, bias_down: float | None = None) -> Floats:
    """A central Gaussian to the power `bias`. At 1, its sigma is a quarter of each side."""
    x, y = (-0.5 * (((np.arange(n) + 0.5) / n - 0.5) / PRIOR_SIGMA) ** 2 for n in size)
    down = bias if bias_down is None else bias_down
    return np.outer(np.exp(down * y), np.exp(bias * x)).astype(np.float32)


class Center(SaliencyModel):
    size: int | Size = 64

    def __call__(self, image: Image, time: float) -> Floats:
        return central_gaussian((image.shape[1], image.shape[0]))
