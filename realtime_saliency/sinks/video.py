"""A video file with its source's sound. A renderer fills each frame, in YUV."""

import itertools
from dataclasses import replace

from ..core import Saliency
from ..libraries.ffmpeg import av
from ..outputs.atomic import OutputFile
from ..pictures.frame import Frame
from ..pictures.yuv import ENCODINGS, in_yuv, usual_matrix, yuv_picture
from ..sources.base import Source
from .base import Sink
from .formats import Compression
from .renderers import Renderer, even
from .writer import FRAMES_IN_USE, VideoWriter


class VideoSink(Sink):
    """`live` trades size for less delay on the way to the disk, and has no sound."""

    def __init__(
        self,
        file: OutputFile,
        source: Source,
        renderer: Renderer,
        compression: Compression,
        live: bool = False,
    ) -> None:
        super().__init__(file.path)
        self._file, self._source, self._renderer = file, source, renderer
        self._compression, self._live = compression, live

    def _open(self, frame: Frame, saliency: Saliency) -> None:
        size = even(self._renderer.size(even(frame.picture.size)))
        own = [name for name, each in ENCODINGS.items() if each is frame.picture.encoding]
        self._matrix = own[0] if own else usual_matrix(frame.picture.size)
        # Fresh memory costs a page fault for every 4 kB, so frames are used in turn.
        fresh = (av.VideoFrame(*size, "yuv420p") for _ in range(FRAMES_IN_USE))
        self._canvases = itertools.cycle((each, yuv_picture(each, self._matrix)) for each in fresh)
        sound = None if self._live else self._source.sound()
        self._writer = VideoWriter(
            self._file, size, self._matrix, self._source.info, sound, self._compression, self._live
        )
        self._cleanup.callback(self._close)

    def _write(self, frame: Frame, saliency: Saliency) -> None:
        out, canvas = next(self._canvases)
        frame = replace(frame, picture=in_yuv(frame.picture, self._matrix))
        self._renderer.render(frame, saliency, canvas)
        self._writer.write(out, frame.time)

    def _close(self) -> None:
        self._writer.close(self._source.last_duration() if self._ended_well else None)
