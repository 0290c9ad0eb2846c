"""Annotating many files. One bad file does not stop the rest."""

import os
from collections.abc import Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .. import interrupts
from ..core import PathLike
from ..errors import InputEndedEarly, InputError, OptionError, SaliencyError, check_count
from ..options import MAX_JOBS, STANDARD_OUTPUT
from ..predictor.predictor import Predictor
from ..progress import progress_bar
from ..sinks import points as points_files
from ..sinks.files import OutputFile, check_apart, files_read
from ..sinks.provenance import is_from_another_input
from ..sources import size_if_still
from ..sources.folders import MEDIA_SUFFIXES, OUR_MARK, STILL_SUFFIXES, media_files
from ..sources.names import DEMO, is_url
from .naming import distinct_stems, means_folder, output_name
from .single import annotate, maps_output


@dataclass(frozen=True)
class Outcome:
    input: Path
    output: Path
    status: Literal["done", "skipped", "ended early", "failed"]
    message: str = ""


class _Job(NamedTuple):
    input: Path
    output: Path
    points: Path | None
    maps: Path | None

    def files(self) -> list[OutputFile]:
        files = [OutputFile(path) for path in (self.output, self.points) if path]
        return files + ([maps_output(self.maps)] if self.maps else [])


def annotate_batch(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike = ".",
    model: Any = None,
    *,
    points: PathLike | None = None,
    maps: PathLike | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: bool = False,
    **options: Any,
) -> list[Outcome]:
    """Annotate files, and the files in folders, into the folder `output`.

    Files that are already finished are skipped, unless `overwrite` is set. The work runs on `jobs`
    threads, or on any `executor`, whose workers must see the same paths. Further options are
    `annotate`'s.
    """
    if not means_folder(output):
        raise OptionError(f"with several inputs, the output is a folder; got {output}")
    paths, failures = _expand(
        [inputs] if isinstance(inputs, str | os.PathLike) else inputs, options.get("fps")
    )
    planned = [
        _plan(path, stem, Path(output), points, maps)
        for path, stem in zip(paths, distinct_stems(paths), strict=True)
    ]
    check_apart(
        (file for job in planned for file in job.files()), paths + files_read(None, options)
    )
    # A wrong option is one error, not one for each file.
    own = signature(annotate).parameters
    Predictor(model, **{name: value for name, value in options.items() if name not in own})

    with ExitStack() as stack:
        if executor is None:
            count = _usual_jobs(paths) if jobs is None else check_count("jobs", jobs, MAX_JOBS)
            executor = stack.enter_context(ThreadPoolExecutor(count, "annotate"))
        futures = [executor.submit(_carry_out, job, model, options) for job in planned]
        stack.callback(lambda: [future.cancel() for future in futures])
        bar = stack.enter_context(progress_bar(progress, "annotating", futures, unit="file"))
        return [future.result() for future in bar] + failures


def _expand(inputs: Iterable[PathLike], fps: float | None) -> tuple[list[Path], list[Outcome]]:
    paths: list[Path] = []
    failures = []
    for name in inputs:
        if is_url(name) or name == DEMO:
            raise OptionError("a batch takes files and folders; annotate a URL or demo on its own")
        try:
            is_batch = Path(name).is_dir() and fps is None
            paths += media_files(Path(name), MEDIA_SUFFIXES) if is_batch else [Path(name)]
        except InputError as error:
            failures.append(Outcome(Path(name), Path(), "failed", str(error)))
    return list({path.absolute(): path for path in paths}.values()), failures


def _usual_jobs(paths: list[Path]) -> int:
    """A video keeps several cores busy by itself, and a photograph one."""
    only_stills = all(path.suffix.lower() in STILL_SUFFIXES for path in paths)
    return min(os.cpu_count() or 1, 8) if only_stills else 1


def _plan(
    path: Path, stem: str, folder: Path, points: PathLike | None, maps: PathLike | None
) -> _Job:
    """Points and maps are named like the output. What was given lends its folder and its suffix."""

    def named(given: PathLike | None, suffixes: tuple[str, ...], usual: str) -> Path | None:
        if given is None:
            return None
        if (suffix := Path(given).suffix.lower()) in suffixes:
            place = Path(given).parent if len(Path(given).parts) > 1 else folder
            return place / (stem + OUR_MARK + suffix)
        if str(given) == STANDARD_OUTPUT or not means_folder(given):
            raise OptionError(f"in a batch, give a folder or a {suffixes[0]} name; got {given}")
        return Path(given) / (stem + OUR_MARK + usual)

    still = _is_still(path)
    return _Job(
        path,
        folder / output_name(stem, path, still),
        named(points, points_files.SUFFIXES, ".csv"),
        named(maps, (".npy",), ".png" if still else ""),
    )


def _is_still(path: Path) -> bool:
    try:
        return path.is_file() and size_if_still(path) is not None
    except InputError:  # Its own job will report this.
        return True


def _carry_out(job: _Job, model: Any, options: dict[str, Any]) -> Outcome:
    interrupts.check()
    if not options.get("overwrite") and all(file.existing() for file in job.files()):
        if is_from_another_input(job.output, job.input):
            cause = f"{job.output} was made from another file; use another folder, or --overwrite"
            return Outcome(job.input, job.output, "failed", cause)
        return Outcome(job.input, job.output, "skipped", f"{job.output} exists")
    try:
        # A model object keeps the state of one stream.
        annotate(
            job.input, job.output, deepcopy(model), points=job.points, maps=job.maps, **options
        )
    except InputEndedEarly as error:
        return Outcome(job.input, job.output, "ended early", str(error))
    except OptionError:
        raise
    except Exception as error:
        message = str(error) if isinstance(error, SaliencyError) else repr(error)
        return Outcome(job.input, job.output, "failed", message)
    return Outcome(job.input, job.output, "done")
