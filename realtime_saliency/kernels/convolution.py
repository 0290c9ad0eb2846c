"""Convolutions over float32 pictures of height x width x channels, and the matrix product.

One tiled kernel does the DCT, the blurs, the ICA filters and the network's layers. Unlike BLAS,
it starts no threads and needs no copy of the patches.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import Floats
from .jit import helper, kernel
from .simd import LANES, Vector, broadcast, clip, fill, load, multiply_add, store

MIN_CHANNELS = 16  # Outputs are written a whole register at a time.
LINEAR, RELU, HARD_SWISH, HARD_SIGMOID = range(4)
_LINE = 16  # floats in a cache line
NO_BIAS = np.zeros(0, np.float32)


def matmul(left: Floats, right: Floats) -> Floats:
    """`left @ right`, for C-contiguous matrices."""
    return _convolve(left[None], right, NO_BIAS, 1, 1, LINEAR, False, 0)[0]


def convolve(
    image: Floats,
    weights: Floats,
    bias: Floats = NO_BIAS,
    kernel_size: int = 1,
    stride: int = 1,
    activation: int = LINEAR,
    depthwise: bool = False,
    padding: int = 0,
) -> Floats:
    """Correlate every whole patch of `kernel_size`, flattened, with each column of `weights`.

    If `depthwise`, each column sees only its own channel. The result is framed by `padding` zeros,
    so that a following convolution needs no padded copy.
    """
    return _convolve(image, weights, bias, kernel_size, stride, activation, depthwise, padding)


def aligned(values: NDArray[Any]) -> Floats:
    """A float32 copy that starts on a cache line, where a register loads twice as fast."""
    copy = getattr(_empty, "py_func", _empty)(values.size).reshape(values.shape)
    copy[:] = values
    return copy


@helper
def _empty(size: int) -> Floats:
    spare = np.empty(size + _LINE, np.float32)
    skip = -np.intp(spare.ctypes.data // 4) % _LINE
    return spare[skip : skip + size]


@helper
def _activate(x: Vector, activation: int) -> Vector:
    if activation == LINEAR:
        return x
    if activation == RELU:
        return clip(x, fill(0.0), fill(3e38))
    gate = clip(multiply_add(x, fill(1 / 6), fill(0.5)), fill(0.0), fill(1.0))
    return gate if activation == HARD_SIGMOID else multiply_add(x, gate, fill(-0.0))


@helper
def _read(image: Floats, index: int, depthwise: bool) -> Vector:
    return load(image, index) if depthwise else broadcast(image, index)


@helper
def _zero(values: Floats) -> None:
    for index in range(len(values)):
        values[index] = 0


@kernel
def _convolve(
    image: Floats,
    weights: Floats,
    bias: Floats,
    kernel_size: int,
    stride: int,
    activation: int,
    depthwise: bool,
    padding: int,
) -> Floats:
    (height, width, channels), outputs = image.shape, weights.shape[1]
    taps, spacing = (
        (kernel_size, channels) if depthwise else (kernel_size * channels, 1)
    )  # in a row of a patch
    if outputs < LANES or len(weights) != kernel_size * taps or (depthwise and outputs != channels):
        raise ValueError("the weights do not fit the picture")
    rows, columns = (height - kernel_size) // stride + 1, (width - kernel_size) // stride + 1
    out_row, step, last = (columns + 2 * padding) * outputs, stride * channels, columns - 1
    out, written = _empty((rows + 2 * padding) * out_row), 0
    for y in range(rows):
        row_start = (y + padding) * out_row + padding * outputs
        _zero(out[written:row_start])
        written = row_start + columns * outputs
        for x in range(0, columns, 8):
            # A tile is eight pixels by one register. Past the row's end, the last pixel repeats.
            x1, x2, x3 = min(x + 1, last), min(x + 2, last), min(x + 3, last)
            x4, x5, x6, x7 = min(x + 4, last), min(x + 5, last), min(x + 6, last), min(x + 7, last)
            for block in range(0, outputs, LANES):
                first = min(block, outputs - LANES)
                start = load(bias, first) if len(bias) else fill(0.0)
                s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = start
                for dy in range(kernel_size):
                    corner = (y * stride + dy) * width * channels + first * depthwise
                    for tap in range(taps):
                        weight = load(weights, (dy * taps + tap) * outputs + first)
                        at = corner + tap * spacing
                        s0 = multiply_add(_read(image, at + x * step, depthwise), weight, s0)
                        s1 = multiply_add(_read(image, at + x1 * step, depthwise), weight, s1)
                        s2 = multiply_add(_read(image, at + x2 * step, depthwise), weight, s2)
                        s3 = multiply_add(_read(image, at + x3 * step, depthwise), weight, s3)
                        s4 = multiply_add(_read(image, at + x4 * step, depthwise), weight, s4)
                        s5 = multiply_add(_read(image, at + x5 * step, depthwise), weight, s5)
                        s6 = multiply_add(_read(image, at + x6 * step, depthwise), weight, s6)
                        s7 = multiply_add(_read(image, at + x7 * step, depthwise), weight, s7)
                at = row_start + first
                store(out, at + x * outputs, _activate(s0, activation))
                store(out, at + x1 * outputs, _activate(s1, activation))
                store(out, at + x2 * outputs, _activate(s2, activation))
                store(out, at + x3 * outputs, _activate(s3, activation))
                store(out, at + x4 * outputs, _activate(s4, activation))
                store(out, at + x5 * outputs, _activate(s5, activation))
                store(out, at + x6 * outputs, _activate(s6, activation))
                store(out, at + x7 * outputs, _activate(s7, activation))
    _zero(out[written:])
    return out.reshape(rows + 2 * padding, columns + 2 * padding, outputs)
