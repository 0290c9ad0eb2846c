"""Upsampling the heat and blending it into a plane, in one fixed-point pass.

A few lines of the plane are coloured exactly, and the rows between two such lines are
interpolated as they are blended. Rows and columns with no heat are never touched.
"""

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, Image
from ..kernels.jit import helper, kernel
from ..kernels.simd import store_word
from ..pictures.planes import Plane

u16, f32, unsigned = np.uint16, np.float32, np.uint64  # Unsigned indices need no wrap-around check.

_BLOCK = 64  # Spans are widened to whole blocks of pixels, which leaves vector loops no remainder.
_STEPS_PER_CELL = 12  # Finer steps than this across a cell of the map cannot be seen.


def as_palette(alpha: Image, paints: Image) -> NDArray[np.uint64]:
    """For each of 256 levels, a word of alphas and a word of paints: several pixels' worth.

    `paints` is levels x channels, already multiplied by alpha.
    """
    words = [np.tile(part.reshape(256, -1), 8)[:, :8] for part in (alpha, paints)]
    return np.hstack(words).view(np.uint64)


def blend(plane: Plane, heat: Floats, palette: NDArray[np.uint64]) -> None:
    """Set pixel = pixel * (1 - alpha) + paint, where `heat` from 0 to 255 picks the level."""
    _blend(*plane, heat, palette, np.empty((2, 2, plane.width * plane.channels + 8), np.uint8))


@helper
def _hot_columns(heat: Floats, first_line: int, last_line: int, width: int) -> tuple[int, int]:
    count, cells = heat.shape
    first, last = cells, -2
    for line in range(max(first_line, 0), min(last_line + 1, count)):
        for cell in range(cells):
            if heat[line, cell] >= 1:
                first, last = min(first, cell), max(last, cell)
    left, right = (2 * first - 1) * width // (2 * cells), (2 * last + 3) * width // (2 * cells)
    return max(left // _BLOCK * _BLOCK, 0), min((right // _BLOCK + 1) * _BLOCK, width)


@helper
def _colour_line(
    heat: Floats,
    palette: NDArray[np.uint64],
    width: int,
    channels: int,
    left: int,
    right: int,
    out: Image,
) -> None:
    """Write each channel's alpha to out[0] and its paint to out[1]."""
    last, scale, alphas, paints = len(heat) - 1, f32(len(heat) / width), out[0], out[1]
    run = max(min(8 // channels, width // len(heat) // _STEPS_PER_CELL), 1)
    offset = f32(run / 2) * scale - f32(0.5)
    for x in range(left, right, run):
        position = max(f32(x) * scale + offset, f32(0))
        cell = min(int(position), last)
        here, there = heat[unsigned(cell)], heat[unsigned(min(cell + 1, last))]
        level = np.uint8(np.int32(here + (position - f32(cell)) * (there - here)))
        store_word(alphas, x * channels, palette[level, 0])
        store_word(paints, x * channels, palette[level, 1])


@helper
def _mix(above: np.uint8, below: np.uint8, share: np.uint16) -> np.uint16:
    return u16(u16(u16(above) * u16(256 - share) + u16(below) * share) >> 8)


@kernel
def _blend(
    data: Image,
    stride: int,
    width: int,
    height: int,
    channels: int,
    heat: Floats,
    palette: NDArray[np.uint64],
    lines: Image,
) -> None:
    count, y = len(heat), 0
    for line in range(-1, count):
        # The line below serves this band of rows and the next one.
        left, right = _hot_columns(heat, line, line + 2, width)
        above, below = lines[line & 1], lines[(line + 1) & 1]
        _colour_line(heat[min(line + 1, count - 1)], palette, width, channels, left, right, below)
        above = below if line < 0 else above
        left, right = _hot_columns(heat, line, line + 1, width)
        start, stop = left * channels, max(left, right) * channels
        alpha_above, paint_above = above[0, start:stop], above[1, start:stop]
        alpha_below, paint_below = below[0, start:stop], below[1, start:stop]
        while y < height and (2 * y + 1) * count < (2 * line + 3) * height:
            share = u16(256 * ((2 * y + 1) * count - (2 * line + 1) * height) // (2 * height))
            row = data[y * stride + start : y * stride + stop]
            for x in range(len(row)):
                alpha = _mix(alpha_above[x], alpha_below[x], share)
                kept = u16(u16(u16(row[x]) * u16(256 - alpha) + u16(128)) >> 8)
                row[x] = min(u16(kept + _mix(paint_above[x], paint_below[x], share)), u16(255))
            y += 1
