"""The heat and the points, on an array, a PIL image or planes of YUV."""

from typing import overload

import numpy as np
import PIL.Image

from ..core import Floats, Image, ImageLike, Saliency
from ..errors import InputError, OptionError, check_choice, check_number
from ..kernels.maps import stretched
from ..libraries.opencv import cv2
from ..options import DEFAULT_OPACITY, VIEWS, View
from ..pictures.planes import Picture, assign, checked, wrap
from ..pictures.stills import from_pillow
from .blend import blend
from .markers import blacken, draw_markers
from .palette import paints_for

_MIN_CELLS = 48  # A coarser map would show its grid.


class Overlay:
    """Draws the heat and the points. Configure it once, then call `draw` for each frame.

    Args:
        view: "overlay", "heatmap" (no picture) or "side-by-side" (the picture, then the overlay).
        opacity: Of the hottest part, from 0 to 1. Where the map is below its mean it is clear.
        rgb: Arrays are in RGB order, not BGR.
    """

    def __init__(
        self, view: View = "overlay", opacity: float = DEFAULT_OPACITY, *, rgb: bool = False
    ) -> None:
        check_choice("view", view, VIEWS)
        self._view = view
        self._opacity = check_number("opacity", opacity, 0, 1)
        self._rgb = rgb

    @property
    def panels(self) -> int:
        """How many times wider the result is than the picture."""
        return 2 if self._view == "side-by-side" else 1

    @overload
    def draw(self, image: Image, saliency: Saliency, inplace: bool = False) -> Image: ...

    @overload
    def draw(self, image: PIL.Image.Image, saliency: Saliency) -> PIL.Image.Image: ...

    def draw(self, image: ImageLike, saliency: Saliency, inplace: bool = False) -> ImageLike:
        """Return a new picture of the same kind (in colour, if it is grey), or draw on an array."""
        if isinstance(image, PIL.Image.Image):
            if inplace:
                raise OptionError("only an array can be drawn on in place; leave inplace out")
            drawn = Overlay(self._view, self._opacity).draw(from_pillow(image), saliency)
            return PIL.Image.fromarray(cv2.cvtColor(drawn, cv2.COLOR_BGR2RGB))
        pixels = checked(image)
        if inplace:
            self._draw_in_place(pixels, saliency)
            return image
        if pixels.shape[2] == 1:
            pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
        height, width, channels = pixels.shape
        out = np.empty((height, self.panels * width, channels), np.uint8)
        for panel in range(self.panels):
            assign(out[:, panel * width : (panel + 1) * width], pixels)
        self.paint(wrap(out[:, -width:], self._rgb), saliency)
        return out

    def paint(self, picture: Picture, saliency: Saliency) -> None:
        """Draw on planes that the caller owns, in any encoding."""
        heat = heat_of(saliency)
        opacity = 1.0 if self._view == "heatmap" else self._opacity
        all_paints = paints_for(picture.encoding, len(picture.planes), opacity)
        if self._view == "heatmap":
            blacken(picture)
        if heat is not None:
            for plane, paints in zip(picture.planes, all_paints, strict=True):
                blend(plane, heat, paints.palette)
            draw_markers(picture, saliency.points)

    def _draw_in_place(self, pixels: Image, saliency: Saliency) -> None:
        if self.panels > 1:
            raise OptionError("the side-by-side view is wider than the picture; leave inplace out")
        if not pixels.flags.writeable:
            raise InputError("cannot draw in place on a read-only array; leave inplace out")
        picture = wrap(pixels, self._rgb)
        self.paint(picture, saliency)
        if not np.may_share_memory(picture.planes[0].data, pixels):
            assign(pixels, picture.planes[0].data.reshape(pixels.shape))


def heat_of(saliency: Saliency) -> Floats | None:
    """0 up to the map's mean, and 255 at its peak if that stands out fully."""
    if not saliency.points:
        return None
    values = np.asarray(saliency.map, np.float32, order="C")
    if (cells := max(values.shape)) < _MIN_CELLS:
        zoom = -(-_MIN_CELLS // cells)
        values = cv2.resize(values, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    # A peak at twice the mean has a strength of 0.5, and is drawn in full.
    strength = max(point.strength for point in saliency.points)
    return stretched(values, 1 / saliency.map.size, 255.0 * min(2 * strength, 1))
