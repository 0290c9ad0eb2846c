"""Frames as the encoder wants them: 4:2:0 YUV of one even size, with the overlay drawn on."""

import itertools

import numpy as np

from ..core import Frame, Image, Saliency
from ..libraries.ffmpeg import av
from ..overlay.overlay import Overlay
from ..pictures import colour
from ..pictures.planes import Picture, Plane, picture_of, wrap
from ..pictures.shrink import shrink
from ..pictures.yuv import ENCODINGS, planes_of, reformat, usual_matrix

_TAGS = {"bt709": 1, "bt601": 6}  # ITU-T H.273
_LIMITED_RANGE = 1


class Canvas:
    def __init__(self, first: Frame, overlay: Overlay, in_use: int) -> None:
        picture = picture_of(first)
        self._overlay, self._size = overlay, picture.size
        self._even = picture.size[0] + picture.size[0] % 2, picture.size[1] + picture.size[1] % 2
        own = [name for name, encoding in ENCODINGS.items() if encoding is picture.encoding]
        self._matrix = own[0] if own else usual_matrix(picture.size)
        # Fresh memory costs a page fault for every 4 kB, so frames are used in turn.
        size = self._even[0] * overlay.panels, self._even[1]
        self._frames = itertools.cycle(av.VideoFrame(*size, "yuv420p") for _ in range(in_use))

    def describe(self, encoder: av.VideoCodecContext) -> None:
        encoder.width, encoder.height = self._even[0] * self._overlay.panels, self._even[1]
        encoder.pix_fmt, encoder.color_range = "yuv420p", _LIMITED_RANGE
        encoder.colorspace = _TAGS[self._matrix]
        encoder.color_primaries = encoder.color_trc = _TAGS["bt709"]

    def draw(self, frame: Frame, saliency: Saliency) -> av.VideoFrame:
        """Draw on a copy, valid for `in_use` calls. The decoder or a user may hold the frame."""
        picture = picture_of(frame)
        if picture.size != self._size:
            saliency = saliency.for_size(self._size)
        if picture.size != self._size or picture.encoding is not ENCODINGS[self._matrix]:
            picture = self._in_yuv(frame.image)
        out = next(self._frames)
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
