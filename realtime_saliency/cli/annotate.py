import argparse
import logging
from collections import Counter
from pathlib import Path
from typing import Any

from ..errors import check_count
from ..options import MAX_JOBS, QUALITIES, STANDARD_OUTPUT
from ..sources.names import DEMO
from . import shared
from .shared import Status

HELP = "draw the heat and the points on videos and pictures"

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="videos, images, folders, a URL, or demo")
    add("-o", "--output", metavar="FILE|FOLDER", help="default: NAME.saliency.EXT, here")
    add("--maps", metavar="FILE|FOLDER", help="write the maps to a .npy file, or as PNGs")
    add("--start", type=float, metavar="S", help="begin at this time in seconds")
    add("--end", type=float, metavar="S", help="stop at this time in seconds")
    add("--fps", type=float, metavar="N", help="read a folder as one video at this rate")
    add("--quality", choices=QUALITIES, help="speed against size and fidelity (default: normal)")
    add("--jobs", type=int, metavar="N", help="how many files to work on at once")
    shared.add_overwrite_flag(parser)
    shared.add_model_flags(parser)
    shared.add_drawing_flags(parser)


def run(inputs: list[str], jobs: int | None = None, **options: Any) -> Status:
    if jobs is not None:
        check_count("jobs", jobs, MAX_JOBS)
    is_folder = Path(inputs[0]).is_dir() and inputs[0] != DEMO
    if len(inputs) > 1 or (is_folder and "fps" not in options):
        return _run_batch(inputs, jobs, options)
    from ..annotation.single import annotate

    result = annotate(inputs[0], progress=True, **options)
    if options.get("points") == STANDARD_OUTPUT:
        _log.info("Wrote %s", result.output)
    else:
        print(result.output)
    return Status.DONE


def _run_batch(inputs: list[str], jobs: int | None, options: dict[str, Any]) -> Status:
    from ..annotation.batch import annotate_batch

    outcomes = annotate_batch(inputs, jobs=jobs, progress=True, **options)
    for outcome in sorted(outcomes, key=lambda each: each.status != "skipped"):
        if outcome.status in ("done", "ended early"):
            print(outcome.output)
        if outcome.message:
            name = "" if str(outcome.input) in outcome.message else f"{outcome.input}: "
            _log.error("%s: %s%s", outcome.status, name, outcome.message)
    counts = Counter(outcome.status for outcome in outcomes)
    _log.info(", ".join(f"{count} {status}" for status, count in sorted(counts.items())))
    if counts["failed"]:
        return Status.FAILED
    return Status.ENDED_EARLY if counts["ended early"] else Status.DONE
