"""The markers: a white ring edged in black, which shows on any background."""

import math

import numpy as np

from ..core import Image
from ..kernels.jit import kernel
from ..pictures.planes import Plane

f32 = np.float32


def draw_ring(plane: Plane, x: float, y: float, radius: float, line: float, inks: Image) -> None:
    """`line` is the white ring's width, and `inks` the plane's values for black and white."""
    _ring(*plane, x, y, radius, line, inks)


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
    for row in range(max(int(y - reach), 0), min(int(y + reach) + 1, height)):
        for column in range(max(int(x - reach), 0), min(int(x + reach) + 1, width)):
            dx, dy = f32(column + 0.5 - x), f32(row + 0.5 - y)
            distance = math.sqrt(dx * dx + dy * dy)
            off_line = min(abs(distance - radius), max(distance - line / 4, 0.0))  # ring or dot
            black = min(line + 0.5 - off_line, 1.0)
            if black > 0:
                white = min(max(line / 2 + 0.5 - off_line, 0.0), 1.0)
                for channel in range(channels):
                    at = row * stride + column * channels + channel
                    edged = data[at] * (1 - black) + inks[0, channel] * black
                    data[at] = int(edged * (1 - white) + inks[1, channel] * white + 0.5)
