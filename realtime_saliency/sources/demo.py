"""A drawn scene that needs no camera and no file: a kite, then a boat, in a quiet landscape."""

import itertools
import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..core import ASSUMED_FPS, Image, Size
from ..errors import check_size
from ..libraries.opencv import cv2
from ..pictures.frame import Frame
from .base import Frames, Source, SourceInfo, frame_rate
from .names import DEMO
from .prefetch import prefetch

PERIOD = 6.0  # seconds
_FRACTION_BITS = 4  # Shapes are placed to a sixteenth of a pixel, so that they move smoothly.
_SHORE = 0.66

Colour = tuple[int, int, int]


class Demo(Source):
    """Repeats until `seconds` have passed, or with None for ever."""

    def __init__(
        self, size: Size | None = None, fps: float | None = None, seconds: float | None = PERIOD
    ) -> None:
        self._size = size or (1280, 720)
        check_size("the demo", *self._size)
        self.info = SourceInfo(DEMO, frame_rate(ASSUMED_FPS if fps is None else fps), seconds)

    def endless(self) -> "Demo":
        return Demo(self._size, float(self.info.rate), None)

    def read(self, start: float, end: float) -> Frames:
        return prefetch(self._draw())

    def _draw(self) -> Frames:
        for index in itertools.count():
            if (time := float(index / self.info.rate)) >= (self.info.duration or math.inf):
                return
            image, phase = self._landscape.copy(), time % PERIOD / PERIOD
            _kite(image, phase / 0.56)
            _boat(image, (phase - 0.46) / 0.54)
            yield Frame(image, time, index)

    @cached_property
    def _landscape(self) -> Image:
        width, height = self._size
        heights, stops = np.linspace(0, 1, height), (0, _SHORE - 0.001, _SHORE, 1)
        colours = np.array([(214, 170, 122), (232, 222, 208), (186, 158, 116), (138, 106, 66)])
        column = np.stack([np.interp(heights, stops, channel) for channel in colours.T], axis=-1)
        image = column.astype(np.uint8)[:, None].repeat(width, axis=1)
        x = np.linspace(0, 1, 80)
        for top, waves, colour in ((0.47, 7, (190, 180, 156)), (0.56, 11, (132, 160, 126))):
            ridge = top + 0.035 * np.sin(waves * x + 9 * top) + 0.012 * np.sin(2.7 * waves * x)
            _fill(image, [(1, _SHORE), (0, _SHORE), *zip(x, ridge, strict=True)], colour)
        for index, at in enumerate(np.linspace(0.01, 0.99, 37)):
            tip = _SHORE - 0.075 - 0.012 * math.sin(2.4 * index)
            _fill(image, [(at - 0.013, _SHORE), (at + 0.013, _SHORE), (at, tip)], (104, 136, 96))
        return image


def _kite(image: Image, progress: float) -> None:
    x, y = -0.04 + 1.2 * progress, 0.27 + 0.08 * math.sin(7 * progress)
    for step in range(1, 5):
        at = (
            x - 0.012 - 0.016 * step,
            y + 0.07 + 0.012 * step + 0.008 * math.sin(40 * progress - step),
        )
        _fill(image, [(-0.005, -0.007), (0.005, 0), (-0.005, 0.007)], (70, 70, 190), at)
    _fill(
        image,
        [(0.012, -0.065), (0.034, 0), (-0.014, 0.075), (-0.028, -0.025)],
        (44, 40, 218),
        (x, y),
    )
    _fill(image, [(0.012, -0.065), (0.003, -0.012), (-0.028, -0.025)], (60, 200, 250), (x, y))


def _boat(image: Image, progress: float) -> None:
    at = 1.06 - 1.12 * progress, 0.82 + 0.006 * math.sin(24 * progress)
    _fill(image, [(-0.058, 0), (0.05, 0), (0.04, 0.04), (-0.036, 0.04)], (36, 44, 96), at)
    _fill(image, [(0, -0.17), (0.048, -0.012), (0, -0.012)], (250, 250, 250), at)
    _fill(image, [(-0.005, -0.14), (-0.005, -0.012), (-0.052, -0.012)], (30, 150, 252), at)


def _fill(
    image: Image,
    corners: Sequence[tuple[float, float]],
    colour: Colour,
    at: tuple[float, float] = (0, 0),
) -> None:
    pixels = np.add(corners, at) * image.shape[1::-1] * (1 << _FRACTION_BITS)
    cv2.fillPoly(image, [pixels.astype(np.int32)], colour, cv2.LINE_AA, _FRACTION_BITS)
