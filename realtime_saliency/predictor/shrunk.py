"""The small copies of a picture, which are all that a predictor reads of it."""

from functools import lru_cache

from ..core import Image, Size
from ..pictures.planes import Picture
from ..pictures.shrink import MIN_SIDE, halved, shrink

_THUMBNAIL_SIDE = 64


class Shrunk:
    """A thumbnail, and the larger copy of `size` that a model takes.

    The picture must last until that is asked for. `is_lazy` says that it probably will not be.
    """

    def __init__(self, picture: Picture, size: Size, is_lazy: bool = False) -> None:
        self.size, self._picture, self._wanted = picture.size, picture, size
        self._small: Image | None = None
        thumbnail_size, halvings = _plan(picture.size, size)
        # Both ways must agree, or a still picture would seem to move. YUV clips as it becomes BGR.
        if is_lazy or halvings is None or (halvings and len(picture.planes) > 1):
            self.thumbnail = shrink(picture, thumbnail_size)
        else:
            self.thumbnail = self.small()
            for _ in range(halvings):
                self.thumbnail = halved(self.thumbnail)

    def small(self) -> Image:
        if self._small is None:
            self._small = shrink(self._picture, self._wanted)
        return self._small


@lru_cache(maxsize=16)
def _plan(picture: Size, small: Size) -> tuple[Size, int | None]:
    """The thumbnail's size, and how many halvings of the small copy give the same, if any do.

    It has about 64 px, or more of a long page.
    """
    (width, height), halvings = small, 0
    while max(width, height) >= 2 * _THUMBNAIL_SIDE and min(width, height) >= 2 * MIN_SIDE:
        width, height, halvings = round(width / 2), round(height / 2), halvings + 1
    # Enlarging a picture, or shrinking it only slightly, would make its noise look like detail.
    is_tiny = max(picture) < 2 * _THUMBNAIL_SIDE
    width, height = picture if is_tiny else (min(width, picture[0]), min(height, picture[1]))
    width, height = max(width, MIN_SIDE), max(height, MIN_SIDE)
    return (width, height), halvings if (width << halvings, height << halvings) == small else None
