"""What the window shows: the picture at a handy size, above its status and keys."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..core import Image, Point, Saliency, Size
from ..libraries.opencv import cv2
from ..overlay.overlay import Overlay
from ..pictures.frame import Frame
from ..pictures.planes import wrap
from ..pictures.shrink import halved, in_bgr
from ..predictor.comparison import Comparison
from ..sinks.grid import Grid, renderer_for
from ..sinks.renderers import Drawn

KEYS = (
    "m next model   b back   g compare   v view   f mirror   drag target",
    "space pause   s snapshot   enter full screen   q quit",
)

_LARGEST, _SMALLEST_SIDE = (1280, 720), 640
_MIN_WIDTH = 640  # of the window, so that the keys fit
_ONE_LINE_WIDTH = 1000  # from which they fit on one line
_LINE = 24  # pixels
_BACKGROUND = 28
_MIN_BOX = 4  # pixels; anything smaller is a click


@dataclass(frozen=True)
class Display:
    """One frame, and how it is to be shown."""

    frame: Frame
    results: Comparison
    overlay: Overlay
    mirror: bool

    def drawn(self, full_size: bool = False) -> Image:
        size = self._renderer.size(self.frame.picture.size) if full_size else self._size
        image, results = self._image(self._boxes(size)[0][2:]), self.results.models
        own = {name: each.for_size(wrap(image).size) for name, each in results.items()}
        if self.mirror:
            own = {name: _mirrored(each) for name, each in own.items()}
        canvas = np.empty((size[1], size[0], 3), np.uint8)
        self._renderer.render(Frame(image), Comparison.of(own), wrap(canvas))
        return canvas

    def inside(self, corner: list[int], opposite: list[int]) -> Image | None:
        """The plain picture under a box that was dragged on any panel."""
        margin = _margin(self._size[0])
        left, right = sorted(each[0] - margin for each in (corner, opposite))
        top, bottom = sorted(each[1] for each in (corner, opposite))
        boxes, middle = self._boxes(self._size), ((left + right) / 2, (top + bottom) / 2)
        x, y, *size = min(
            boxes, key=lambda b: math.dist((b[0] + b[2] / 2, b[1] + b[3] / 2), middle)
        )
        rows, columns = (
            slice(max(a, 0), max(b, 0)) for a, b in ((top - y, bottom - y), (left - x, right - x))
        )
        part = self._image((size[0], size[1]))[rows, columns]
        return part if min(part.shape[:2]) >= _MIN_BOX else None

    @property
    def _renderer(self) -> Drawn | Grid:
        return renderer_for(self.overlay, len(self.results.models))

    @property
    def _size(self) -> Size:
        size = self.frame.picture.size
        width, height = self._renderer.size(size)
        scale = min(_LARGEST[0] / width, _LARGEST[1] / height, max(1, _SMALLEST_SIDE / max(size)))
        step = self.overlay.panels if isinstance(self._renderer, Drawn) else 2
        least = 1 if isinstance(self._renderer, Drawn) else len(self.results.models) + 1
        return step * max(round(width * scale / step), least), max(
            round(height * scale), step * least
        )

    def _boxes(self, size: Size) -> list[tuple[int, int, int, int]]:
        if isinstance(renderer := self._renderer, Grid):
            return renderer.boxes(size, self.frame.picture.size, renderer.count)
        width = size[0] // self.overlay.panels
        return [(left, 0, width, size[1]) for left in range(0, size[0], width)]

    def _image(self, size: Size) -> Image:
        image = in_bgr(self.frame.picture)
        while min(image.shape[1] // size[0], image.shape[0] // size[1]) >= 2:
            image = halved(image)
        if image.shape[1::-1] != size:
            image = cv2.resize(image, size)
        return cv2.flip(image, 1) if self.mirror else image


def compose(drawn: Image, status: str) -> Image:
    width = drawn.shape[1]
    wide = max(width, _MIN_WIDTH)
    keys = ["   ".join(KEYS)] if wide >= _ONE_LINE_WIDTH else KEYS
    lines = [_text(status, wide, 255), *(_text(line, wide, 170) for line in keys)]
    if width < wide:
        left = _margin(width)
        drawn = cv2.copyMakeBorder(drawn, 0, 0, left, wide - width - left, cv2.BORDER_CONSTANT)
    return np.vstack([drawn, *lines])


def _margin(width: int) -> int:
    """The space to the left of a narrow picture."""
    return max(_MIN_WIDTH - width, 0) // 2


def _mirrored(saliency: Saliency) -> Saliency:
    points = (Point(saliency.size[0] - p.x, p.y, p.strength) for p in saliency.points)
    return Saliency(saliency.map[:, ::-1], tuple(points), saliency.size)


@lru_cache(maxsize=4)
def _text(text: str, width: int, brightness: int) -> Image:
    line = np.full((_LINE, width, 3), _BACKGROUND, np.uint8)
    font, colour = cv2.FONT_HERSHEY_SIMPLEX, (brightness,) * 3
    return cv2.putText(line, text, (8, _LINE - 8), font, 0.45, colour, 1, cv2.LINE_AA)
