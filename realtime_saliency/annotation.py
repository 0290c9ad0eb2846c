"""`annotate`: a copy of each video or picture with its saliency drawn on."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

from .core import FrameSink, PathLike, SaliencyModel
from .errors import check_choice
from .jobs.batch import Batch
from .jobs.inputs import Input
from .jobs.job import Job, Outcome, Task, run_one
from .jobs.settings import Settings
from .options import DEFAULT_OPACITY, QUALITIES, PredictorOptions, Quality, View
from .outputs.atomic import OutputFile
from .overlay.overlay import Overlay
from .pipeline import run
from .sinks.formats import COMPRESSION
from .sinks.maps import maps_output, maps_sink
from .sinks.pictures import picture_output, picture_sink
from .sinks.points import SUFFIXES, PointsSink, points_output
from .sinks.renderers import Drawn
from .sources.folders import OUR_MARK
from .sources.opening import SourceLike


@dataclass(frozen=True)
class Annotate(Job[None]):
    command = "annotate"

    output: PathLike | None = field(default=None, compare=False)
    points: PathLike | None = field(default=None, compare=False)
    maps: PathLike | None = field(default=None, compare=False)
    sinks: Sequence[FrameSink] = field(default=(), compare=False)
    view: View = "overlay"
    opacity: float = DEFAULT_OPACITY
    quality: Quality = "normal"

    def __post_init__(self) -> None:
        Overlay(self.view, self.opacity)
        check_choice("quality", self.quality, QUALITIES)

    @property
    def can_leave_process(self) -> bool:
        return super().can_leave_process and not self.sinks

    def outputs(self, item: Input) -> dict[str, OutputFile]:
        files = {"picture": picture_output(item.picture_path(self.output, OUR_MARK))}
        folder = self.output or "."
        if self.points is not None:
            path = item.side_path(self.points, OUR_MARK, SUFFIXES, ".csv", folder)
            files |= {"points": file} if (file := points_output(path)) else {}
        if self.maps is not None:
            usual = ".png" if item.still else "/"
            path = item.side_path(self.maps, OUR_MARK, [".npy"], usual, folder)
            files["maps"] = maps_output(path, item.still)
        return files

    def work(self, task: Task) -> None:
        files, renderer = task.outputs, Drawn(Overlay(self.view, self.opacity))
        sinks = [picture_sink(files["picture"], task.source, renderer, COMPRESSION[self.quality])]
        if self.points is not None:
            sinks.append(PointsSink(files.get("points")))
        if self.maps is not None:
            sinks.append(maps_sink(files["maps"]))
        run(task.pairs(), [*sinks, *self.sinks])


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
    settings = Settings(model, start=start, end=end, fps=fps, overwrite=overwrite, **options)
    job = Annotate(settings, output, points, maps, sinks, view, opacity, quality)
    outcome = run_one(job, source, progress)
    outcome.raise_if_ended_early()
    assert outcome.output
    return Annotated(outcome.output, outcome.frames)


def annotate_batch(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike = ".",
    model: str | SaliencyModel | None = None,
    *,
    recursive: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: bool = False,
    **options: Any,
) -> list[Outcome[None]]:
    """Annotate files, and the files in folders, into the folder `output`.

    Files that are already finished are skipped, unless `overwrite` is set. The work runs on `jobs`
    workers, or on any `executor`, whose workers must see the same paths. Further options are
    `annotate`'s.
    """
    job = Annotate.from_options(output=output, model=model, **options)
    return list(Batch(job, inputs, recursive).run(jobs, executor, progress))
