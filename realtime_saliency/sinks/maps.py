"""Maps as one growing .npy array, or as grey PNGs."""

import numpy as np
from numpy.lib.format import write_array_header_1_0

from ..core import Frame, Saliency
from ..libraries.opencv import cv2
from ..pictures.planes import picture_of
from ..pictures.stills import encode_still
from .base import Sink
from .files import OutputFile, OutputFolder


class ArraySink(Sink):
    """The header is brought up to date after each map, so the file is valid at any moment."""

    def __init__(self, file: OutputFile) -> None:
        super().__init__(file.path)
        self._file, self._count = file, 0

    def _open(self, frame: Frame, saliency: Saliency) -> None:
        self._stream = self._cleanup.enter_context(self._file.begin().open("wb"))
        self._shape = saliency.map.shape
        self._write_header()

    def _write(self, frame: Frame, saliency: Saliency) -> None:
        values = saliency.map
        if values.shape != self._shape:  # The picture changed its shape.
            values = cv2.resize(values, self._shape[::-1])
            values /= values.sum()
        self._stream.write(values.astype("<f4", copy=False).tobytes())
        self._count += 1
        self._write_header()

    def _write_header(self) -> None:
        # NumPy pads the header so that the first axis can grow without moving the data.
        header = {"descr": "<f4", "fortran_order": False, "shape": (self._count, *self._shape)}
        self._stream.seek(0)
        write_array_header_1_0(self._stream, header)
        self._stream.seek(0, 2)


class MapPicturesSink(Sink):
    """PNGs at the picture's size, with the peak white. A frame with no point is black."""

    def __init__(self, output: OutputFile) -> None:
        super().__init__(output.path)
        self._output = output

    def _write(self, frame: Frame, saliency: Saliency) -> None:
        levels = saliency.map * (255 / saliency.map.max() if saliency.points else 0)
        grey = cv2.resize(np.rint(levels).astype(np.uint8), picture_of(frame).size)
        path = self._output.begin()
        if isinstance(self._output, OutputFolder):
            path /= f"{frame.index:06d}.png"
        path.write_bytes(encode_still(grey, ".png"))
