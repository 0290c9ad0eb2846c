"""Watching a source in real time, in a window or without one."""

import logging
import math
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from ..core import FrameSink, PathLike, Saliency, Size
from ..errors import check_choice, check_number
from ..options import DEFAULT_OPACITY, PredictorOptions, View, files_named
from ..outputs.atomic import OutputFile, atomic_outputs
from ..overlay.overlay import Overlay
from ..pictures.frame import Frame
from ..pipeline import Analyser, analysed, run
from ..predictor.comparison import Comparer, Models, listed
from ..predictor.predictor import predictors_for
from ..sinks.formats import COMPRESSION, FORMATS
from ..sinks.grid import renderer_for
from ..sinks.models import ModelPointsSink
from ..sinks.points import PointsSink, points_output
from ..sources.base import Source
from ..sources.demo import Demo
from ..sources.excerpt import excerpt
from ..sources.opening import SourceLike, open_source
from ..sources.realtime import Feed, Playback, Realtime
from .controls import WindowSink
from .switcher import ModelSwitcher

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Watched:
    frames: int
    dropped: int
    fps: float  # as measured


def live(
    source: SourceLike = 0,
    model: Models = None,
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

    The options are those of the `live` command. A list of models gives a grid.
    """
    overlay, makers = Overlay(view, opacity), predictors_for(listed(model), **options)
    if seconds is not None:
        check_number("seconds", seconds, 0.001)
    playing = _in_real_time(open_source(source, size, fps), hold=window)
    files = list(filter(None, [table := points_output(points, direct=True)]))
    sinks: list[FrameSink] = []
    if points is not None:
        sinks.append((ModelPointsSink if len(makers) > 1 else PointsSink)(table, is_alone=True))
    if record is not None:
        from ..sinks.video import VideoSink

        check_choice("video format", Path(record).suffix.lower(), FORMATS)
        files.append(file := OutputFile(Path(record), direct=True))
        renderer = renderer_for(overlay, len(makers))
        sinks.append(VideoSink(file, playing, renderer, COMPRESSION["normal"], live=True))
    tally = _Tally(playing)
    inputs = [*playing.info.paths, *files_named(options)]
    try:
        with ExitStack() as stack:
            analyser: Analyser
            if window:
                analyser = stack.enter_context(ModelSwitcher(makers, options, kept=bool(sinks)))
                sinks.insert(0, WindowSink(playing, analyser, view, opacity))
            else:  # No picture is waiting, so each frame gets its own result.
                analyser = Comparer({name: make() for name, make in makers.items()})
            with atomic_outputs(files, inputs, overwrite=overwrite):
                run(analysed(excerpt(playing, 0, seconds), analyser), [tally, *sinks])
    except KeyboardInterrupt:  # the usual way to end a run with no window
        tally.summary()
        raise
    return tally.summary()


class _Tally(nullcontext[None]):
    def __init__(self, source: Realtime) -> None:
        super().__init__()
        self._source, self._frames, self._time = source, 0, 0.0

    def write(self, frame: Frame, saliency: Saliency) -> None:
        self._frames, self._time = self._frames + 1, frame.time

    def summary(self) -> Watched:
        fps, dropped = (self._frames - 1) / (self._time or math.inf), self._source.dropped
        _log.info("%d frames at %.1f fps, %d dropped", self._frames, fps, dropped)
        return Watched(self._frames, dropped, fps)


def _in_real_time(source: Source, hold: bool) -> Realtime:
    if isinstance(source, Feed):
        source.patience = math.inf
        return source
    return Playback(source.endless() if isinstance(source, Demo) else source, hold)
