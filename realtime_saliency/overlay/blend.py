"""Upsampling the heat and blending it into a plane, in one fixed-point pass.

A few lines of the plane are coloured exactly, and the rows between two such lines are
interpolated as they are blended. Blocks with no heat are never touched.
"""

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, Image
from ..kernels.jit import helper, kernel
from ..kernels.simd import store_word
from ..pictures.planes import Plane

u16, unsigned = np.uint16, np.uint64  # Unsigned indices need no wrap-around check.

_BLOCK = 64  # Spans are whole blocks of pixels, which leaves vector loops no remainder.
_LONGEST_SPAN = 8  # blocks, so that a span's ramps stay in the first-level cache
_STEPS_PER_CELL = 12  # Finer steps than this across a cell of the map cannot be seen.
_ONE = 1 << 20  # in the fixed point of places along a line, and of levels


def as_palette(alpha: Image, paints: Image) -> NDArray[np.uint64]:
    """For each of 256 levels, a word of alphas and a word of paints: several pixels' worth.

    `paints` is levels x channels, already multiplied by alpha.
    """
    alpha = alpha.reshape(256, 1)
    most = ((255 * alpha.astype(u16) + 127) >> 8).astype(np.uint8)  # More would overflow on white.
    parts = alpha, np.minimum(paints.reshape(256, -1), most)
    return np.hstack([np.tile(part, 8)[:, :8] for part in parts]).view(np.uint64)


def blend(plane: Plane, heat: Floats, palette: NDArray[np.uint64]) -> None:
    """Set pixel = pixel * (1 - alpha) + paint, where `heat` from 0 to 255 picks the level."""
    lines = np.empty((2, 2, plane.width * plane.channels + 8), np.uint8)
    ramps = np.empty((4, _LONGEST_SPAN * _BLOCK * plane.channels), u16)
    hot = np.zeros((len(heat) + 2, -(-plane.width // _BLOCK)), np.bool_)
    _blend(*plane, heat, palette, hot, lines, ramps, np.empty((heat.shape[1] + 1, 2), np.int64))


@helper
def _find_hot(heat: Floats, width: int, hot: NDArray[np.bool_]) -> None:
    """Mark the blocks that any heat reaches, in the band of rows above each line and below it."""
    count, cells = heat.shape
    for block in range(hot.shape[1]):
        first = max((2 * block * _BLOCK * cells - width) // (2 * width), 0)
        last = min((2 * (block + 1) * _BLOCK * cells + width) // (2 * width), cells - 1)
        for line in range(count):
            is_hot = False
            for cell in range(first, last + 1):
                is_hot |= heat[unsigned(line), unsigned(cell)] >= 1
            hot[line, block] |= is_hot
            hot[line + 1, block] = is_hot


@helper
def _fit_segments(heat: Floats, segments: NDArray[np.int64]) -> None:
    """The level at the start of each stretch between two cells' centres, and its rise."""
    before = np.int64(heat[0] * np.float32(256))
    for cell in range(len(segments)):
        after = np.int64(heat[unsigned(min(cell, len(heat) - 1))] * np.float32(256))
        segments[cell, 0], segments[cell, 1] = before * _ONE, after - before
        before = after


@helper
def _colour(
    segments: NDArray[np.int64],
    palette: NDArray[np.uint64],
    place: int,
    step: int,
    stretch: tuple[int, int, int],
    out: Image,
) -> None:
    """Write alphas to out[0] and paints to out[1], a word at each byte in the range `stretch`."""
    alphas, paints = out[0], out[1]
    at, stop, run = stretch
    while at < stop:
        cell = unsigned(place // _ONE)
        level = np.uint8((segments[cell, 0] + segments[cell, 1] * (place % _ONE)) // (256 * _ONE))
        store_word(alphas, at, palette[level, 0])
        store_word(paints, at, palette[level, 1])
        at, place = at + run, place + step


@helper
def _fit_ramps(
    above: Image, below: Image, start: int, stop: int, ramps: NDArray[np.uint16]
) -> None:
    """What is kept and what is painted on the line above, and their change in 128 steps down."""
    alpha_above, paint_above = above[0, start:stop], above[1, start:stop]
    alpha_below, paint_below = below[0, start:stop], below[1, start:stop]
    kept, kept_step, paint, paint_step = ramps[0], ramps[1], ramps[2], ramps[3]
    for x in range(len(alpha_above)):
        kept[x] = u16(u16(256 - u16(alpha_above[x])) << 7)
        kept_step[x] = u16(u16(alpha_above[x]) - u16(alpha_below[x]))
    for x in range(len(paint_above)):
        paint[x] = u16(u16(paint_above[x]) << 8) + u16(128)
        paint_step[x] = u16(u16(u16(paint_below[x]) - u16(paint_above[x])) << 1)


@helper
def _blend_row(row: Image, ramps: NDArray[np.uint16], steps: np.uint16) -> None:
    """Sums wrap around in 16 bits, which makes a step down the same as a step up."""
    kept, kept_step, paint, paint_step = ramps[0], ramps[1], ramps[2], ramps[3]
    for x in range(len(row)):
        share = u16(u16(kept[x] + u16(kept_step[x] * steps)) >> 7)
        painted = u16(paint[x] + u16(paint_step[x] * steps))
        row[x] = u16(u16(u16(row[x]) * share) + painted) >> 8


@kernel
def _blend(
    data: Image,
    stride: int,
    width: int,
    height: int,
    channels: int,
    heat: Floats,
    palette: NDArray[np.uint64],
    hot: NDArray[np.bool_],
    lines: Image,
    ramps: NDArray[np.uint16],
    segments: NDArray[np.int64],
) -> None:
    (count, cells), blocks, bottom = heat.shape, hot.shape[1], 0
    run = 8 // channels
    while run > 1 and width < run * cells * _STEPS_PER_CELL:
        run //= 2
    step = _ONE * cells * run // width
    _find_hot(heat, width, hot)
    for band in range(count + 1):
        # The line below serves this band of rows and the next one.
        above, below = lines[(band - 1) & 1 if band else 0], lines[band & 1]
        _fit_segments(heat[min(band, count - 1)], segments)
        for block in range(blocks):
            if hot[band, block] or hot[band + 1, block]:
                left, right = block * _BLOCK, min((block + 1) * _BLOCK, width)
                place = _ONE * ((2 * left + run) * cells + width) // (2 * width)
                stretch = left * channels, right * channels, run * channels
                _colour(segments, palette, place, step, stretch, below)
        top, bottom = bottom, min(((2 * band + 1) * height + count - 1) // (2 * count), height)
        end = 0
        for block in range(blocks):
            if block < end or not hot[band, block]:
                continue
            end = block + 1
            while end < min(blocks, block + _LONGEST_SPAN) and hot[band, end]:
                end += 1
            start, stop = block * _BLOCK * channels, min(end * _BLOCK, width) * channels
            _fit_ramps(above, below, start, stop, ramps)
            for y in range(top, bottom):
                steps = u16(64 * ((2 * y + 1) * count - (2 * band - 1) * height) // height)
                _blend_row(data[y * stride + start : y * stride + stop], ramps, steps)
