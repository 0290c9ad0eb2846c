"""Rings and labels in white on black, which shows on any ground and in any encoding.

`inks` is a plane's own values for black and white.
"""

import math
from functools import lru_cache

import numpy as np

from ..core import Image
from ..kernels.jit import helper, kernel
from ..pictures.planes import Plane

f32, unsigned = np.float32, np.uint64  # Unsigned indices need no wrap-around check.

_TEXT = 0.72  # the font's size, as a share of a label's height
_PADDING = 0.3  # on each side of the text, likewise
_OVERSAMPLING = 4  # Pillow does not smooth a shape's edges.


def draw_ring(plane: Plane, x: float, y: float, radius: float, line: float, inks: Image) -> None:
    """A ring around a dot. `line` is the white ring's width."""
    _ring(*plane, x, y, radius, line, inks)


def draw_label(plane: Plane, label: Image, left: int, top: int, inks: Image) -> None:
    """Whatever overhangs the plane is left out."""
    _stamp(*plane, label, left, top, inks)


@lru_cache(maxsize=512)
def label_of(text: str, height: int, reduction: int = 1) -> Image:
    """Text on a rounded ground: rows x columns x how much black and white cover each pixel.

    A plane of chroma has it smaller by a `reduction` of 2.
    """
    from PIL import Image, ImageDraw, ImageFont  # Most pictures have no label.

    scale = _OVERSAMPLING * height
    font = ImageFont.load_default(_TEXT * scale)
    width = max(round((font.getlength(text) + 2 * _PADDING * scale) / _OVERSAMPLING), height)
    black, white = (Image.new("L", (_OVERSAMPLING * width, scale)) for _ in range(2))
    ImageDraw.Draw(black).rounded_rectangle((0, 0, black.width - 1, scale - 1), scale // 3, 255)
    centre, bold = (black.width / 2, scale / 2), round(scale / 60)
    ImageDraw.Draw(white).text(centre, text, 255, font, "mm", stroke_width=bold)
    covers = (each.reduce(_OVERSAMPLING * reduction) for each in (black, white))
    return np.dstack([np.asarray(each) for each in covers])


@helper
def _ink(
    data: Image, at: int, channels: int, black: np.float32, white: np.float32, inks: Image
) -> None:
    for channel in range(channels):
        value = f32(data[unsigned(at + channel)])
        value += black * (f32(inks[0, channel]) - value)
        value += white * (f32(inks[1, channel]) - value)
        data[unsigned(at + channel)] = np.int32(value + f32(0.5))


@kernel
def _ring(
    data: Image,
    stride: int,
    width: int,
    height: int,
    channels: int,
    x: float,
    y: float,
    radius: float,
    line: float,
    inks: Image,
) -> None:
    reach = radius + line + 1
    hole, dot = max(radius - line - 0.5, 0) ** 2, (1.25 * line + 0.5) ** 2
    for row in range(max(int(y - reach), 0), min(int(y + reach) + 1, height)):
        dy = row + 0.5 - y
        half = math.sqrt(max(reach * reach - dy * dy, 0))
        for column in range(max(int(x - half), 0), min(int(x + half) + 1, width)):
            squared = (column + 0.5 - x) ** 2 + dy * dy
            if dot < squared < hole:
                continue
            distance = math.sqrt(f32(squared))
            off_line = min(abs(distance - radius), max(distance - line / 4, 0.0))  # ring or dot
            black = f32(min(max(line + 0.5 - off_line, 0.0), 1.0))
            white = f32(min(max(line / 2 + 0.5 - off_line, 0.0), 1.0))
            _ink(data, row * stride + column * channels, channels, black, white, inks)


@kernel
def _stamp(
    data: Image,
    stride: int,
    width: int,
    height: int,
    channels: int,
    label: Image,
    left: int,
    top: int,
    inks: Image,
) -> None:
    for row in range(max(top, 0), min(top + label.shape[0], height)):
        for column in range(max(left, 0), min(left + label.shape[1], width)):
            black = f32(label[row - top, column - left, 0]) / f32(255)
            white = f32(label[row - top, column - left, 1]) / f32(255)
            _ink(data, row * stride + column * channels, channels, black, white, inks)
