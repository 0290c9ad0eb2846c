"""A still picture."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core import Saliency
from ..errors import OutputError
from ..outputs.atomic import OutputFile
from ..pictures.colour import BGR, BGRA
from ..pictures.frame import Frame
from ..pictures.planes import Picture, Plane, wrap
from ..pictures.shrink import in_bgr
from ..pictures.stills import encode_still
from .base import Sink
from .formats import Compression
from .renderers import Renderer


def too_many_frames(path: Path) -> OutputError:
    return OutputError(
        f"{path} can hold one frame, and the input has more; "
        "write a video such as .mp4, or pick a frame with --start and --end"
    )


class StillSink(Sink):
    """With `keep_alpha`, the frame is BGRA, and so are the canvas and the file."""

    def __init__(
        self,
        file: OutputFile,
        renderer: Renderer,
        compression: Compression,
        keep_alpha: bool = False,
    ) -> None:
        super().__init__(file.path)
        self._file, self._renderer, self._quality = file, renderer, compression.jpeg
        self._keep_alpha = keep_alpha

    def _write(self, frame: Frame, saliency: Saliency) -> None:
        if self._file.has_content:
            self._file.discard()
            raise too_many_frames(self._file.path)
        width, height = self._renderer.size(frame.picture.size)
        channels, encoding = (4, BGRA) if self._keep_alpha else (3, BGR)
        canvas = np.empty((height, width, channels), np.uint8)
        planes = (Plane(canvas.reshape(-1), channels * width, width, height, channels),)
        if not self._keep_alpha:
            frame = replace(frame, picture=wrap(in_bgr(frame.picture)))
        self._renderer.render(frame, saliency, Picture(planes, encoding, lambda: canvas))
        self._file.write_bytes(encode_still(canvas, self._file.path.suffix, self._quality))
