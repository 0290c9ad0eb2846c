"""Per-channel steps on height x width x channels pictures."""

import numpy as np

from ..core import Floats
from .jit import kernel
from .simd import LANES, fill, load, multiply_add, store


def channel_means(x: Floats) -> Floats:
    means = np.zeros((1, 1, x.shape[2]), np.float32)
    _add_means(x, means)
    return means


@kernel
def _add_means(x: Floats, means: Floats) -> None:
    height, width, channels = x.shape
    share, whole = fill(1 / (height * width)), channels - channels % LANES
    for row in range(0, x.size, width * channels):
        for first in range(0, whole, LANES):
            total = load(means, first)
            for pixel in range(row + first, row + width * channels, channels):
                total = multiply_add(load(x, pixel), share, total)
            store(means, first, total)
    for channel in range(whole, channels):
        for y in range(height):
            for column in range(width):
                means[0, 0, channel] += x[y, column, channel] / (height * width)


@kernel
def scale_channels(x: Floats, gains: Floats) -> None:
    whole = len(gains) - len(gains) % LANES
    for pixel in range(0, x.size, len(gains)):
        for first in range(0, whole, LANES):
            scaled = multiply_add(load(x, pixel + first), load(gains, first), fill(-0.0))
            store(x, pixel + first, scaled)
    for channel in range(whole, len(gains)):
        for y in range(x.shape[0]):
            for column in range(x.shape[1]):
                x[y, column, channel] *= gains[channel]
