"""A per-file command, and running it on one input."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

from ..errors import InputEndedEarly, writing
from ..outputs.atomic import OutputFile, atomic_outputs
from ..outputs.marks import Mark, digest_of_files, write_mark
from ..pipeline import Analyser, Pairs, analysed
from ..progress import progress_bar
from ..sources.base import Frames, Sound, Source, Wrapper
from ..sources.excerpt import excerpt
from ..sources.opening import SourceLike, open_source
from ..sources.realtime import Feed
from .inputs import Input, lone_input
from .settings import Settings, digest_of_options, files_read_by

Result = TypeVar("Result")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job(ABC, Generic[Result]):
    """What a command does with each input. A subclass adds its own options as fields.

    Fields that say only where outputs go have `compare=False`. The others tell finished work from
    other work, and any of them that is a `Path` is a file to be read, and never replaced.
    """

    command: ClassVar[str]
    settings: Settings

    @classmethod
    def from_options(cls, **options: Any) -> Self:
        """From one flat set of options, as flags and keywords come."""
        shared = {each.name for each in fields(Settings)} & set(options)
        return cls(Settings(**{name: options.pop(name) for name in shared}), **options)

    def outputs(self, item: Input) -> dict[str, OutputFile]:
        """The files to write for this input, by role. The first carries the mark."""
        return {}

    @abstractmethod
    def work(self, task: "Task") -> Result:
        """Write `task.outputs`. The result must pickle, since it may come from another process."""

    def gather(self, outcomes: Iterable["Outcome[Result]"], read: list[Path]) -> Path | None:
        """Write any one output of a whole batch, as its outcomes arrive, and return its path.

        `read` is the files that the batch reads, for `atomic_outputs`.
        """
        return None

    def predictor(self, copy_model: bool = False) -> Analyser:
        return self.settings.predictor(copy_model)

    @property
    def needs_model(self) -> bool:
        return True

    @property
    def needs_result(self) -> bool:
        """Whether a batch runs an input for its result even if its outputs are finished."""
        return False

    @property
    def can_leave_process(self) -> bool:
        """A user's own objects stay in the user's process."""
        return isinstance(self.settings.model, str | None)


@dataclass(frozen=True)
class Task:
    """One input, open. If it is cut off or damaged, its frames just end. The outcome says so."""

    input: Input
    source: Source
    outputs: dict[str, OutputFile]
    predictor: Analyser | None

    def pairs(self) -> Pairs:
        assert self.predictor, "this job said that it needs no model"
        return analysed(self.source, self.predictor)


@dataclass(frozen=True)
class Outcome(Generic[Result]):
    input: Path
    output: Path | None  # the first, if the job has any
    status: Literal["done", "skipped", "ended early", "failed"]
    message: str = ""
    result: Result | None = None
    frames: int = 0

    def raise_if_ended_early(self) -> None:
        if self.status == "ended early":
            raise InputEndedEarly(self.message)


def run_one(job: Job[Result], source: SourceLike, progress: bool = False) -> Outcome[Result]:
    """Run a job on any source. A failure is raised, and an input that ends early is an outcome."""
    predictor = job.predictor() if job.needs_model else None
    options = digest_of_options(job)
    opened = open_source(source, fps=job.settings.fps, every_frame=True)
    item = lone_input(source, opened.info.still)
    outcome = carry_out(job, item, opened, predictor, options, job.settings.overwrite, progress)
    if isinstance(opened, Feed) and opened.dropped:
        _log.warning("%s is live: left out %d frames", opened.info.name, opened.dropped)
    return outcome


def carry_out(
    job: Job[Result],
    item: Input,
    opened: Source,
    predictor: Analyser | None,
    options: str,
    overwrite: bool,
    progress: bool = False,
) -> Outcome[Result]:
    """Do the work between atomic outputs, and mark them with the digest of the `options`."""
    source = _Reading(excerpt(opened, job.settings.start, job.settings.end), job.command, progress)
    outputs = job.outputs(item)
    files, paths = list(outputs.values()), opened.info.paths
    with atomic_outputs(files, [*paths, *files_read_by(job)], overwrite=overwrite):
        result = job.work(Task(item, source, outputs, predictor))
        if files and paths and files[0].has_content:
            companions = tuple(digest_of_files(file.leftovers()) for file in files[1:])
            mark = Mark(job.command, digest_of_files(paths), options, companions, not source.damage)
            with writing(files[0].path):
                write_mark(files[0].leftovers()[0], mark)
    return Outcome(
        item.path or Path(opened.info.name),
        files[0].path if files else None,
        "ended early" if source.damage else "done",
        source.damage,
        result,
        source.count,
    )


class _Reading(Wrapper):
    """Counts the frames, shows progress, and notes damage, so that stages end as usual."""

    def __init__(self, source: Source, label: str, progress: bool) -> None:
        super().__init__(source)
        self._label, self._progress = label, progress and not source.info.still
        self.count, self.damage = 0, ""

    def sound(self) -> Sound | None:
        sound = self.source.sound()
        return sound and replace(sound, on_loss=self._note_loss)

    def _note_loss(self, message: str) -> None:
        self.damage = self.damage or message

    def read(self, start: float, end: float) -> Frames:
        info, self.count = self.info, 0
        total = max(1, round(info.duration * info.rate)) if info.duration else None
        try:
            with closing(iter(self.source)) as frames, ExitStack() as stack:
                for self.count, frame in enumerate(frames, 1):
                    if self._progress and self.count == 1:  # A bad input shows no bar.
                        bar = progress_bar(True, self._label, total=total, unit="frame")
                        stack.enter_context(bar)
                        self._label += ", second pass"  # for a job that reads its input again
                    yield frame
                    if self._progress:
                        bar.update()
        except InputEndedEarly as error:
            self.damage = str(error)
