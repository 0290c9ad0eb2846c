"""A video or a still, as the output's extension says."""

from pathlib import Path

from ..errors import check_choice
from ..outputs.atomic import OutputFile
from ..sources.base import Source
from ..sources.kinds import WRITTEN_STILL_SUFFIXES
from .base import Sink
from .formats import FORMATS, Compression
from .renderers import Renderer
from .still import StillSink


def picture_output(path: Path) -> OutputFile:
    check_choice("output format", path.suffix.lower(), [*FORMATS, *WRITTEN_STILL_SUFFIXES])
    return OutputFile(path)


def picture_sink(
    file: OutputFile, source: Source, renderer: Renderer, compression: Compression
) -> Sink:
    if file.path.suffix.lower() in WRITTEN_STILL_SUFFIXES:
        return StillSink(file, renderer, compression)
    from .video import VideoSink  # A photograph needs no FFmpeg.

    return VideoSink(file, source, renderer, compression)
