"""A still picture."""

from dataclasses import replace

import numpy as np

from ..core import Saliency
from ..errors import OutputError
from ..outputs.atomic import OutputFile
from ..pictures.colour import BGR
from ..pictures.frame import Frame
from ..pictures.planes import Picture, Plane, wrap
from ..pictures.shrink import in_bgr
from ..pictures.stills import encode_still
from .base import Sink
from .formats import Compression
from .renderers import Renderer


class StillSink(Sink):
    def __init__(self, file: OutputFile, renderer: Renderer, compression: Compression) -> None:
        super().__init__(file.path)
        self._file, self._renderer, self._quality = file, renderer, compression.jpeg

    def _write(self, frame: Frame, saliency: Saliency) -> None:
        if self._file.has_content:
            self._file.discard()
            raise OutputError(
                f"{self._file.path} can hold one frame, and the input has more; "
                "write a video such as .mp4, or pick a frame with --start and --end"
            )
        width, height = self._renderer.size(frame.picture.size)
        canvas = np.empty((height, width, 3), np.uint8)
        planes = (Plane(canvas.reshape(-1), 3 * width, width, height, 3),)
        frame = replace(frame, picture=wrap(in_bgr(frame.picture)))
        self._renderer.render(frame, saliency, Picture(planes, BGR, lambda: canvas))
        self._file.write_bytes(encode_still(canvas, self._file.path.suffix, self._quality))
