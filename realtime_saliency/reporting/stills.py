"""The page's pictures: a small copy, its heat as a layer to lay over it, and its points."""

import io
from dataclasses import dataclass

import numpy as np
import PIL.Image

from ..core import Image, Point, Saliency, Size
from ..libraries.opencv import cv2
from ..options import DEFAULT_OPACITY
from ..overlay.overlay import heat_of
from ..overlay.palette import heat_colours
from ..pictures.planes import Picture
from ..pictures.shrink import shrink
from ..pictures.stills import encode_still

_MAX_WIDTH = 1440  # Height is not limited, since a full-page screenshot must stay legible.
_QUALITY = 80
_CLOSE_UP, _CLOSE_UP_SIDE = 0.24, 112  # a share of the short side, and pixels
_COLOURS = heat_colours(DEFAULT_OPACITY)[:, [2, 1, 0, 3]]


@dataclass(frozen=True)
class Figure:
    """JPEGs, but for the heat, which is a PNG, and None for a blank picture."""

    picture: bytes
    heat: bytes | None
    points: tuple[Point, ...]
    close_ups: tuple[bytes, ...] = ()

    @classmethod
    def of(cls, small: Image, saliency: Saliency, close_ups: bool = False) -> "Figure":
        points = saliency.for_size((small.shape[1], small.shape[0])).points if close_ups else ()
        return cls(
            encode_still(small, ".jpg", _QUALITY),
            _heat_layer(saliency),
            saliency.points,
            tuple(_close_up(small, point) for point in points),
        )


def small_copy(picture: Picture, pixels: float) -> Image:
    """A new array of at most this many pixels."""
    width, height = picture.size
    return shrink(
        picture, scaled(picture.size, min(_MAX_WIDTH / width, (pixels / width / height) ** 0.5))
    )


def scaled(size: Size, scale: float) -> Size:
    """Never larger."""
    return max(round(size[0] * min(scale, 1)), 1), max(round(size[1] * min(scale, 1)), 1)


def legend() -> bytes:
    return _png(np.arange(256, dtype=np.uint8)[None])


def _heat_layer(saliency: Saliency) -> bytes | None:
    if (heat := heat_of(saliency)) is None:
        return None
    # Browsers stretch colours, not levels, which on a coarse map would show its grid.
    heat = cv2.resize(heat, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    return _png(heat.clip(0, 255).round().astype(np.uint8))


def _png(levels: Image) -> bytes:
    layer = PIL.Image.fromarray(levels)
    layer.putpalette(_COLOURS.tobytes(), "RGBA")
    layer.save(file := io.BytesIO(), "PNG", compress_level=3)
    return file.getvalue()


def _close_up(image: Image, point: Point) -> bytes:
    height, width = image.shape[:2]
    side = max(round(_CLOSE_UP * min(width, height)), 1)
    left = min(max(round(point.x - side / 2), 0), width - side)
    top = min(max(round(point.y - side / 2), 0), height - side)
    part = image[top : top + side, left : left + side]
    size = (min(side, _CLOSE_UP_SIDE),) * 2
    return encode_still(cv2.resize(part, size, interpolation=cv2.INTER_AREA), ".jpg", _QUALITY)
