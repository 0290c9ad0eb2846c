"""A very tall or wide picture is seen a screenful at a time, as someone scrolls along it."""

from collections.abc import Callable

import numpy as np

from ..core import Floats, Image, Size
from ..libraries.opencv import cv2
from .cues import CUE_STRIDE
from .view import View

_TALLEST, _WIDEST = 2.25, 3.0  # A phone's screen and a cinema's are each seen whole.
_SCREEN = (4, 3)
_MAX_SCREENS = 32  # Anything longer is squeezed into this many.
_FULL_CONTRAST = 2.0  # grey levels; a screen with less is scrolled past


def scroll_axis(size: tuple[float, float]) -> int | None:
    """0 for a picture that is scrolled down, 1 for across, and None if one screen holds it."""
    width, height = size
    return 0 if height > _TALLEST * width else 1 if width > _WIDEST * height else None


def size_in_screenfuls(size: Size, side: int) -> Size:
    """The size at which each screenful is `side` pixels wide, in whole cells of the map."""
    screen = np.array(_SCREEN) * side / _SCREEN[0]
    scaled = np.minimum(np.multiply(size, (screen / size).max()), _MAX_SCREENS * screen)
    width, height = (CUE_STRIDE * round(each / CUE_STRIDE) for each in scaled)
    return width, height


def stitched(view: View, size: Size, axis: int, logits: Callable[[View, Size], Floats]) -> Floats:
    """Cross-fade the logits of screenfuls that overlap by half, into a map of this size."""
    span = _span(size[::-1], axis)
    # The networks doubt whatever touches an edge, and the top of a page deserves no doubt.
    margin = span // 4
    borders = [margin * CUE_STRIDE * (axis == each) for each in (0, 0, 1, 1)]
    view = view.changed(lambda image: cv2.copyMakeBorder(image, *borders, cv2.BORDER_REPLICATE))
    length, breadth = size[1 - axis] + 2 * margin, size[axis]
    out, weights = np.zeros((2, length, breadth), np.float32)
    taper = np.hanning(span + 2)[1:-1, None]
    for start in np.linspace(0, length - span, round(2 * length / span) - 1).round().astype(int):
        along = slice(CUE_STRIDE * start, CUE_STRIDE * (start + span))
        if axis:
            tile = logits(view.within((slice(None), along)), (span, breadth)).T
        else:
            tile = logits(view.within((along, slice(None))), (breadth, span))
        out[start : start + span] += taper * tile
        weights[start : start + span] += taper
    return np.moveaxis((out / weights)[margin : length - margin], 0, axis)


def scrolled(values: Floats, image: Image, axis: int) -> Floats:
    """The map for a viewer who scrolls steadily, and looks at what is best on the screen.

    Each position of the screen holds the viewer for as long as it shows something. What stands out
    therefore competes only with its neighbours.
    """
    screen = np.ones(_span(values.shape, axis))
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    lines = cv2.resize(grey, values.shape[::-1], interpolation=cv2.INTER_AREA).std(axis=1 - axis)
    shows = np.clip(np.convolve(lines**2, screen / len(screen)) ** 0.5 / _FULL_CONTRAST, 0.01, 1)
    dwell = shows * np.convolve(np.ones_like(lines), screen)  # less where it overhangs an end
    on_screen = np.convolve(values.sum(axis=1 - axis, dtype=float), screen)
    weighted = values * np.expand_dims(np.convolve(dwell / on_screen, screen, "valid"), 1 - axis)
    return (weighted / weighted.sum()).astype(np.float32)


def _span(shape: tuple[int, ...], axis: int) -> int:
    return round(shape[1 - axis] * _SCREEN[1 - axis] / _SCREEN[axis])
