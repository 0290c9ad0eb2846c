"""The picture inside black bars, to the pixel."""

from typing import NamedTuple

import numpy as np

from ..core import Floats, Size
from ..libraries.opencv import cv2
from ..pictures.letterbox import Letterbox
from ..pictures.planes import Picture
from ..pictures.shrink import shrink_to_fit
from .shapes import Box

_SIDE = 256  # of the copy in which bars are looked for
_LIT = 5.0  # levels by which the mean of a line of picture exceeds that of a line of bar


class Margins(NamedTuple):
    """Pixels at each end that hold the bars, and a little of the picture."""

    rows: int = 0
    columns: int = 0


class Bars:
    """`Letterbox` says roughly where the bars end. Each line's brightest moment says exactly."""

    def __init__(self) -> None:
        self._letterbox = Letterbox()
        self._brightest: dict[Margins, tuple[Floats, Floats]] = {}

    def look(self, picture: Picture) -> Margins:
        (width, height), small = picture.size, shrink_to_fit(picture, _SIDE)
        rows, columns = self._letterbox.content(small)
        margins = Margins(
            -(-rows.start * height // small.shape[0]), -(-columns.start * width // small.shape[1])
        )
        if any(margins):
            luma = picture.planes[0].pixels()[..., :3]
            down = _means(luma[:, margins.columns : width - margins.columns], axis=1)
            across = _means(luma[margins.rows : height - margins.rows], axis=0)
            before = self._brightest.get(margins, (down, across))
            self._brightest[margins] = np.maximum(before[0], down), np.maximum(before[1], across)
        return margins

    def inside(self, margins: Margins, size: Size) -> Box:
        """Where the picture is, in the frames for which `look` gave these margins."""
        if not any(margins):
            return Box(0, 0, *size)
        down, across = self._brightest[margins]
        top, bottom = _bar(down, margins.rows), _bar(down[::-1], margins.rows)
        left, right = _bar(across, margins.columns), _bar(across[::-1], margins.columns)
        return Box(left, top, size[0] - left - right, size[1] - top - bottom)


def _means(pixels: np.ndarray, axis: int) -> Floats:
    lines = cv2.reduce(pixels, axis, cv2.REDUCE_AVG, dtype=cv2.CV_32F)
    return lines.reshape(pixels.shape[1 - axis], -1).mean(axis=1)


def _bar(levels: Floats, margin: int) -> int:
    """Counted from the inside, so that a caption in the bar is not taken for picture."""
    dark = np.flatnonzero(levels[:margin] <= levels[0] + _LIT)
    return int(dark[-1]) + 1 if len(dark) else 0
