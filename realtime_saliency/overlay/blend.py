"""Upsampling the heat and blending it into a plane, in one fixed-point pass.

A few lines of the plane are coloured exactly, and the rows between two such lines are
interpolated as they are blended. Blocks with no heat are never touched.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, Image
from ..kernels.jit import helper, kernel
from ..kernels.simd import store_word
from ..kernels.words import BYTES, Words, load_words, multiply_high, store_words
from ..pictures.planes import Plane

# The share of a pixel that is kept and the paint that is added, then their change from row to row.
Ramps: TypeAlias = tuple[Words, Words, Words, Words]

unsigned = np.uint64  # Unsigned indices need no wrap-around check.

_BLOCK = 64  # pixels; a whole number of registers
_GROUP = 12  # rows blended side by side; the memory cannot prefetch many more
_STEPS_PER_CELL = 12  # Finer steps than this across a cell of the map cannot be seen.
_BITS = 20  # in the fixed point of places along a line, and of levels
_WHOLE = 0xFFC0  # A little under 1 in 16 bits, so that rounding in a group's ramps cannot overflow.
_OLD_THEN_NEW = np.repeat(np.array([0, 255], np.uint8), BYTES)


def as_palette(alpha: Image, paints: Image) -> NDArray[np.uint64]:
    """For each of 256 levels, a word of alphas and a word of paints: several pixels' worth.

    `paints` is levels x channels, already multiplied by alpha.
    """
    alpha = alpha.reshape(256, 1)
    most = (255 * alpha.astype(np.uint16) + 127) >> 8  # More would overflow on white.
    parts = alpha, np.minimum(paints.reshape(256, -1), most.astype(np.uint8))
    return np.hstack([np.tile(part, 8)[:, :8] for part in parts]).view(np.uint64)


def blend(plane: Plane, heat: Floats, palette: NDArray[np.uint64]) -> None:
    """Set pixel = pixel * (1 - alpha) + paint, where `heat` from 0 to 255 picks the level."""
    if (length := plane.width * plane.channels) >= BYTES:
        _blend(*plane, heat, palette)
    else:
        padded = np.pad(plane.rows(), ((0, 0), (0, BYTES - length)))
        _blend(padded.reshape(-1), BYTES, *plane[2:], heat, palette)
        plane.rows()[:] = padded[:, :length]


@kernel
def _blend(
    data: Image,
    stride: int,
    width: int,
    height: int,
    channels: int,
    heat: Floats,
    palette: NDArray[np.uint64],
) -> None:
    (count, cells), hot = heat.shape, _hot_blocks(heat, width)
    lines = np.zeros((2, 2, width * channels + BYTES), np.uint8)  # (alphas, paints) of two lines
    segments = np.empty((cells + 1, 2), np.int64)
    run, bottom = 8 // channels, 0
    while run > 1 and width < run * cells * _STEPS_PER_CELL:
        run //= 2
    step, fall = (cells * run << _BITS) // width, (count << 15) // height
    for band in range(count + 1):
        # The line below serves this band of rows and the next one.
        above, below = lines[(band - 1) & 1 if band else 0], lines[band & 1]
        _fit_segments(heat[min(band, count - 1)], segments)
        left, right = _next_span(hot, band, band + 1, 0, width)
        while left < width:
            place = ((2 * left + run) * cells + width << _BITS) // (2 * width)
            stretch = left * channels, right * channels, run * channels
            _colour(segments, palette, place, step, stretch, below)
            left, right = _next_span(hot, band, band + 1, right, width)
        top, bottom = bottom, min(((2 * band + 1) * height + count - 1) // (2 * count), height)
        for y in range(top, bottom, _GROUP):
            down = ((2 * y + 1) * count - (2 * band - 1) * height << 14) // height
            rows = y * stride, min(y + _GROUP, bottom) * stride, stride
            left, right = _next_span(hot, band, band, 0, width)
            while left < width:
                _blend_span(data, rows, left * channels, right * channels, above, below, down, fall)
                left, right = _next_span(hot, band, band, right, width)


@helper
def _hot_blocks(heat: Floats, width: int) -> NDArray[np.bool_]:
    """The blocks that any heat reaches, in the band of rows above each line and below it."""
    count, cells = heat.shape
    hot = np.zeros((count + 2, -(-width // _BLOCK)), np.bool_)
    for block in range(hot.shape[1]):
        first = max((2 * block * _BLOCK * cells - width) // (2 * width), 0)
        last = min((2 * (block + 1) * _BLOCK * cells + width) // (2 * width), cells - 1)
        for line in range(count):
            is_hot = False
            for cell in range(first, last + 1):
                is_hot |= heat[unsigned(line), unsigned(cell)] >= 1
            hot[line, block] |= is_hot
            hot[line + 1, block] = is_hot
    return hot


@helper
def _next_span(
    hot: NDArray[np.bool_], band: int, other: int, start: int, width: int
) -> tuple[int, int]:
    """The next run of pixels, from `start`, that is hot in either of two bands."""
    first = -(-start // _BLOCK)
    while first < hot.shape[1] and not (hot[band, first] or hot[other, first]):
        first += 1
    end = first
    while end < hot.shape[1] and (hot[band, end] or hot[other, end]):
        end += 1
    return first * _BLOCK, min(end * _BLOCK, width)


@helper
def _fit_segments(heat: Floats, segments: NDArray[np.int64]) -> None:
    """The level at the start of each stretch between two cells' centres, and its rise."""
    before = np.int64(heat[0] * np.float32(256))
    for cell in range(len(segments)):
        after = np.int64(heat[unsigned(min(cell, len(heat) - 1))] * np.float32(256))
        segments[cell, 0], segments[cell, 1] = before << _BITS, after - before
        before = after


