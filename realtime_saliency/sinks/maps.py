"""Maps as one growing .npy array, or as grey PNGs."""

from pathlib import Path

import numpy as np
from numpy.lib.format import write_array_header_1_0

from ..core import PathLike, Saliency
from ..errors import OptionError
from ..libraries.opencv import cv2
from ..options import STANDARD_OUTPUT
from ..outputs.atomic import OutputFile, OutputFolder
from ..outputs.naming import means_folder
from ..pictures.frame import Frame
from ..pictures.stills import encode_still
from ..sources.folders import OUR_MARK
from .base import Sink


def maps_output(path: PathLike, still: bool) -> OutputFile:
    suffix = Path(path).suffix.lower()
    if (means_folder(path) or suffix == OUR_MARK) and str(path) != STANDARD_OUTPUT:
        return OutputFolder(Path(path))
    if suffix not in (".npy", ".png"):
        raise OptionError(f"maps go to a .npy file or a folder (end it with /); got {path}")
    if suffix == ".png" and not still:
        raise OptionError("one PNG holds one map; for a video, give a folder or a .npy file")
    return OutputFile(Path(path))


def maps_sink(output: OutputFile) -> Sink:
    is_array = output.path.suffix.lower() == ".npy" and not isinstance(output, OutputFolder)
    return ArraySink(output) if is_array else MapPicturesSink(output)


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
    """PNGs at the picture's size, with the peak white. A frame with no point is all but black.

    Only a place that the model rules out is 0, since a likelihood cannot forgive a fixation there.
    """

    def __init__(self, output: OutputFile) -> None:
        super().__init__(output.path)
        self._output = output

    def _write(self, frame: Frame, saliency: Saliency) -> None:
        levels = saliency.map * (255 / saliency.map.max() if saliency.points else 0)
        levels = np.maximum(np.rint(levels), saliency.map > 0).astype(np.uint8)
        grey = cv2.resize(levels, saliency.size, interpolation=cv2.INTER_LINEAR_EXACT)
        path = self._output.begin()
        if isinstance(self._output, OutputFolder):
            path /= f"{frame.index:06d}.png"
        path.write_bytes(encode_still(grey, ".png"))
