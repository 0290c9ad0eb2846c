"""An annotated still picture."""

from ..core import Frame, Saliency
from ..errors import OutputError
from ..options import Quality
from ..overlay.overlay import Overlay
from ..pictures.stills import encode_still
from ..sources.base import Source
from .base import Sink
from .files import OutputFile
from .provenance import mark_for

_JPEG_QUALITY = {"low": 75, "normal": 92, "high": 98}


class StillSink(Sink):
    def __init__(
        self, file: OutputFile, source: Source, overlay: Overlay, quality: Quality
    ) -> None:
        super().__init__(file.path)
        self._file, self._overlay, self._quality = file, overlay, _JPEG_QUALITY[quality]
        self._source = source

    def _write(self, frame: Frame, saliency: Saliency) -> None:
        if self._file.has_content:
            self._file.discard()
            raise OutputError(
                f"{self._file.path} can hold one frame, and the input has more; "
                "write a video such as .mp4, or pick a frame with --start and --end"
            )
        drawn = self._overlay.draw(frame.image, saliency)
        mark = mark_for(self._source.paths)
        self._file.write_bytes(encode_still(drawn, self._file.path.suffix, self._quality, mark))
