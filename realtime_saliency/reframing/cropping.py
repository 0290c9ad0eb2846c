"""The renderer that cuts each frame's box out of it."""

import numpy as np

from ..core import Floats, Image, Saliency, Size
from ..libraries.opencv import cv2
from ..pictures.colour import BGRA
from ..pictures.frame import Frame
from ..pictures.planes import Picture, Plane, wrap
from ..sinks.renderers import even, fill
from .path import CropPath
from .shapes import Box


class Cropped:
    """Follows a path that is in pixels of `input_size`, through frames that come at `rate`."""

    def __init__(
        self, path: CropPath, input_size: Size, rate: float, output_size: Size | None
    ) -> None:
        self._path, self._input_size, self._size = path, input_size, output_size or path.size
        self._interval = 1 / rate

    def size(self, first: Size) -> Size:
        return self._size

    def crop_of(self, frame: Frame) -> tuple[int, Box]:
        """The shot's number and the box. One that needs no scaling keeps the source's pixels."""
        shot, box = self._path.at(frame.index, frame.time, self._interval)
        if frame.picture.size != self._input_size:
            box = box.carried(self._input_size, frame.picture.size)
        if (round(box.width), round(box.height)) == self._size:
            room = np.subtract(frame.picture.size, self._size).tolist()
            box = Box(min(round(box.x), room[0]), min(round(box.y), room[1]), *self._size)
        return shot, box

    def render(self, frame: Frame, saliency: Saliency, canvas: Picture) -> None:
        box = self.crop_of(frame)[1]
        if canvas.encoding is BGRA and box[2:] != self._size:
            # Otherwise the colours of unseen pixels would bleed into the edges.
            premultiplied = cv2.cvtColor(frame.image, cv2.COLOR_RGBA2mRGBA)
            self._cut(wrap(premultiplied), box, canvas)
            canvas.image[:] = cv2.cvtColor(canvas.image, cv2.COLOR_mRGBA2RGBA)
        else:
            self._cut(frame.picture, box, canvas)

    def _cut(self, picture: Picture, box: Box, canvas: Picture) -> None:
        size = max(round(box.width), 1), max(round(box.height), 1)
        if even(size) == canvas.size:  # `fill` would pad it, which only an odd output wants.
            size = self._size
        first, *chroma = picture.planes
        planes = _part(first, box, size, 1), *(_part(plane, box, size, 2) for plane in chroma)
        fill(canvas, Picture(planes, canvas.encoding, planes[0].pixels))


def _part(plane: Plane, box: Box, size: Size, subsampling: int) -> Plane:
    """The plane's share of a box of `size`, which is this box's own to a pixel, around its middle.

    It is a view if its samples line up with the box, and is otherwise interpolated. So in 4:2:0,
    the colour does not slip back and forth as a pan passes odd pixels.
    """
    width, height = (-(-side // subsampling) for side in size)
    left, across = divmod((box.x + (box.width - size[0]) / 2) / subsampling, 1)
    top, down = divmod((box.y + (box.height - size[1]) / 2) / subsampling, 1)
    x, y = int(left), int(top)
    is_inside = 0 <= x <= plane.width - width and 0 <= y <= plane.height - height
    if is_inside and not (across or down):
        return plane.part(x, y, width, height)
    wider = _window(plane, x - 1, y - 1, width + 3, height + 3)
    moved = cv2.sepFilter2D(wider, -1, _cubic(across), _cubic(down), anchor=(0, 0))
    return Plane(moved.reshape(-1), (width + 3) * plane.channels, width, height, plane.channels)


def _window(plane: Plane, left: int, top: int, width: int, height: int) -> Image:
    """A copy of a rectangle, in which the plane's edges repeat where it overhangs them."""
    right, bottom = left + width, top + height
    inside = plane.pixels()[max(top, 0) : bottom, max(left, 0) : right]
    overhangs = -top, bottom - plane.height, -left, right - plane.width
    above, below, before, after = (max(each, 0) for each in overhangs)
    return cv2.copyMakeBorder(inside, above, below, before, after, cv2.BORDER_REPLICATE)


def _cubic(offset: float) -> Floats:
    """Keys's (1981) weights on four samples, for a place this far past the second."""
    gaps = np.abs(np.arange(-1, 3, dtype=np.float32) - offset)
    near, far = (1.5 * gaps - 2.5) * gaps**2 + 1, ((2.5 - 0.5 * gaps) * gaps - 4) * gaps + 2
    return np.where(gaps <= 1, near, far)
