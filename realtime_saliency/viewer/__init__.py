"""Watching a source in real time, in a window or without one."""

import logging
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from ..core import FrameSink, PathLike, SaliencyModel, Size
from ..errors import check_choice, check_number
from ..options import DEFAULT_OPACITY, PredictorOptions, View
from ..overlay.overlay import Overlay
from ..pipeline import run
from ..predictor.predictor import Predictor
from ..sinks.files import OutputFile, files_read, publishing
from ..sinks.formats import FORMATS
from ..sinks.points import PointsSink
from ..sources import SourceLike, open_source
from ..sources.base import Source
from ..sources.demo import Demo
from ..sources.realtime import Feed, Playback, Realtime
from .controls import WindowSink
from .switchboard import Switchboard

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Watched:
    frames: int
    dropped: int
    fps: float  # as measured


def live(
    source: SourceLike = 0,
    model: str | SaliencyModel | None = None,
    *,
    record: PathLike | None = None,
    points: PathLike | None = None,
    size: Size | None = None,
    fps: float | None = None,
    seconds: float | None = None,
    window: bool = True,
    view: View = "overlay",
    opacity: float = DEFAULT_OPACITY,
    overwrite: bool = False,
    **options: Unpack[PredictorOptions],
) -> Watched:
    """Run until the source ends, `seconds` pass or the window is closed.

    The options are those of the `live` command.
    """
    overlay, board = Overlay(view, opacity), Switchboard(Predictor(model, **options), options)
    if seconds is not None:
        check_number("seconds", seconds, 0.001)
    opened = open_source(source, size, fps)
    playing = _in_real_time(opened, hold=window)
    playing.between(0, seconds)
    files: list[OutputFile] = []
    sinks: list[FrameSink] = [WindowSink(playing, board, view, opacity)] if window else []
    if points is not None:
        sinks.append(points_sink := PointsSink(points, direct=True))
        files += filter(None, [points_sink.file])
    if record is not None:
        from ..sinks.video import VideoSink

        check_choice("video format", Path(record).suffix.lower(), FORMATS)
        files.append(OutputFile(Path(record), direct=True))
        sinks.append(VideoSink(files[-1], opened, overlay, live=True))
    try:
        with publishing(files, files_read(opened, options), overwrite=overwrite):
            run(playing, board, sinks)
    except KeyboardInterrupt:  # the usual way to end a run with no window
        _summary(playing)
        raise
    return _summary(playing)


def _summary(source: Realtime) -> Watched:
    fps = (source.delivered - 1) / (source.latest_time or math.inf)
    _log.info("%d frames at %.1f fps, %d dropped", source.delivered, fps, source.dropped)
    return Watched(source.delivered, source.dropped, fps)


def _in_real_time(source: Source, hold: bool) -> Realtime:
    if isinstance(source, Feed):
        source.patience = math.inf
        return source
    if isinstance(source, Demo):
        source.duration = None
    return Playback(source, hold)