@helper
def _colour(
    segments: NDArray[np.int64],
    palette: NDArray[np.uint64],
    place: int,
    step: int,
    stretch: tuple[int, int, int],
    line: Image,
) -> None:
    """Write alphas and paints, a word at each byte in the range `stretch`."""
    at, stop, run = stretch
    while at < stop:
        cell, within = unsigned(place >> _BITS), place & (1 << _BITS) - 1
        level = np.uint8(segments[cell, 0] + segments[cell, 1] * within >> _BITS + 8)
        alphas, paints = palette[level, 0], palette[level, 1]
        store_word(line, at, alphas)
        store_word(line, line.shape[1] + at, paints)
        at, place = at + run, place + step


@helper
def _blend_span(
    data: Image,
    rows: tuple[int, int, int],
    start: int,
    stop: int,
    above: Image,
    below: Image,
    down: int,
    fall: int,
) -> None:
    """Blend the bytes from `start` to `stop` of the rows that begin at the range `rows`.

    The first row is `down` from the line above, and each is `fall` further: shares in 15 bits.
    """
    paints = above.shape[1]
    for tile in range(start, stop, BYTES):
        x = max(min(tile, stop - BYTES), 0)
        new = load_words(_OLD_THEN_NEW, BYTES + x - tile)  # The last tile may overlap another.
        a, b = load_words(above, x) & new, load_words(below, x) & new
        p, q = load_words(above, paints + x) & new, load_words(below, paints + x) & new
        even = _ramps(a & 255, b & 255, p & 255, q & 255, down, fall)
        odd = _ramps(a >> 8, b >> 8, p >> 8, q >> 8, down, fall)
        at = rows[0] + x
        while at < rows[1] + x:
            pixels = load_words(data, at)
            low, even = _blended(pixels << 8, even)
            high, odd = _blended(pixels & 0xFF00, odd)
            store_words(data, at, low >> 8 | high & 0xFF00)
            at += rows[2]


@helper
def _ramps(
    alpha: Words, alpha_below: Words, paint: Words, paint_below: Words, down: int, fall: int
) -> Ramps:
    """From bytes to 256ths. Sums wrap around, which makes a step down the same as a step up."""
    thinning, rise = alpha - alpha_below, paint_below - paint
    kept = thinning * (down >> 7) - (alpha << 8) + _WHOLE
    painted = rise * (down >> 7) + (paint << 8) + 128
    return kept, painted, _part(thinning, fall), _part(rise, fall)


@helper
def _part(difference: Words, share: int) -> Words:
    """In 256ths. The bias keeps a negative product's sign through the shift."""
    return difference * (share >> 7) + (difference * (share & 127) + 0x8000 >> 7) - 256


@helper
def _blended(pixels: Words, ramps: Ramps) -> tuple[Words, Ramps]:
    """The new pixels, and the ramps for the next row."""
    kept, paint, kept_step, paint_step = ramps
    following = kept + kept_step, paint + paint_step, kept_step, paint_step
    return multiply_high(pixels, kept) + paint, following
