"""One view of pixels for the two steps that touch them all: the shrink and the overlay.

An array is one plane of interleaved channels, and decoded video is three planes of YUV.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ..core import Image, Size
from ..errors import InputError, check_size
from ..kernels.jit import kernel
from ..libraries.opencv import cv2
from . import colour


class Plane(NamedTuple):
    """Rows of `width * channels` bytes, which start `stride` bytes apart in the flat `data`."""

    data: Image
    stride: int
    width: int
    height: int
    channels: int = 1

    def rows(self) -> Image:
        return as_strided(self.data, (self.height, self.width * self.channels), (self.stride, 1))

    def pixels(self) -> Image:
        """A view as height x width x channels."""
        return self.rows().reshape(self.height, self.width, self.channels)

    def part(self, left: int, top: int, width: int, height: int) -> "Plane":
        """A view of a rectangle."""
        start = top * self.stride + left * self.channels
        return Plane(self.data[start:], self.stride, width, height, self.channels)


@dataclass(frozen=True, eq=False)
class Picture:
    """Planes, and how they encode colour. `to_array` gives the same pixels as a user sees them."""

    planes: tuple[Plane, ...]
    encoding: colour.Encoding
    to_array: Callable[[], Image]

    @property
    def size(self) -> Size:
        return self.planes[0].width, self.planes[0].height

    @cached_property
    def image(self) -> Image:
        return self.to_array()

    def part(self, left: int, top: int, width: int, height: int) -> "Picture":
        """A view of a rectangle inside the picture. In 4:2:0, its corner must be at even pixels."""
        first, *chroma = self.planes
        halved = left // 2, top // 2, (width + 1) // 2, (height + 1) // 2
        planes = first.part(left, top, width, height), *(plane.part(*halved) for plane in chroma)
        return Picture(
            planes, self.encoding, lambda: self.image[top : top + height, left : left + width]
        )


def wrap(image: Image, rgb: bool = False) -> Picture:
    """Check an array and view it as a picture. Only scattered pixels are copied."""
    given, image = image, checked(image)
    height, width, channels = image.shape
    has_reversed_channels = channels == 3 and image.strides[1:] == (3, -1)
    if has_reversed_channels and image.strides[0] >= 3 * width:
        image, rgb = image[..., ::-1], not rgb
    row = width * channels
    if not image.flags.c_contiguous and image[0].flags.c_contiguous and image.strides[0] > row:
        stride = image.strides[0]
        data = as_strided(image, ((height - 1) * stride + row,), (1,))
    else:
        stride, data = row, (image if image.flags.c_contiguous else packed(image)).reshape(-1)
    encoding = _ENCODINGS[channels][bool(rgb)]
    return Picture((Plane(data, stride, width, height, channels),), encoding, lambda: given)


_ENCODINGS = {1: (colour.GREY,) * 2, 3: (colour.BGR, colour.RGB), 4: (colour.BGRA, colour.RGBA)}


def checked(image: Image) -> Image:
    """The array as height x width x channels, or an error that says what was expected."""
    is_array = isinstance(image, np.ndarray)
    if not (is_array and image.dtype == np.uint8 and image.ndim > 1 and image.shape[2:] in _DEPTHS):
        got = f"{image.dtype} {image.shape}" if is_array else type(image).__name__
        raise InputError(
            f"expected a uint8 array of height x width (grey), x 3 (BGR) or x 4 (BGRA); got {got}"
        )
    check_size("the picture", image.shape[1], image.shape[0])
    return image if image.ndim == 3 else image[..., None]


_DEPTHS = {(), (1,), (3,), (4,)}


def packed(image: Image) -> Image:
    """A C-contiguous copy."""
    out = np.empty(image.shape, np.uint8)
    assign(out, image)
    return out


def assign(destination: Image, source: Image) -> None:
    """`destination[:] = source`. NumPy is several times slower on mirrored or turned views."""
    if destination.strides[1] < 0:
        destination, source = destination[:, ::-1], source[:, ::-1]
    if destination[0].flags.c_contiguous and source[0].flags.c_contiguous:
        destination[:] = source
    elif destination.flags.c_contiguous and source[:, ::-1].flags.c_contiguous:
        cv2.flip(source[:, ::-1], 1, destination)
    else:
        _copy_pixels(destination, source)


@kernel
def _copy_pixels(destination: Image, source: Image) -> None:
    height, width, channels = source.shape
    for y in range(height):
        for channel in range(channels):
            for x in range(width):
                destination[y, x, channel] = source[y, x, channel]
