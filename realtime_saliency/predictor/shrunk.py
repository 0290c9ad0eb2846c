"""The small copies of a picture, which are all that a predictor reads of it."""

from ..core import Image, Size
from ..pictures.planes import Picture
from ..pictures.shrink import MIN_SIDE, halved, shrink

_THUMBNAIL_SIDE = 64


class Shrunk:
    """A thumbnail, and the larger copy of `size` that a model takes.

    The picture must last until that is asked for. `is_lazy` says that it seldom will be.
    """

    def __init__(self, picture: Picture, size: Size, is_lazy: bool = False) -> None:
        self.size, self._picture, self._wanted = picture.size, picture, size
        self._small: Image | None = None
        usual = _by_halving(size)
        if (own := _for_noise(usual, picture.size)) != usual or is_lazy:
            self.thumbnail = shrink(picture, own)
        else:
            self.thumbnail = self.small()
            while len(self.thumbnail) > own[1]:
                self.thumbnail = halved(self.thumbnail)

    def small(self) -> Image:
        if self._small is None:
            self._small = shrink(self._picture, self._wanted)
        return self._small


def _by_halving(size: Size) -> Size:
    """A thumbnail's size: about 64 px, or more of a long page."""
    width, height = size
    while max(width, height) >= 2 * _THUMBNAIL_SIDE and min(width, height) >= 2 * MIN_SIDE:
        width, height = round(width / 2), round(height / 2)
    return width, height


def _for_noise(wanted: Size, picture: Size) -> Size:
    """Enlarging a picture, or shrinking it only slightly, would make its noise look like detail."""
    width, height = picture if max(picture) < 2 * _THUMBNAIL_SIDE else map(min, wanted, picture)
    return max(width, MIN_SIDE), max(height, MIN_SIDE)
