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
    return _convolve(left[None], right, NO_BIAS, 1, 1, LINEAR)[0]


def convolve(
    image: Floats,
    weights: Floats,
    bias: Floats = NO_BIAS,
    side: int = 1,
    stride: int = 1,
    activation: int = LINEAR,
) -> Floats:
    """Correlate every whole `side` x `side` patch, flattened, with each column of `weights`."""
    return _convolve(image, weights, bias, side, stride, activation)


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


@kernel
def _convolve(
    image: Floats,
    weights: Floats,
    bias: Floats,
    side: int,
    stride: int,
    activation: int,
) -> Floats:
    (height, width, channels), outputs = image.shape, weights.shape[1]
    rows, columns = (height - side) // stride + 1, (width - side) // stride + 1
    out = _empty(rows * columns * outputs)
    run, step = side * channels, stride * channels
    if outputs < LANES or len(weights) != side * run:
        raise ValueError("the weights do not fit the picture")
    for y in range(rows):
        for x in range(0, columns, 8):
            # A tile is eight pixels by one register. Past the row's end, the last pixel repeats.
            last = columns - 1
            x1, x2, x3 = min(x + 1, last), min(x + 2, last), min(x + 3, last)
            x4, x5, x6, x7 = min(x + 4, last), min(x + 5, last), min(x + 6, last), min(x + 7, last)
            for block in range(0, outputs, LANES):
                first = min(block, outputs - LANES)
                s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = (
                    load(bias, first) if len(bias) else fill(0.0)
                )
                for dy in range(side):
                    row = (y * stride + dy) * width * channels
                    for k in range(run):
                        weight = load(weights, (dy * run + k) * outputs + first)
                        s0 = multiply_add(broadcast(image, row + x * step + k), weight, s0)
                        s1 = multiply_add(broadcast(image, row + x1 * step + k), weight, s1)
                        s2 = multiply_add(broadcast(image, row + x2 * step + k), weight, s2)
                        s3 = multiply_add(broadcast(image, row + x3 * step + k), weight, s3)
                        s4 = multiply_add(broadcast(image, row + x4 * step + k), weight, s4)
                        s5 = multiply_add(broadcast(image, row + x5 * step + k), weight, s5)
                        s6 = multiply_add(broadcast(image, row + x6 * step + k), weight, s6)
                        s7 = multiply_add(broadcast(image, row + x7 * step + k), weight, s7)
                at = y * columns * outputs + first
                store(out, at + x * outputs, _activate(s0, activation))
                store(out, at + x1 * outputs, _activate(s1, activation))
                store(out, at + x2 * outputs, _activate(s2, activation))
                store(out, at + x3 * outputs, _activate(s3, activation))
                store(out, at + x4 * outputs, _activate(s4, activation))
                store(out, at + x5 * outputs, _activate(s5, activation))
                store(out, at + x6 * outputs, _activate(s6, activation))
                store(out, at + x7 * outputs, _activate(s7, activation))
    return out.reshape(rows, columns, outputs)


@kernel
def depthwise(image: Floats, weights: Floats, bias: Floats, stride: int, activation: int) -> Floats:
    """Correlate each channel with its own plane of `weights`, taking zeros beyond the border."""
    height, width, channels = image.shape
    rows, columns = -(-height // stride), -(-width // stride)
    out = _empty(rows * columns * channels)
    side = len(weights)
    if channels < LANES or weights.shape[2] != channels:
        raise ValueError("the weights do not fit the picture")
    last = channels - LANES
    for y in range(rows):
        top = y * stride - side // 2
        for x in range(columns):
            left = x * stride - side // 2
            for block in range(0, channels, 3 * LANES):
                # Three independent sums hide the latency of each multiply-add.
                c0, c1, c2 = (
                    min(block, last),
                    min(block + LANES, last),
                    min(block + 2 * LANES, last),
                )
                s0, s1, s2 = load(bias, c0), load(bias, c1), load(bias, c2)
                for dy in range(max(0, -top), min(side, height - top)):
                    for dx in range(max(0, -left), min(side, width - left)):
                        pixel = ((top + dy) * width + left + dx) * channels
                        tap = (dy * side + dx) * channels
                        s0 = multiply_add(load(image, pixel + c0), load(weights, tap + c0), s0)
                        s1 = multiply_add(load(image, pixel + c1), load(weights, tap + c1), s1)
                        s2 = multiply_add(load(image, pixel + c2), load(weights, tap + c2), s2)
                at = (y * columns + x) * channels
                store(out, at + c0, _activate(s0, activation))
                store(out, at + c1, _activate(s1, activation))
                store(out, at + c2, _activate(s2, activation))
    return out.reshape(rows, columns, channels)
