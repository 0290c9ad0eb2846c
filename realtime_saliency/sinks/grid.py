"""Several models' overlays in one picture, each with its name."""

from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from ..core import Saliency, Size
from ..overlay.markers import blacken, draw_caption
from ..overlay.overlay import Overlay
from ..pictures.frame import Frame
from ..pictures.planes import Picture
from ..predictor.comparison import Comparison
from .renderers import Drawn, even, fill

_SCREEN = (1920, 1080)  # The grid is arranged for it, and is no longer than it or the picture.
_RULE = 2  # pixels of black between panels


class Layout(NamedTuple):
    columns: int
    rows: int
    scale: float  # from the picture to a panel

    @classmethod
    def within(cls, space: Size, picture: Size, panels: int) -> "Layout":
        """The largest panels that fit, and of equals the fewest rows."""
        shapes = ((-(-panels // rows), rows) for rows in range(1, panels + 1))
        options = (
            cls(
                columns,
                rows,
                min(space[0] / (columns * picture[0]), space[1] / (rows * picture[1])),
            )
            for columns, rows in shapes
        )
        return max(options, key=lambda each: round(each.scale, 6))


@dataclass(frozen=True)
class Grid:
    """Renders a `Comparison`. The plain picture takes a spare cell, or side by side the first.

    `count` is the number of models that sets the size. Any other number is fitted into that.
    """

    overlay: Overlay
    count: int

    def size(self, first: Size) -> Size:
        columns, rows, _ = Layout.within(_SCREEN, first, self._panels(self.count))
        longest = max(columns * first[0], rows * first[1])
        scale = min(max(*_SCREEN, *first) / longest, 1)
        width, height = even((max(round(first[0] * scale), 1), max(round(first[1] * scale), 1)))
        return columns * width, rows * height

    def render(self, frame: Frame, saliency: Saliency, canvas: Picture) -> None:
        assert isinstance(saliency, Comparison)
        shown: list[tuple[str, Saliency | None]] = list(saliency.models.items())
        boxes = self.boxes(canvas.size, frame.picture.size, len(shown))
        shown.insert(0 if self.overlay.panels > 1 else len(shown), ("picture", None))
        panels = [canvas.part(*box) for box in boxes[: len(shown)]]
        if sum(width * height for *_, width, height in boxes[: len(shown)]) < prod(canvas.size):
            blacken(canvas)
        fill(panels[0], frame.picture)
        for panel in panels[1:]:
            fill(panel, panels[0])
        for panel, (left, top, width, height), (name, own) in zip(
            panels, boxes, shown, strict=False
        ):
            if own:
                self.overlay.paint(panel, own.for_size(panel.size))
            draw_caption(panel, name)
            if left:
                blacken(panel.part(0, 0, _RULE, height))
            if top:
                blacken(panel.part(0, 0, width, _RULE))

    def boxes(self, canvas: Size, picture: Size, count: int) -> list[tuple[int, int, int, int]]:
        """Each cell's x, y, width and height. They are all even, as 4:2:0 needs."""
        columns, rows, scale = Layout.within(canvas, picture, self._panels(count))
        cell = canvas[0] // columns, canvas[1] // rows
        fitted = picture[0] * scale, picture[1] * scale
        # A gap that is only rounding is filled.
        width, height = (
            max(int(whole if whole - side < 3 + whole / 100 else side) // 2 * 2, 2)
            for whole, side in zip(cell, fitted, strict=True)
        )
        left, top = (canvas[0] - columns * width) // 4 * 2, (canvas[1] - rows * height) // 4 * 2
        return [
            (left + column * width, top + row * height, width, height)
            for row in range(rows)
            for column in range(columns)
        ]

    def _panels(self, count: int) -> int:
        return count + self.overlay.panels - 1


def renderer_for(overlay: Overlay, models: int) -> Drawn | Grid:
    return Grid(overlay, models) if models > 1 else Drawn(overlay)
