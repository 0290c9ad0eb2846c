"""Aspect ratios, and the boxes that have them."""

import math
import re
from typing import NamedTuple, Self, TypeAlias

from ..core import Size
from ..errors import MAX_SIDE, OptionError

AspectLike: TypeAlias = str | float | tuple[float, float]

_NUMBER = r"\s*(\d+(?:\.\d*)?|\.\d+)\s*"
_RATIO = re.compile(rf"{_NUMBER}(?:[:x\u00d7/]{_NUMBER})?", re.IGNORECASE)
_USUAL = ((1, 1), (16, 9), (5, 4), (4, 3), (3, 2), (2, 1), (21, 9), (1.85, 1), (2.39, 1))
_LARGEST_TERM = 32
_ROUNDING = 2  # pixels by which a side may miss its exact length, since video's sides are even


class Box(NamedTuple):
    """In pixels of the input as displayed."""

    x: float
    y: float
    width: float
    height: float

    def carried(self, old: Size, new: Size) -> "Box":
        """The same shape, at the same place in a picture of another size."""
        scale = min(new[0] / old[0], new[1] / old[1])
        width, height = self.width * scale, self.height * scale
        x = (self.x + self.width / 2) * new[0] / old[0] - width / 2
        y = (self.y + self.height / 2) * new[1] / old[1] - height / 2
        return Box(x, y, width, height)


class Aspect(NamedTuple):
    width: float
    height: float

    @classmethod
    def parse(cls, given: AspectLike) -> Self:
        """From "9:16", "9x16", 2.39 or (9, 16)."""
        text = ":".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
        match = _RATIO.fullmatch(text.replace(",", ".") if ":" in text else text)
        width, height = map(float, match.groups("1")) if match else (0, 0)
        if not 0 < max(width, height) <= MAX_SIDE * min(width, height) < math.inf:
            raise OptionError(f"aspect must be W:H, such as 9:16 or 2.39:1; got {given!r}")
        return cls(width, height)

    @classmethod
    def of(cls, size: Size) -> Self:
        """By its usual name, if the size is one of those shapes: 608x1080 is 9:16."""
        usual = (cls(*each) for pair in _USUAL for each in (pair, pair[::-1]))
        nearest = min(usual, key=lambda each: abs(math.log(each.ratio * size[1] / size[0])))
        divisor = math.gcd(*size)
        divisor = divisor if max(size) <= _LARGEST_TERM * divisor else 1  # 1200:628, not 300:157
        return nearest if nearest.fits(*size) else cls(size[0] // divisor, size[1] // divisor)

    def __str__(self) -> str:
        return f"{self.width:g}:{self.height:g}"

    @property
    def ratio(self) -> float:
        return self.width / self.height

    def fits(self, width: float, height: float) -> bool:
        """Whether a size has this shape, but for rounding."""
        return min(abs(width - height * self.ratio), abs(height - width / self.ratio)) <= _ROUNDING

    def largest_in(self, area: Box, step: int) -> Size:
        """The largest size of this shape inside the area, with sides in multiples of `step`."""

        def rounded(length: float, limit: float) -> int:
            return int(min(max(round(length / step), 1) * step, limit))

        return (
            rounded(area.height * self.ratio, area.width),
            rounded(area.width / self.ratio, area.height),
        )
