"""Annotating one source."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from ..core import FrameSink, PathLike, SaliencyModel
from ..errors import OptionError, check_choice
from ..options import DEFAULT_OPACITY, QUALITIES, STANDARD_OUTPUT, PredictorOptions, Quality, View
from ..overlay.overlay import Overlay
from ..pipeline import run
from ..predictor.predictor import Predictor
from ..sinks.files import OutputFile, OutputFolder, files_read, publishing
from ..sinks.formats import FORMATS
from ..sinks.maps import ArraySink, MapPicturesSink
from ..sinks.points import PointsSink
from ..sinks.progress import ProgressSink
from ..sinks.still import StillSink
from ..sources import SourceLike, open_source
from ..sources.base import Source
from ..sources.folders import OUR_MARK, WRITTEN_STILL_SUFFIXES
from ..sources.names import is_url
from ..sources.realtime import Feed
from .naming import means_folder, output_name

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Annotated:
    output: Path
    frames: int


def annotate(
    source: SourceLike,
    output: PathLike | None = None,
    model: str | SaliencyModel | None = None,
    *,
    points: PathLike | None = None,
    maps: PathLike | None = None,
    view: View = "overlay",
    opacity: float = DEFAULT_OPACITY,
    quality: Quality = "normal",
    start: float | None = None,
    end: float | None = None,
    fps: float | None = None,
    overwrite: bool = False,
    sinks: Sequence[FrameSink] = (),
    progress: bool = False,
    **options: Unpack[PredictorOptions],
) -> Annotated:
    """Write a copy of a video or picture with its saliency drawn on.

    The options are those of the `annotate` command, and `sinks` adds your own. If the input is
    cut off or damaged, what could be read is written and `InputEndedEarly` is raised.
    """
    overlay, predictor = Overlay(view, opacity), Predictor(model, **options)
    check_choice("quality", quality, QUALITIES)
    opened = open_source(source, fps=fps, every_frame=True).between(start, end)
    files = [OutputFile(_output_path(source, opened, output))]
    own: list[FrameSink] = [_picture_sink(files[0], opened, overlay, quality)]
    if points is not None:
        own.append(points_sink := PointsSink(points))
        files += filter(None, [points_sink.file])
    if maps is not None:
        files.append(maps_output(maps))
        is_array = files[-1].path.suffix.lower() == ".npy"
        own.append(ArraySink(files[-1]) if is_array else MapPicturesSink(files[-1]))
        if files[-1].path.suffix.lower() == ".png" and not opened.still:
            raise OptionError("one PNG holds one map; for a video, give a folder or a .npy file")
    if progress and not opened.still:
        own.append(ProgressSink(opened))
    with publishing(files, files_read(opened, options), overwrite=overwrite):
        run(opened, predictor, [*own, *sinks])
    if isinstance(opened, Feed) and (opened.dropped or opened.has_sound):
        sound = " and its sound" if opened.has_sound else ""
        _log.warning("%s is live: left out %d frames%s", opened.name, opened.dropped, sound)
    return Annotated(files[0].path, opened.delivered)


def maps_output(maps: PathLike) -> OutputFile:
    path = Path(maps)
    if path.suffix.lower() in (".npy", ".png"):
        return OutputFile(path)
    if str(maps) == STANDARD_OUTPUT or not (means_folder(maps) or path.suffix == OUR_MARK):
        raise OptionError(f"maps go to a .npy file or a folder (end it with /); got {maps}")
    return OutputFolder(path)


def _output_path(source: SourceLike, opened: Source, output: PathLike | None) -> Path:
    if str(output) == STANDARD_OUTPUT:
        raise OptionError("pictures cannot go to standard output; name a file, or use --points -")
    if output is not None and not means_folder(output):
        return Path(output)
    if is_url(source) or not isinstance(source, str | os.PathLike):
        path, stem = None, "stream"
    else:
        path = Path(source)
        stem = path.resolve().name if path.is_dir() else path.stem
    return Path(output or ".") / output_name(stem, path, opened.still)


def _picture_sink(
    file: OutputFile, source: Source, overlay: Overlay, quality: Quality
) -> FrameSink:
    suffix = file.path.suffix.lower()
    check_choice("output format", suffix, [*FORMATS, *WRITTEN_STILL_SUFFIXES])
    if suffix in WRITTEN_STILL_SUFFIXES:
        return StillSink(file, source, overlay, quality)
    from ..sinks.video import VideoSink  # A photograph needs no FFmpeg.

    return VideoSink(file, source, overlay, quality)
