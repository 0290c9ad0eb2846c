"""The small copies of a picture, which are all that a predictor reads of it."""

from ..core import Image, Size
from ..libraries.opencv import cv2
from ..pictures.planes import Picture
from ..pictures.shrink import MIN_SIDE, halved, shrink

_THUMBNAIL_SIDE = 64


class Shrunk:
    """A thumbnail, and the larger copy of `size` that a model takes.

    If `is_lazy`, that is made only when it is asked for, so the picture must last until then.
    """

    def __init__(self, picture: Picture, size: Size, is_lazy: bool = False) -> None:
        self.size, self._picture, self._wanted = picture.size, picture, size
        self._small: Image | None = None
        if is_lazy:
            self.thumbnail = shrink(picture, _thumbnail_size(size))
        else:
            self.thumbnail = _thumbnail_of(self.small())

    def small(self) -> Image:
        if self._small is None:
            self._small = shrink(self._picture, self._wanted)
        return self._small


def _thumbnail_size(size: Size) -> Size:
    width, height = size
    while _can_be_halved(width, height):
        width, height = round(width / 2), round(height / 2)
    return max(width, MIN_SIDE), max(height, MIN_SIDE)


def _thumbnail_of(small: Image) -> Image:
    """Only halving keeps noise from looking like detail."""
    while _can_be_halved(*small.shape[:2]):
        small = halved(small)
    if min(small.shape[:2]) < MIN_SIDE:
        return cv2.resize(small, _thumbnail_size((small.shape[1], small.shape[0])))
    return small


def _can_be_halved(*sides: int) -> bool:
    """A thumbnail has about 64 px, or more of a long page."""
    return max(sides) >= 2 * _THUMBNAIL_SIDE and min(sides) >= 2 * MIN_SIDE
