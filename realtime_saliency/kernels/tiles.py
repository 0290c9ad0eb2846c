"""The inner loops of convolution. A tile is a few pixels of a row, by a few registers of channels.

Its sums stay in registers only if its shape is a constant, so each shape is compiled by itself.
A `Layer` is (image, weights, bias, kernel size, stride, activation, padding, out).
"""

from collections.abc import Callable
from typing import TypeAlias

from ..core import Floats
from .jit import helper
from .simd import LANES, Vector, broadcast, clip, fill, load, multiply_add, registers, store

Layer: TypeAlias = tuple[Floats, Floats, Floats, int, int, int, int, Floats]

LINEAR, RELU, HARD_SWISH, HARD_SIGMOID = range(4)


def dense_tiles(pixels: int, depth: int) -> Callable[[Layer, int, int], int]:
    """Makes what fills one row, for `depth` registers from a first channel, and gives the next."""

    @helper
    def fill_row(layer: Layer, y: int, first: int) -> int:
        image, weights, bias, kernel_size, stride, activation, padding, out = layer
        (_, width, channels), (_, framed_width, outputs) = image.shape, out.shape
        columns, taps, step = framed_width - 2 * padding, kernel_size * channels, stride * channels
        first, sums = min(first, outputs - depth * LANES), registers()
        for tile in range(0, columns, pixels):
            x = min(tile, columns - pixels)  # The last tile overlaps the one before.
            for part in range(depth):
                start = load(bias, first + part * LANES) if len(bias) else fill(0.0)
                for pixel in range(pixels):
                    store(sums, (pixel * depth + part) * LANES, start)
            for dy in range(kernel_size):
                corner = (y * stride + dy) * width * channels + x * step
                for tap in range(taps):
                    row = (dy * taps + tap) * outputs + first
                    for pixel in range(pixels):
                        value = broadcast(image, corner + pixel * step + tap)
                        for part in range(depth):
                            weight, at = load(weights, row + part * LANES), pixel * depth + part
                            total = multiply_add(value, weight, load(sums, at * LANES))
                            store(sums, at * LANES, total)
            corner = ((y + padding) * framed_width + padding + x) * outputs + first
            for pixel in range(pixels):
                for part in range(depth):
                    total = _activated(load(sums, (pixel * depth + part) * LANES), activation)
                    store(out, corner + pixel * outputs + part * LANES, total)
        return first + depth * LANES

    return fill_row


def depthwise_tiles(
    pixels: int, known_size: int = 0, known_stride: int = 0
) -> Callable[[Layer], None]:
    """Makes what fills a whole picture."""

    @helper
    def fill_all(layer: Layer) -> None:
        image, weights, bias, kernel_size, stride, activation, padding, out = layer
        if known_size:  # Neighbouring pixels then share their loads.
            kernel_size, stride = known_size, known_stride
        (_, width, channels), framed_width, sums = image.shape, out.shape[1], registers()
        columns = framed_width - 2 * padding
        for y in range(len(out) - 2 * padding):
            for tile in range(0, columns, pixels):
                x = min(tile, columns - pixels)
                for block in range(0, channels, LANES):
                    first = min(block, channels - LANES)
                    for pixel in range(pixels):
                        store(sums, pixel * LANES, load(bias, first))
                    for dy in range(kernel_size):
                        corner = ((y * stride + dy) * width + x * stride) * channels + first
                        for dx in range(kernel_size):
                            weight = load(weights, (dy * kernel_size + dx) * channels + first)
                            for pixel in range(pixels):
                                value = load(image, corner + (pixel * stride + dx) * channels)
                                total = multiply_add(value, weight, load(sums, pixel * LANES))
                                store(sums, pixel * LANES, total)
                    corner = ((y + padding) * framed_width + padding + x) * channels + first
                    for pixel in range(pixels):
                        total = _activated(load(sums, pixel * LANES), activation)
                        store(out, corner + pixel * channels, total)

    return fill_all


@helper
def _activated(x: Vector, activation: int) -> Vector:
    if activation == LINEAR:
        return x
    if activation == RELU:
        return clip(x, fill(0.0), fill(3e38))
    gate = clip(multiply_add(x, fill(1 / 6), fill(0.5)), fill(0.0), fill(1.0))
    return gate if activation == HARD_SIGMOID else multiply_add(x, gate, fill(-0.0))
