"""Convolutions over float32 pictures of height x width x channels, and the matrix product.

They do the DCT, the blurs, the ICA filters and the network's layers. Unlike BLAS, they start no
threads and need no copy of the patches.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import Floats
from .jit import helper, kernel
from .simd import LANES
from .tiles import LINEAR, dense_tiles, depthwise_tiles

MIN_CHANNELS = 16  # Outputs are written a whole register at a time.
_LINE = 16  # floats in a cache line
NO_BIAS = np.zeros(0, np.float32)

# Each shape adds half a second to the first run, which compiles them.
_4_by_3, _6_by_2, _1_by_1 = dense_tiles(4, 3), dense_tiles(6, 2), dense_tiles(1, 1)
_8_by_1 = dense_tiles(8, 1) if MIN_CHANNELS < 2 * LANES else _1_by_1  # Otherwise it is rare.
_3_stride_1, _3_stride_2 = depthwise_tiles(6, 3, 1), depthwise_tiles(6, 3, 2)
_5_stride_1, _5_stride_2 = depthwise_tiles(6, 5, 1), depthwise_tiles(6, 5, 2)
_any_shape = depthwise_tiles(1)


def matmul(left: Floats, right: Floats) -> Floats:
    """`left @ right`, for C-contiguous matrices."""
    return _dense(left[None], right, NO_BIAS, 1, 1, LINEAR, 0)[0]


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
    run = _depthwise if depthwise else _dense
    return run(image, weights, bias, kernel_size, stride, activation, padding)


def aligned(values: NDArray[Any]) -> Floats:
    """A float32 copy that starts on a cache line, where a register loads twice as fast."""
    copy = _empty(values.size).reshape(values.shape)
    copy[:] = values
    return copy


@helper
def _empty(size: int) -> Floats:
    spare = np.empty(size + _LINE, np.float32)
    skip = -np.intp(spare.ctypes.data // 4) % _LINE
    return spare[skip : skip + size]


@helper
def _zero(values: Floats) -> None:
    for index in range(len(values)):
        values[index] = 0


@helper
def _framed(image: Floats, outputs: int, kernel_size: int, stride: int, padding: int) -> Floats:
    """Room for the result of a convolution, inside its frame of zeros."""
    height, width, _ = image.shape
    rows, columns = (height - kernel_size) // stride + 1, (width - kernel_size) // stride + 1
    row = (columns + 2 * padding) * outputs
    out, written = _empty((rows + 2 * padding) * row), 0
    for y in range(rows):
        start = (y + padding) * row + padding * outputs
        _zero(out[written:start])
        written = start + columns * outputs
    _zero(out[written:])
    return out.reshape(rows + 2 * padding, columns + 2 * padding, outputs)


@kernel
def _dense(
    image: Floats,
    weights: Floats,
    bias: Floats,
    kernel_size: int,
    stride: int,
    activation: int,
    padding: int,
) -> Floats:
    channels, outputs = image.shape[2], weights.shape[1]
    if outputs < LANES or len(weights) != kernel_size**2 * channels:
        raise ValueError("the weights do not fit the picture")
    out = _framed(image, outputs, kernel_size, stride, padding)
    rows, columns = len(out) - 2 * padding, out.shape[1] - 2 * padding
    layer = image, weights, bias, kernel_size, stride, activation, padding, out
    for y in range(rows):
        first = 0
        while first < outputs:
            # The squarer a tile is, the fewer loads it needs for its products.
            left = -((first - outputs) // LANES)  # registers; four are best as two and two
            if columns < 8:
                first = _1_by_1(layer, y, first)
            elif left >= 3 and left != 4 and outputs >= 3 * LANES:
                first = _4_by_3(layer, y, first)
            elif left >= 2 and outputs >= 2 * LANES:
                first = _6_by_2(layer, y, first)
            else:
                first = _8_by_1(layer, y, first)
    return out


@kernel
def _depthwise(
    image: Floats,
    weights: Floats,
    bias: Floats,
    kernel_size: int,
    stride: int,
    activation: int,
    padding: int,
) -> Floats:
    channels = image.shape[2]
    if channels < LANES or weights.shape != (kernel_size**2, channels) or len(bias) != channels:
        raise ValueError("the weights do not fit the picture")
    out = _framed(image, channels, kernel_size, stride, padding)
    columns = out.shape[1] - 2 * padding
    layer = image, weights, bias, kernel_size, stride, activation, padding, out
    shape = (kernel_size, stride) if columns >= 6 else (0, 0)
    if shape == (3, 1):
        _3_stride_1(layer)
    elif shape == (3, 2):
        _3_stride_2(layer)
    elif shape == (5, 1):
        _5_stride_1(layer)
    elif shape == (5, 2):
        _5_stride_2(layer)
    else:
        _any_shape(layer)
    return out
