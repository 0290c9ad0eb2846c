"""The pulsed cosine transform (Yu, Wang and Zhang, Neurocomputing 74(11), 2011).

    pulse(X) = |IDCT(sign(DCT(X)))|
    SM = sum over X in I, R, G, B of max(X) * pulse(X)
    S = Gaussian * SM^2

Keeping only signs whitens the picture: what repeats is suppressed, and what is alone remains.
"""

import numpy as np

from ..core import Floats, Image, SaliencyModel, Size
from ..kernels.jit import helper, kernel
from ..kernels.separable import blur, dct, idct
from .channels import broad_channels
from .motion import Motion

BLUR = 0.04  # of the long side
NOISE_LEVEL = 0.1  # grey levels; sign() would lift rounding noise to full strength
MOTION_WEIGHT = 16


class Pct(SaliencyModel):
    size: int | Size = 64

    def __call__(self, image: Image, time: float) -> Floats:
        planes = self.channels(image, time)
        return spread(squared_sum(planes, self.pulses(planes)))

    def channels(self, image: Image, time: float) -> Floats:
        return broad_channels(image)

    def pulses(self, planes: Floats) -> Floats:
        coefficients = dct(planes)
        _keep_signs(coefficients.reshape(-1))
        return idct(coefficients)


class PctGray(Pct):
    def channels(self, image: Image, time: float) -> Floats:
        return broad_channels(image, 1)


class PctMotion(Pct):
    def __init__(self) -> None:
        self._motion = Motion()

    def channels(self, image: Image, time: float) -> Floats:
        planes = broad_channels(image, 5)
        planes[:, 4] = MOTION_WEIGHT * self._motion(planes[:, 0], time)
        return planes

    def reset(self) -> None:
        self._motion.reset()


def spread(energy: Floats) -> Floats:
    """The final Gaussian, which the spectral baselines share."""
    return blur(energy, BLUR * max(energy.shape))


def squared_sum(planes: Floats, pulses: Floats) -> Floats:
    """SM^2."""
    out = np.zeros((planes.shape[0], planes.shape[2]), np.float32)
    _squared_sum(planes, pulses, out)
    return out


@helper
def sign(coefficient: np.float32) -> np.float32:
    level = np.float32(NOISE_LEVEL)
    return np.float32(coefficient > level) - np.float32(coefficient < -level)


@kernel
def _keep_signs(coefficients: Floats) -> None:
    for index in range(len(coefficients)):
        coefficients[index] = sign(coefficients[index])


@kernel
def _squared_sum(planes: Floats, pulses: Floats, out: Floats) -> None:
    height, count, width = pulses.shape
    bits = planes.view(np.int32)  # Non-negative floats sort as their bits do, which vectorises.
    for channel in range(count):
        largest = np.int32(0)
        for y in range(height):
            for x in range(width):
                largest = max(largest, bits[y, channel, x])
        weight = np.int32(largest).view(np.float32)
        for y in range(height):
            for x in range(width):
                out[y, x] += weight * abs(pulses[y, channel, x])
    for y in range(height):
        for x in range(width):
            out[y, x] *= out[y, x]
