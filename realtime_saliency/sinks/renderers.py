"""What goes into a written picture. The video and still sinks lend a canvas, and these fill it."""

from dataclasses import dataclass
from typing import Protocol

from ..core import Image, Saliency, Size
from ..libraries.opencv import cv2
from ..overlay.overlay import Overlay
from ..pictures.frame import Frame
from ..pictures.planes import Picture, Plane
from ..pictures.shrink import shrink_plane


class Renderer(Protocol):
    def size(self, first: Size) -> Size:
        """The output's size, given that of the first frame."""

    def render(self, frame: Frame, saliency: Saliency, canvas: Picture) -> None:
        """Set every pixel of the canvas. The frame comes in the canvas's encoding."""


@dataclass(frozen=True)
class Plain:
    """Each frame as it is, or scaled to `output_size`."""

    output_size: Size | None = None

    def size(self, first: Size) -> Size:
        return self.output_size or first

    def render(self, frame: Frame, saliency: Saliency, canvas: Picture) -> None:
        fill(canvas, frame.picture)


@dataclass(frozen=True)
class Drawn:
    """Each frame with the overlay on it."""

    overlay: Overlay

    def size(self, first: Size) -> Size:
        return first[0] * self.overlay.panels, first[1]

    def render(self, frame: Frame, saliency: Saliency, canvas: Picture) -> None:
        width, height = canvas.size[0] // self.overlay.panels, canvas.size[1]
        for left in range(0, canvas.size[0], width):
            fill(panel := canvas.part(left, 0, width, height), frame.picture)
        is_scaled = not _fits(frame.picture.size, panel.size)
        self.overlay.paint(panel, saliency.for_size(panel.size) if is_scaled else saliency)


def fill(canvas: Picture, picture: Picture) -> None:
    """Copy a picture of the same encoding, scaled to fit or with an odd side's edge repeated."""
    fits = _fits(picture.size, canvas.size)
    for target, plane in zip(canvas.planes, picture.planes, strict=True):
        out = target.rows()
        rows = plane.rows() if fits else _scaled(plane, (target.width, target.height))
        height, width = rows.shape
        out[:height, :width] = rows
        if width < out.shape[1]:
            out[:height, width:] = rows[:, -plane.channels :]
        out[height:] = out[height - 1]


def _scaled(plane: Plane, size: Size) -> Image:
    """Its rows at another size."""
    if size[0] < plane.width:
        return shrink_plane(plane, size).reshape(size[1], -1)
    return cv2.resize(plane.pixels(), size, interpolation=cv2.INTER_CUBIC).reshape(size[1], -1)


def even(size: Size) -> Size:
    """4:2:0 video has no odd sides."""
    return size[0] + size[0] % 2, size[1] + size[1] % 2


def _fits(size: Size, canvas: Size) -> bool:
    return canvas in (size, even(size))
