"""A very tall or wide picture is seen a screenful at a time, as someone scrolls along it."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core import Floats, Image, Size
from ..libraries.opencv import cv2
from ..pictures.shrink import halved
from .cues import CUE_STRIDE

_TALLEST, _WIDEST = 2.25, 3.0  # A phone's screen and a cinema's are each seen whole.
_SCREEN = (4, 3)
_MAX_SCREENS = 32  # Anything longer is squeezed into this many.
_FULL_CONTRAST = 4.0  # grey levels; a screen with less is scrolled past

Window = tuple[slice, slice]


def scroll_axis(size: Size) -> int | None:
    """0 for a picture that is scrolled down, 1 for across, and None if one screen holds it."""
    width, height = size
    return 0 if height > _TALLEST * width else 1 if width > _WIDEST * height else None


def size_in_screenfuls(size: Size, side: int) -> Size:
    """The size at which each screenful is `side` pixels wide, in whole cells of the map."""
    screen = np.array(_SCREEN) * side / _SCREEN[0]
    scaled = np.minimum(np.multiply(size, (screen / size).max()), _MAX_SCREENS * screen)
    width, height = (CUE_STRIDE * round(each / CUE_STRIDE) for each in scaled)
    return width, height


def stitched(shape: tuple[int, int], axis: int, logits: Callable[[Window], Floats]) -> Floats:
    """Cross-fade the logits of screenfuls that overlap by half, into a map of this shape."""
    out, weights = np.zeros((2, *shape), np.float32)
    length, breadth, span = shape[axis], shape[1 - axis], _span(shape, axis)
    taper = np.expand_dims(np.hanning(span + 2)[1:-1], 1 - axis).astype(np.float32)
    for start in np.linspace(0, length - span, round(2 * length / span) - 1).round().astype(int):
        cells, pixels = (_window(axis, k * start, k * span, k * breadth) for k in (1, CUE_STRIDE))
        out[cells] += taper * logits(pixels)
        weights[cells] += taper
    return out / weights


def scrolled(values: Floats, image: Image, axis: int) -> Floats:
    """The map for a viewer who scrolls steadily, and looks at what is best on the screen.

    Every position of the screen gets the same time, unless it shows nothing. What stands out
    therefore competes only with its neighbours.
    """
    screen = np.ones(_span(values.shape, axis))
    grey = cv2.cvtColor(halved(halved(image)), cv2.COLOR_BGR2GRAY)
    contrast = sliding_window_view(grey.std(axis=1 - axis), len(screen)).max(axis=1)
    dwell = np.clip(contrast / _FULL_CONTRAST, 0.01, 1)
    # People start at one end and stop at the other, which makes up for fewer screens showing them.
    dwell[[0, -1]] *= len(screen) / 2
    on_screen = np.convolve(values.sum(axis=1 - axis, dtype=float), screen, "valid")
    weighted = values * np.expand_dims(np.convolve(dwell / on_screen, screen), 1 - axis)
    return (weighted / weighted.sum()).astype(np.float32)


def _span(shape: tuple[int, ...], axis: int) -> int:
    return round(shape[1 - axis] * _SCREEN[1 - axis] / _SCREEN[axis])


def _window(axis: int, start: int, span: int, breadth: int) -> Window:
    along, whole = slice(start, start + span), slice(0, breadth)
    return (whole, along) if axis else (along, whole)
