"""`annotate`: a copy of each video or picture with its saliency drawn on."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self, Unpack

from .core import FrameSink, PathLike
from .errors import check_choice
from .jobs.batch import Batch
from .jobs.inputs import Input
from .jobs.job import Job, Outcome, Task, run_one
from .options import DEFAULT_OPACITY, QUALITIES, STANDARD_OUTPUT, PredictorOptions, Quality, View
from .outputs.atomic import OutputFile
from .overlay.overlay import Overlay
from .pipeline import Analyser, run
from .predictor.comparison import Comparer, Model, Models, listed
from .predictor.predictor import predictors_for
from .sinks.formats import COMPRESSION
from .sinks.grid import renderer_for
from .sinks.maps import maps_output, maps_sink
from .sinks.models import ModelPointsSink, OneModelSink, file_name_of, path_for_model
from .sinks.pictures import picture_output, picture_sink
from .sinks.points import SUFFIXES, PointsSink, points_output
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
    compared: tuple[Model, ...] = ()  # all the models, if there are several

    def __post_init__(self) -> None:
        Overlay(self.view, self.opacity)
        check_choice("quality", self.quality, QUALITIES)

    @classmethod
    def from_options(cls, model: Models = None, **options: Any) -> Self:
        models = listed(model)
        compared = models if len(models) > 1 else ()
        return super().from_options(
            model=models[0] if models else None, compared=compared, **options
        )

    def predictor(self, copy_model: bool = False) -> Analyser:
        if not self.compared:
            return super().predictor(copy_model)
        models = deepcopy(self.compared) if copy_model else self.compared
        makers = predictors_for(models, **self.settings.predictor_options)
        return Comparer({name: make() for name, make in makers.items()})

    @property
    def can_leave_process(self) -> bool:
        are_names = all(isinstance(model, str) for model in self.compared)
        return super().can_leave_process and are_names and not self.sinks

    def outputs(self, item: Input) -> dict[str, OutputFile]:
        files = {"picture": picture_output(item.picture_path(self.output, OUR_MARK))}
        if self.points is not None:
            path = item.side_path(self.points, OUR_MARK, SUFFIXES, ".csv", self.output or ".")
            files |= {"points": file} if (file := points_output(path)) else {}
        if self.maps is not None:
            files |= {f"maps {name}": self._maps_output(item, name) for name in self._names}
        return files

    def work(self, task: Task) -> None:
        files, quality = task.outputs, COMPRESSION[self.quality]
        renderer = renderer_for(Overlay(self.view, self.opacity), len(self._names))
        sinks: list[FrameSink] = [picture_sink(files["picture"], task.source, renderer, quality)]
        if self.points is not None:
            sinks.append((ModelPointsSink if self.compared else PointsSink)(files.get("points")))
        for name in self._names if self.maps is not None else ():
            sink = maps_sink(files[f"maps {name}"])
            sinks.append(OneModelSink(sink, name) if self.compared else sink)
        run(task.pairs(), [*sinks, *self.sinks])

    @cached_property
    def _names(self) -> list[str]:
        """A lone model goes unnamed."""
        return list(predictors_for(self.compared)) if self.compared else [""]

    def _maps_output(self, item: Input, name: str) -> OutputFile:
        assert self.maps is not None
        mark = f".{file_name_of(name)}{OUR_MARK}" if name else OUR_MARK
        usual = ".png" if item.still else "/"
        path = item.side_path(self.maps, mark, [".npy"], usual, self.output or ".")
        if name and not item.in_batch and str(path) != STANDARD_OUTPUT:
            path = path_for_model(path, file_name_of(name))
        return maps_output(path, item.still)


@dataclass(frozen=True)
class Annotated:
    output: Path
    frames: int


def annotate(
    source: SourceLike,
    output: PathLike | None = None,
    model: Models = None,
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

    The options are those of the `annotate` command. A list of models gives a grid, and `sinks` adds
    your own. If the input is cut off or damaged, what could be read is written and
    `InputEndedEarly` is raised.
    """
    job = Annotate.from_options(
        model,
        output=output,
        points=points,
        maps=maps,
        sinks=sinks,
        view=view,
        opacity=opacity,
        quality=quality,
        start=start,
        end=end,
        fps=fps,
        overwrite=overwrite,
        **options,
    )
    outcome = run_one(job, source, progress)
    outcome.raise_if_ended_early()
    assert outcome.output
    return Annotated(outcome.output, outcome.frames)


def annotate_batch(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike = ".",
    model: Models = None,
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
