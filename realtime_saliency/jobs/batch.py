"""Any job on many files. One bad file does not stop the rest, and finished work is not redone."""

import os
import threading
import uuid
from collections.abc import Generator, Iterable
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic

from .. import interrupts
from ..core import PathLike
from ..errors import InputError, OptionError, OutputError, SaliencyError, check_count
from ..options import MAX_JOBS
from ..outputs.atomic import OutputFile, check_apart
from ..outputs.marks import Mark, digest_of_files, read_mark
from ..pipeline import Analyser
from ..progress import progress_bar
from ..sources.base import Source
from ..sources.folders import is_folder
from ..sources.opening import open_source
from .inputs import Input, check_recursive, find_inputs
from .job import Job, Outcome, Result, carry_out
from .settings import digest_of_options, files_read_by
from .workers import Workers, usual_workers

_loaded = threading.local()  # this worker's predictor, and the batch that it is for


class Batch(Generic[Result]):
    """Finds the inputs, and refuses wrong options and clashing outputs before any work starts."""

    def __init__(
        self, job: Job[Result], inputs: PathLike | Iterable[PathLike], recursive: bool = False
    ) -> None:
        given = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
        if (fps := job.settings.fps) is not None:
            check_recursive(fps, recursive)
            if not any(map(is_folder, given)):
                raise OptionError("--fps is for folders of frames, and no input is one")
        self.inputs = find_inputs(given, job.command, fps, recursive)
        self.files_read = [*filter(None, (item.path for item in self.inputs)), *files_read_by(job)]
        usable = (item for item in self.inputs if not item.trouble)
        check_apart((file for i in usable for file in job.outputs(i).values()), self.files_read)
        self._predictor = job.predictor(copy_model=True) if job.needs_model else None
        self._worker = _Worker(job, digest_of_options(job), uuid.uuid4().hex)

    def run(
        self,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
        may_spawn: bool = False,
    ) -> Generator[Outcome[Result], None, None]:
        """Yield each input's outcome, in order. Close this to stop the work.

        `may_spawn` says that the main module can be imported again, as a new process needs.
        """
        if jobs is not None:
            check_count("jobs", jobs, MAX_JOBS)
            if executor:
                raise OptionError("an executor has its own number of workers; leave jobs out")
        ready: dict[int, Outcome[Result]] = {}
        label, due = self._worker.job.command, 0
        with (
            progress_bar(progress, label, total=len(self.inputs), unit="file") as bar,
            closing(self._numbered_outcomes(jobs, executor, may_spawn)) as outcomes,
        ):
            for number, outcome in outcomes:
                ready[number] = outcome
                bar.update()
                while due in ready:
                    yield ready.pop(due)
                    due += 1

    def _numbered_outcomes(
        self, jobs: int | None, executor: Executor | None, may_spawn: bool
    ) -> Generator[tuple[int, Outcome[Result]], None, None]:
        """Photographs first, then videos, since each kind has its own best workers."""
        worker = self._worker
        _loaded.batch, _loaded.predictor = worker.batch, self._predictor  # A fork inherits it.
        try:
            for still in (True, False):
                group = {at: item for at, item in enumerate(self.inputs) if item.still == still}
                # A video keeps several cores busy by itself, and a photograph one.
                count = jobs or (usual_workers() if still else 1)
                in_processes = still and worker.job.can_leave_process
                workers = Workers(count, in_processes, may_spawn, executor)
                with closing(workers.map(worker, list(group.values()), _fatal)) as outcomes:
                    yield from zip(group, outcomes, strict=True)
        finally:
            vars(_loaded).clear()


@dataclass(frozen=True)
class _Worker(Generic[Result]):
    """What is sent to another thread, process or machine, to be called with each input."""

    job: Job[Result]
    options: str  # their digest
    batch: str

    def __call__(self, item: Input) -> Outcome[Result]:
        interrupts.check()
        files = [] if item.trouble else list(self.job.outputs(item).values())
        try:
            return self._attempt(item, files)
        except OptionError:
            raise
        except Exception as error:
            return _failure(item, error, files[0].path if files else None)

    def _attempt(self, item: Input, files: list[OutputFile]) -> Outcome[Result]:
        assert item.path
        if item.trouble:
            raise InputError(item.trouble)
        settings = self.job.settings
        opened = open_source(item.path, fps=settings.fps if is_folder(item.path) else None)
        mark = None if settings.overwrite else self._own_mark(files, opened)
        if mark and all(file.existing() for file in files) and not self.job.needs_result:
            output = files[0].path
            if mark.is_whole:
                return Outcome(item.path, output, "skipped", f"{output} is finished")
            cause = f"{item.path} is cut off or damaged, and {output} has what could be read"
            return Outcome(item.path, output, "ended early", cause)
        overwrite = settings.overwrite or mark is not None
        return carry_out(self.job, item, opened, self._predictor(), self.options, overwrite)

    def _own_mark(self, files: list[OutputFile], source: Source) -> Mark | None:
        """The mark of this very work, or None if it is not begun. Other files are refused."""
        if not (files and (existing := files[0].existing())):
            return None
        mark, path = read_mark(existing[0]), files[0].path
        if mark is None:
            cause = "exists, and is not known as finished work"
        elif mark.input != digest_of_files(source.info.paths):
            cause = "was made from another file"
        elif (mark.command, mark.options) != (self.job.command, self.options):
            cause = "was made with other options"
        elif others := [file.path for file in files[1:] if not _is_among(file, mark)]:
            path, cause = others[0], f"was not made with {path}"
        else:
            return mark
        raise OutputError(f"{path} {cause}; use another folder, or --overwrite")

    def _predictor(self) -> Analyser | None:
        if self.job.needs_model and getattr(_loaded, "batch", None) != self.batch:
            _loaded.predictor = self.job.predictor(copy_model=True)
            _loaded.batch = self.batch
        return getattr(_loaded, "predictor", None)


def _is_among(file: OutputFile, mark: Mark) -> bool:
    return not (existing := file.existing()) or digest_of_files(existing) in mark.companions


def _fatal(item: Input) -> Outcome[Any]:
    return _failure(item, SaliencyError("its process died, perhaps for lack of memory"))


def _failure(item: Input, error: Exception, output: Path | None = None) -> Outcome[Any]:
    assert item.path
    cause = str(error) if isinstance(error, SaliencyError | OSError) else repr(error)
    return Outcome(
        item.path, output, "failed", "\n".join([cause, *getattr(error, "__notes__", ())])
    )
