"""The renderer that cuts each frame's box out of it."""

import numpy as np

from ..core import Image, Saliency, Size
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
        fill(canvas, Picture(planes, canvas.encoding, lambda: _pixels(planes[0])))


def _part(plane: Plane, box: Box, size: Size, subsampling: int) -> Plane:
    """The plane's share of the box, for a picture of `size`, which is about the box's own.

    It is a view if its samples line up with the box, and is otherwise interpolated. So in 4:2:0,
    the colour does not slip back and forth as a pan passes odd pixels.
    """
    left, top = box.x / subsampling, box.y / subsampling
    width, height = (-(-side // subsampling) for side in size)
    if box[2:] == size and left.is_integer() and top.is_integer():
        return plane.part(int(left), int(top), width, height)
    across, down = box.width / size[0], box.height / size[1]
    # OpenCV counts from the middles of pixels, and a box from their corners.
    to_source = np.array([[across, 0, left + (across - 1) / 2], [0, down, top + (down - 1) / 2]])
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_CUBIC
    moved = cv2.warpAffine(
        _pixels(plane), to_source, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return Plane(moved.reshape(-1), width * plane.channels, width, height, plane.channels)


def _pixels(plane: Plane) -> Image:
    return plane.rows().reshape(plane.height, plane.width, -1)
