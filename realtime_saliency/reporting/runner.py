"""From the inputs to the page and its numbers."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from ..core import PathLike, SaliencyModel
from ..errors import InputError, OptionError, check_choice, check_count
from ..jobs.batch import Batch
from ..jobs.inputs import Input, find_inputs, is_batch, listed, lone_input
from ..jobs.job import Outcome, run_one
from ..jobs.settings import Settings, files_read_by
from ..options import DEFAULT_RANKED, MAX_JOBS, STANDARD_OUTPUT, PredictorOptions
from ..outputs.atomic import OutputFile, atomic_outputs
from ..outputs.naming import means_folder
from ..sources.opening import SourceLike
from .accuracy import Accuracy
from .regions import Region, Regions, as_regions, regions_by_input
from .results import Report
from .survey import Survey, Surveyed
from .writing import write_page

MAX_INPUTS, MAX_VIDEOS = 2000, 200
# For one input, and for all of a page's together, so that many inputs get smaller copies.
_PIXELS, _PAGE_PIXELS = 16e6, 50e6
_BYTES, _PAGE_BYTES = 12e6, 100e6


def report(
    inputs: SourceLike | Iterable[PathLike],
    output: PathLike | None = None,
    model: str | SaliencyModel | None = None,
    *,
    regions: Regions | None = None,
    start: float | None = None,
    end: float | None = None,
    fps: float | None = None,
    recursive: bool = False,
    jobs: int | None = None,
    overwrite: bool = False,
    progress: bool = False,
    **options: Unpack[PredictorOptions],
) -> Report:
    """Write one page on where people will look in the inputs, and return its numbers.

    `inputs` is any one source, or several files and folders. `regions` is a regions file, a box
    (x, y, width, height) for each name, or `Region`s. Other options are the `report` command's.

    Of several inputs, one that cannot be read is named in `failed`. If a lone input is cut off or
    damaged, the page has what could be read, and `InputEndedEarly` is raised.
    """
    options.setdefault("top", DEFAULT_RANKED)
    settings = Settings(model, start=start, end=end, fps=fps, overwrite=overwrite, **options)
    result, outcomes = write_report(
        listed(inputs), output, settings, as_regions(regions), recursive, jobs, progress
    )
    if len(outcomes) == 1:
        outcomes[0].raise_if_ended_early()
    return result


def write_report(
    sources: Sequence[Any],
    output: PathLike | None,
    settings: Settings,
    regions: Sequence[Region],
    recursive: bool = False,
    jobs: int | None = None,
    progress: bool = False,
    may_spawn: bool = False,
) -> tuple[Report, list[Outcome[Surveyed]]]:
    if not sources:
        raise OptionError("a report needs an input")
    if jobs is not None:
        check_count("jobs", jobs, MAX_JOBS)
    if in_batch := is_batch(sources, settings.fps, recursive):
        items = find_inputs(sources, Survey.command, settings.fps, recursive)
    else:
        items = [lone_input(sources[0], still=False)]
    paths = [item.path or item.name for item in items]
    job = Survey(settings, regions_by_input(regions, paths), *_budgets(items))
    file = _page_file(output, "report" if in_batch else f"{items[0].name}.report")
    with atomic_outputs([file], [*paths, *files_read_by(job)], overwrite=settings.overwrite):
        if in_batch:
            running = Batch(job, paths).run(jobs, progress=progress, may_spawn=may_spawn)
            with closing(running):
                outcomes = list(map(_checked, running))
        else:
            outcomes = [_checked(run_one(job, sources[0], progress))]
        failed = {str(each.input): each.message for each in outcomes if not each.result}
        if not (surveyed := [each.result for each in outcomes if each.result]):
            raise InputError("\n".join(["no input could be read", *failed.values()]))
        numbers = [each.numbers for each in surveyed]
        result = Report(file.path, Accuracy.of(settings), numbers, failed)
        write_page(file, result, surveyed, settings.start or 0)
    return result, outcomes


def _checked(outcome: Outcome[Surveyed]) -> Outcome[Surveyed]:
    """Only now is a video's length certain. A cut-off one keeps the regions that it lost."""
    if not (surveyed := outcome.result):
        return outcome
    if outcome.status == "ended early":
        numbers = replace(surveyed.numbers, ended_early=True)
        return replace(outcome, result=replace(surveyed, numbers=numbers))
    for box in surveyed.boxes:
        box.check_times(surveyed.numbers.input, surveyed.numbers.duration)
    return outcome


def _budgets(items: Sequence[Input]) -> tuple[float, float]:
    videos = sum(not item.still for item in items)
    if len(items) > MAX_INPUTS or videos > MAX_VIDEOS:
        raise OptionError(
            f"one page holds up to {MAX_INPUTS} inputs, {MAX_VIDEOS} of them videos; "
            f"got {len(items)} and {videos}"
        )
    return min(_PIXELS, _PAGE_PIXELS / len(items)), min(_BYTES, _PAGE_BYTES / max(videos, 1))


def _page_file(given: PathLike | None, stem: str) -> OutputFile:
    if str(given) == STANDARD_OUTPUT:
        raise OptionError("the page cannot go to standard output; name a file or a folder")
    if given is None or means_folder(given):
        return OutputFile(Path(given or ".", f"{stem}.html"))
    check_choice("output format", Path(given).suffix.lower(), [".html", ".htm"])
    return OutputFile(Path(given))
