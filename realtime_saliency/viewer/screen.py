"""What the window shows: the picture at a handy size, above its status and keys."""

from functools import lru_cache

import numpy as np

from ..core import Image, Point, Saliency, Size
from ..libraries.opencv import cv2
from ..pictures.shrink import halved

KEYS = "m model   v view   f mirror   space pause   s snapshot   drag target   q quit"

_LARGEST, _SMALLEST_SIDE = (1280, 720), 640
_MIN_WIDTH = 640  # of the window, so that the keys fit
_LINE = 24  # pixels
_BACKGROUND = 28


def shown_size(size: Size, panels: int) -> Size:
    scale = min(_LARGEST[0] / (size[0] * panels), _LARGEST[1] / size[1])
    scale = min(scale, max(1, _SMALLEST_SIDE / max(size)))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def as_shown(image: Image, saliency: Saliency, size: Size, mirror: bool) -> tuple[Image, Saliency]:
    saliency = saliency.for_size(size)
    while min(image.shape[1] // size[0], image.shape[0] // size[1]) >= 2:
        image = halved(image)
    if image.shape[1::-1] != size:
        image = cv2.resize(image, size)
    if not mirror:
        return image, saliency
    mirrored = (Point(size[0] - p.x, p.y, p.strength) for p in saliency.points)
    return cv2.flip(image, 1), Saliency(saliency.map[:, ::-1], tuple(mirrored), size)


def margin(width: int) -> int:
    """The space to the left of a narrow picture."""
    return max(_MIN_WIDTH - width, 0) // 2


def compose(drawn: Image, status: str) -> Image:
    height, width = drawn.shape[:2]
    screen = np.empty((height + 2 * _LINE, max(width, _MIN_WIDTH), 3), np.uint8)
    if width < _MIN_WIDTH:
        screen.fill(0)
    screen[:height, margin(width) : margin(width) + width] = drawn[..., :3]
    screen[height : height + _LINE] = _text(status, screen.shape[1], 255)
    screen[height + _LINE :] = _text(KEYS, screen.shape[1], 170)
    return screen


@lru_cache(maxsize=4)
def _text(text: str, width: int, brightness: int) -> Image:
    line = np.full((_LINE, width, 3), _BACKGROUND, np.uint8)
    font, colour = cv2.FONT_HERSHEY_SIMPLEX, (brightness,) * 3
    return cv2.putText(line, text, (8, _LINE - 8), font, 0.45, colour, 1, cv2.LINE_AA)
