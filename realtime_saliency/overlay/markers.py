"""The marks on a picture: a ring on each point, with its rank, and a caption."""

from collections.abc import Sequence

import numpy as np

from ..core import Point, Size
from ..pictures.planes import Picture
from .ink import draw_label, draw_ring, label_of
from .palette import Paints, paints_for

_RING = 0.022  # the top marker's radius, as a share of a screenful's mean side
_MIN_RING = 4.0  # pixels
_LESSER_RING = 0.6
_NUMBER, _CAPTION = 1.1, 2.0  # heights, in radii of the top marker
_MIN_LABEL = 14  # pixels, below which text cannot be read
_SCROLLED = 2.25  # A picture this many times taller than wide is read a screenful at a time.
_FAINT, _FAINT_BESIDE_STRONGEST = 0.05, 0.25  # strengths that mark nothing but a ripple


def draw_markers(picture: Picture, points: Sequence[Point]) -> None:
    """A lone point needs no number."""
    least = max(_FAINT, _FAINT_BESIDE_STRONGEST * max(point.strength for point in points))
    ranked = [(rank, p) for rank, p in enumerate(points, 1) if p.strength >= least][::-1]
    size, largest = picture.size, _radius(picture.size)
    line = max(largest / 7, 1.2)
    radii = [largest if rank == 1 else largest * _LESSER_RING for rank, _ in ranked]
    for plane, paints in zip(picture.planes, _paints(picture), strict=True):
        k = plane.width / size[0]
        for (_, point), radius in zip(ranked, radii, strict=True):
            draw_ring(plane, k * point.x, k * point.y, k * radius, k * line, paints.inks)
    if len(points) > 1:
        height = max(round(_NUMBER * largest), _MIN_LABEL)
        for (rank, point), radius in zip(ranked, radii, strict=True):
            _number(picture, str(rank), height, point, 0.7 * radius)


def draw_caption(picture: Picture, text: str) -> None:
    """In the top left corner."""
    height = max(round(_CAPTION * _radius(picture.size)), _MIN_LABEL)
    _label(picture, text, height, height / 3, height / 3)


def blacken(picture: Picture) -> None:
    for plane, paints in zip(picture.planes, _paints(picture), strict=True):
        plane.rows()[:] = np.tile(paints.inks[0], plane.width)


def _radius(size: Size) -> float:
    width, height = size
    screenful = 0.75 * width if height > _SCROLLED * width else height
    return max(_RING * (width * screenful) ** 0.5, _MIN_RING)


def _number(picture: Picture, text: str, height: int, point: Point, gap: float) -> None:
    """On the ring's upper right, or on whichever side has room."""
    width = label_of(text, height).shape[1]
    left, top = point.x + gap, point.y - gap - height
    left = left if left + width <= picture.size[0] else point.x - gap - width
    _label(picture, text, height, left, top if top >= 0 else point.y + gap)


def _label(picture: Picture, text: str, height: int, left: float, top: float) -> None:
    for index, (plane, paints) in enumerate(zip(picture.planes, _paints(picture), strict=True)):
        k = 2 if index else 1
        draw_label(plane, label_of(text, height, k), round(left / k), round(top / k), paints.inks)


def _paints(picture: Picture) -> list[Paints]:
    return paints_for(picture.encoding, len(picture.planes), 1.0)
