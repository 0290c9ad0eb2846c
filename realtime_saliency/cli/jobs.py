"""The flags and the running of any per-file command."""

import argparse
import glob
import logging
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .. import console
from ..errors import check_count, without_passwords
from ..options import MAX_JOBS, STANDARD_OUTPUT
from ..sources.names import is_url
from . import shared
from .shared import Status

if TYPE_CHECKING:
    from ..jobs.job import Job, Outcome

_log = logging.getLogger(__name__)


def add_job_flags(parser: argparse.ArgumentParser, repeatable_model: bool = False) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="videos, images, folders, a URL, or demo")
    add = parser.add_argument_group("reading and batches").add_argument
    add("--start", type=float, metavar="S", help="begin at this time in seconds")
    add("--end", type=float, metavar="S", help="stop at this time in seconds")
    add("--fps", type=float, metavar="N", help="read a folder as one video at this rate")
    add("--recursive", action="store_true", help="go into subfolders, and keep their tree")
    add("--jobs", type=int, metavar="N", help="how many files to work on at once")
    shared.add_overwrite_flag(parser)
    shared.add_model_flags(parser, repeatable_model)


def run_job(
    kind: "type[Job[Any]]",
    inputs: list[str],
    jobs: int | None = None,
    recursive: bool = False,
    **options: Any,
) -> Status:
    """Run a command on its inputs, print what it wrote, and name what went wrong."""
    from ..jobs.batch import Batch
    from ..jobs.inputs import is_batch
    from ..jobs.job import run_one

    if jobs is not None:
        check_count("jobs", jobs, MAX_JOBS)
    job, inputs = kind.from_options(**options), expanded(inputs)
    prints_data = STANDARD_OUTPUT in options.values()
    progress = not (prints_data and sys.stdout.isatty())  # The bar would garble the lines.

    def announce(path: object) -> None:
        if path and prints_data:
            _log.info("Wrote %s", path)
        elif path:
            console.say(path)

    if not is_batch(inputs, job.settings.fps, recursive):
        outcome = run_one(job, inputs[0], progress)
        announce(outcome.output)
        outcome.raise_if_ended_early()
        return Status.DONE
    batch, ended = Batch(job, inputs, recursive), []

    def noted(outcomes: Iterable["Outcome[Any]"]) -> Iterator["Outcome[Any]"]:
        for outcome in outcomes:
            ended.append(replace(outcome, result=None))
            yield outcome

    with closing(batch.run(jobs, progress=progress, may_spawn=True)) as outcomes:
        gathered = job.gather(noted(outcomes), batch.files_read)
        ended += outcomes  # whatever it did not ask for
    for each in ended:
        announce(each.output if each.status in ("done", "ended early") else None)
    announce(gathered)
    return summarise(ended)


def expanded(inputs: list[str]) -> list[str]:
    """Windows' shells leave `*.mp4` to the program. Brackets are too common in names to count."""
    names = []
    for name in inputs:
        is_pattern = {"*", "?"} & set(name) and not (is_url(name) or os.path.lexists(name))
        matches = glob.glob(name.replace("[", "[[]")) if is_pattern else []  # noqa: PTH207
        names += sorted(matches) or [name]
    return names


def summarise(outcomes: "list[Outcome[Any]]") -> Status:
    """Name each file of a batch that was not simply done, and count them all."""
    for outcome in sorted(outcomes, key=lambda each: each.status != "skipped"):
        if outcome.message:
            name = without_passwords(str(outcome.input))
            name = "" if name in outcome.message else f"{name}: "
            _log.error("%s: %s%s", outcome.status, name, outcome.message)
    counts = Counter(outcome.status for outcome in outcomes)
    _log.info(", ".join(f"{count} {status}" for status, count in sorted(counts.items())))
    if counts["failed"]:
        return Status.FAILED
    return Status.ENDED_EARLY if counts["ended early"] else Status.DONE
