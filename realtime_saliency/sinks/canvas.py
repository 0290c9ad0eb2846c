"""Frames as the encoder wants them: 4:2:0 YUV of one even size, with the overlay drawn on."""

import numpy as np

from ..core import Frame, Image, Saliency
from ..libraries.ffmpeg import av
from ..overlay import Overlay
from ..pictures import colour
from ..pictures.planes import Picture, Plane, picture_of, wrap
from ..pictures.shrink import shrink
from ..pictures.yuv import ENCODINGS, planes_of, reformat, usual_matrix

_TAGS = {"bt709": 1, "bt601": 6}  # ITU-T H.273
_LIMITED_RANGE = 1


class Canvas:
    def __init__(self, first: Frame, overlay: Overlay) -> None:
        picture = picture_of(first)
        self._overlay, self._size = overlay, picture.size
        self._even = picture.size[0] + picture.size[0] % 2, picture.size[1] + picture.size[1] % 2
        own = [name for name, encoding in ENCODINGS.items() if encoding is picture.encoding]
        self._matrix = own[0] if own else usual_matrix(picture.size)

    def describe(self, encoder: av.VideoCodecContext) -> None:
        encoder.width, encoder.height = self._even[0] * self._overlay.panels, self._even[1]
        encoder.pix_fmt, encoder.color_range = "yuv420p", _LIMITED_RANGE
        encoder.colorspace = _TAGS[self._matrix]
        encoder.color_primaries = encoder.color_trc = _TAGS["bt709"]

    def draw(self, frame: Frame, saliency: Saliency) -> av.VideoFrame:
        """A new frame. The decoder still refers to the one given, and a user may hold it."""
        picture = picture_of(frame)
        if picture.size != self._size:
            saliency = saliency.scaled(*np.divide(self._size, picture.size))
        if picture.size != self._size or picture.encoding is not ENCODINGS[self._matrix]:
            picture = self._in_yuv(frame.image)
        out = av.VideoFrame(self._even[0] * self._overlay.panels, self._even[1], "yuv420p")
        for panel in range(self._overlay.panels):
            planes = tuple(self._panel(plane, panel) for plane in planes_of(out))
            for plane, source in zip(planes, picture.planes, strict=True):
                _copy_padded(plane.rows(), source.rows())
        self._overlay.paint(Picture(planes, picture.encoding), saliency)
        return out

    def _in_yuv(self, image: Image) -> Picture:
        picture = wrap(image)
        if picture.size != self._size or picture.encoding is not colour.BGR:
            image = shrink(picture, self._size)
        packed = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(image), "bgr24")
        return Picture(
            planes_of(reformat(packed, "yuv420p", self._matrix)), ENCODINGS[self._matrix]
        )

    def _panel(self, plane: Plane, panel: int) -> Plane:
        width = plane.width // self._overlay.panels
        return Plane(plane.data[panel * width :], plane.stride, width, plane.height)


def _copy_padded(destination: Image, source: Image) -> None:
    height, width = source.shape
    destination[:height, :width] = source
    destination[:height, width:] = source[:, -1:]
    destination[height:] = destination[height - 1]
