"""Shrinking by area: each small pixel is the mean of the part of the picture that it covers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, Image, Size
from ..kernels.jit import helper, kernel
from ..libraries.opencv import cv2
from . import colour
from .planes import Picture, Plane, wrap

MIN_SIDE = 16


def fit(size: Size, wanted: int | Size) -> Size:
    """The size with the long side wanted. The short one is at least a quarter of it, and 16."""
    if isinstance(wanted, tuple | list):
        return wanted[0], wanted[1]
    scale, floor = wanted / max(size), max(MIN_SIDE, wanted // 4)
    return max(floor, round(size[0] * scale)), max(floor, round(size[1] * scale))


def shrink(picture: Picture, size: Size) -> Image:
    """A new BGR array of `size`, whatever the picture's layout."""
    planes = [_shrink_plane(plane, size) for plane in picture.planes]
    small = planes[0] if len(planes) == 1 else cv2.merge(planes)
    if picture.encoding is colour.BGR:
        return small
    # Screen grabbers leave the fourth channel at 0, which does not mean invisible.
    if small.shape[2:] == (4,) and small[..., 3].min() < 255 and small[..., 3].any():
        whole = picture.planes[0].rows().reshape(picture.size[1], -1, 4)
        return shrink(wrap(colour.flatten(whole), picture.encoding is colour.RGBA), size)
    return cv2.transform(small, picture.encoding.to_bgr)


def shrink_to_fit(picture: Picture, wanted: int | Size) -> Image:
    return shrink(picture, fit(picture.size, wanted))


def in_bgr(picture: Picture) -> Image:
    """The picture as three opaque channels, at its own size. This may be a view."""
    if len(picture.planes) > 1:
        return picture.image
    if picture.encoding is colour.BGR:
        return picture.planes[0].rows().reshape(picture.size[1], -1, 3)
    return shrink(picture, picture.size)


def halved(image: NDArray[Any]) -> NDArray[Any]:
    """Half the size, which OpenCV does far faster than any other ratio."""
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _shrink_plane(plane: Plane, size: Size) -> Image:
    # Averaging rows vectorises and averaging columns does not, so turn the picture in between.
    width, height = size
    turned = cv2.transpose(_to_rows(plane, height))
    stride = height * plane.channels
    as_plane = Plane(turned.reshape(-1), stride, height, plane.width, plane.channels)
    return cv2.transpose(_to_rows(as_plane, width))


def _to_rows(plane: Plane, count: int) -> Image:
    length = plane.width * plane.channels
    out = np.empty((count, length), np.uint8)
    data = plane.data.view()
    data.flags.writeable = False  # One compiled signature then serves read-only input too.
    _average_rows(data, plane.stride, plane.height, np.empty(length, np.float32), out)
    return out.reshape(count, plane.width, plane.channels)


@helper
def _share(row: int, top: float, bottom: float) -> np.float32:
    return np.float32(max(0.0, min(row + 1.0, bottom) - max(row + 0.0, top)) / (bottom - top))


@kernel
def _average_rows(data: Image, stride: int, height: int, sums: Floats, out: Image) -> None:
    count, length = out.shape
    for index in range(count):
        top, bottom = index * height / count, (index + 1) * height / count
        last = ((index + 1) * height - 1) // count
        for x in range(length):
            sums[x] = 0.5
        for y in range(index * height // count, last + 1, 4):
            a, b = data[y * stride :], data[min(y + 1, last) * stride :]
            c, d = data[min(y + 2, last) * stride :], data[min(y + 3, last) * stride :]
            share_a, share_b = _share(y, top, bottom), _share(y + 1, top, bottom)
            share_c, share_d = _share(y + 2, top, bottom), _share(y + 3, top, bottom)
            for x in range(length):
                sums[x] += share_a * a[x] + share_b * b[x] + share_c * c[x] + share_d * d[x]
        row = out[index]
        for x in range(length):
            row[x] = np.int32(sums[x])
