"""Shrinking by area: each small pixel is the mean of the part of the picture that it covers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import Image, Size
from ..kernels.jit import helper, kernel
from ..libraries.opencv import cv2
from . import colour
from .planes import Picture, Plane, wrap

MIN_SIDE = 16
_MOST_ROWS = 256  # that 16 bits can sum

f32 = np.float32


def fit(size: Size, wanted: int | Size) -> Size:
    """The size with the long side wanted. The short one is at least a quarter of it, and 16."""
    if isinstance(wanted, tuple | list):
        return wanted[0], wanted[1]
    scale, floor = wanted / max(size), max(MIN_SIDE, wanted // 4)
    return max(floor, round(size[0] * scale)), max(floor, round(size[1] * scale))


def shrink(picture: Picture, size: Size) -> Image:
    """A new BGR array of `size`, whatever the picture's layout."""
    planes = [shrink_plane(plane, size) for plane in picture.planes]
    small = planes[0] if len(planes) == 1 else cv2.merge(planes)
    if picture.encoding is colour.BGR:
        return small
    # Screen grabbers leave the fourth channel at 0, which does not mean invisible.
    if small.shape[2:] == (4,) and small[..., 3].min() < 255 and small[..., 3].any():
        whole = picture.planes[0].pixels()
        return shrink(wrap(colour.flatten(whole), picture.encoding is colour.RGBA), size)
    return cv2.transform(small, picture.encoding.to_bgr)


def shrink_to_fit(picture: Picture, wanted: int | Size) -> Image:
    return shrink(picture, fit(picture.size, wanted))


def in_bgr(picture: Picture) -> Image:
    """The picture as three opaque channels, at its own size. This may be a view."""
    if len(picture.planes) > 1:
        return picture.image
    if picture.encoding is colour.BGR:
        return picture.planes[0].pixels()
    return shrink(picture, picture.size)


def halved(image: NDArray[Any]) -> NDArray[Any]:
    """Half the size, which OpenCV does far faster than any other ratio."""
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def shrink_plane(plane: Plane, size: Size) -> Image:
    """The plane's own channels at `size`."""
    # Averaging rows vectorises and averaging columns does not, so turn the bytes in between.
    width, height = size
    turned = cv2.transpose(_to_rows(plane, height))
    columns = _to_rows(_as_plane(turned.reshape(plane.width, -1)), width)
    small = cv2.transpose(columns.reshape(-1, height))
    return small if plane.channels == 1 else small.reshape(height, width, -1)


def _as_plane(rows: Image) -> Plane:
    height, length = rows.shape
    return Plane(rows.reshape(-1), length, length, height)


def _to_rows(plane: Plane, count: int) -> Image:
    if plane.height > _MOST_ROWS * count:  # It takes two steps, of which the second has even parts.
        plane = _as_plane(_to_rows(plane, 16 * count))
    data = plane.data.view()
    data.flags.writeable = False  # One compiled signature then serves read-only input too.
    out = np.empty((count, plane.width * plane.channels), np.uint8)
    _average_rows(data, plane.stride, plane.height, out)
    return out


@kernel
def _average_rows(data: Image, stride: int, height: int, out: Image) -> None:
    """Only the first and last rows under each result can be covered in part.

    Those between are summed in 16 bits, which is twice as fast as weighing them.
    """
    count, length = out.shape
    sums = np.empty(length, np.uint16)
    for index in range(count):
        top, bottom = index * height / count, (index + 1) * height / count
        first, last = index * height // count, ((index + 1) * height - 1) // count
        share = f32(1 / (bottom - top))
        upper = f32((min(first + 1.0, bottom) - top) / (bottom - top))
        lower = f32((bottom - last) / (bottom - top) if last > first else 0.0)
        above, below, row = data[first * stride :], data[last * stride :], out[index]
        if last - first < 2:
            for x in range(length):
                row[x] = np.int32(f32(0.5) + upper * f32(above[x]) + lower * f32(below[x]))
            continue
        _sum_rows(data, stride, first + 1, last, sums)
        for x in range(length):
            edges = f32(0.5) + upper * f32(above[x]) + lower * f32(below[x])
            row[x] = np.int32(edges + share * f32(sums[x]))


@helper
def _sum_rows(data: Image, stride: int, start: int, stop: int, sums: NDArray[np.uint16]) -> None:
    for x in range(len(sums)):
        sums[x] = 0
    for y in range(start, stop - 3, 4):
        a, b = data[y * stride :], data[(y + 1) * stride :]
        c, d = data[(y + 2) * stride :], data[(y + 3) * stride :]
        for x in range(len(sums)):
            sums[x] = sums[x] + a[x] + b[x] + c[x] + d[x]  # from the left, so never in 8 bits
    for y in range(stop - (stop - start) % 4, stop):
        a = data[y * stride :]
        for x in range(len(sums)):
            sums[x] += a[x]
