"""A picture to predict on, together with the frame that came just before it."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from ..core import Image, Size
from ..libraries.opencv import cv2

Window: TypeAlias = tuple[slice, slice]  # rows and columns


class View(NamedTuple):
    """`earlier` and `gain` come from `History`. A photograph has neither."""

    image: Image
    earlier: Image | None = None
    gain: float = 1.0

    def changed(self, change: Callable[[Image], Image]) -> "View":
        earlier = None if self.earlier is None else change(self.earlier)
        return View(change(self.image), earlier, self.gain)

    def mirrored(self) -> "View":
        return self.changed(lambda image: cv2.flip(image, 1))

    def within(self, window: Window) -> "View":
        return self.changed(lambda image: image[window])

    def resized(self, size: Size) -> "View":
        return self.changed(lambda image: _resampled(image, size))


def _resampled(image: Image, size: Size) -> Image:
    if image.shape[1::-1] == size:
        return image
    ratio = max(image.shape[:2]) / max(size)
    # Down to half the size, linear interpolation skips no pixel, and is far faster than area.
    method = cv2.INTER_CUBIC if ratio <= 1 else cv2.INTER_LINEAR if ratio <= 2 else cv2.INTER_AREA
    return cv2.resize(image, size, interpolation=method)
