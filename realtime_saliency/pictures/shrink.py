"""Shrinking by area: each small pixel is the mean of the part of the picture that it covers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, Image, Size
from ..kernels.jit import kernel
from ..kernels.pixels import TILE, load_tile, store_tile
from ..kernels.simd import LANES, broadcast, fill, load, multiply_add, store
from ..libraries.opencv import cv2
from . import colour
from .planes import Picture, Plane, wrap

MIN_SIDE = 16
_GROUP = 8  # rows read side by side; the memory cannot prefetch many more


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
    # Averaging rows vectorises and averaging columns does not, so turn the bytes in between.
    width, height = size
    turned = cv2.transpose(_to_rows(plane, height))
    column = height * plane.channels
    columns = _to_rows(Plane(turned.reshape(-1), column, column, plane.width), width)
    small = cv2.transpose(columns.reshape(-1, height))
    return small if plane.channels == 1 else small.reshape(height, width, -1)


def _to_rows(plane: Plane, count: int) -> Image:
    length = plane.width * plane.channels
    if length < TILE:
        padded = np.zeros((plane.height, TILE), np.uint8)
        padded[:, :length] = plane.rows()
        return _to_rows(Plane(padded.reshape(-1), TILE, TILE, plane.height), count)[:, :length]
    out = np.empty((count, length), np.uint8)
    data = plane.data.view()
    data.flags.writeable = False  # One compiled signature then serves read-only input too.
    shares = np.empty(plane.height // count + 2, np.float32)
    _average_rows(
        data, plane.stride, plane.height, shares, np.empty(length + TILE, np.float32), out
    )
    return out


@kernel
def _average_rows(
    data: Image, stride: int, height: int, shares: Floats, sums: Floats, out: Image
) -> None:
    """A tile of sums stays in registers while it goes down a group of the rows that it covers."""
    count, length = out.shape
    for index in range(count):
        top, bottom = index * height / count, (index + 1) * height / count
        first = index * height // count
        rows = ((index + 1) * height - 1) // count - first + 1
        for row in range(rows):
            covered = min(first + row + 1.0, bottom) - max(first + row + 0.0, top)
            shares[row] = max(covered, 0.0) / (bottom - top)
        for begin in range(0, rows, _GROUP):
            end = min(begin + _GROUP, rows)
            for tile in range(0, length, TILE):
                x = min(tile, length - TILE)  # The last tile overlaps the one before.
                a = b = c = d = fill(0.5)
                if begin:
                    a, b = load(sums, tile), load(sums, tile + LANES)
                    c, d = load(sums, tile + 2 * LANES), load(sums, tile + 3 * LANES)
                for row in range(begin, end):
                    share = broadcast(shares, row)
                    p, q, r, s = load_tile(data, (first + row) * stride + x)
                    a, b = multiply_add(share, p, a), multiply_add(share, q, b)
                    c, d = multiply_add(share, r, c), multiply_add(share, s, d)
                if end == rows:
                    store_tile(out, index * length + x, (a, b, c, d))
                else:
                    store(sums, tile, a)
                    store(sums, tile + LANES, b)
                    store(sums, tile + 2 * LANES, c)
                    store(sums, tile + 3 * LANES, d)
