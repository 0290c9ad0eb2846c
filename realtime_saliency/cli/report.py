import argparse
import json
import logging
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import console
from ..options import DEFAULT_RANKED
from . import jobs as job_flags
from . import shared

HELP = "write one page that says how much attention each region gets, and compare versions"

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE.html", help="default: NAME.report.html, or report.html")
    add(
        "--region",
        dest="typed",
        action="append",
        metavar="NAME=X,Y,W,H",
        help="a box in pixels, on every input; repeatable. Or draw it on the page",
    )
    add("--regions", type=Path, metavar="FILE", help="a table of boxes, as the page saves it")
    add("--json", dest="as_json", action="store_true", help="print JSON, not a table")
    add("--top", type=int, metavar="N", help=f"how many points to rank (default: {DEFAULT_RANKED})")
    job_flags.add_job_flags(parser)


def run(
    inputs: list[str],
    output: str | None = None,
    typed: Sequence[str] = (),
    regions: Path | None = None,
    as_json: bool = False,
    recursive: bool = False,
    jobs: int | None = None,
    top: int = DEFAULT_RANKED,
    **options: Any,
) -> shared.Status:
    from ..jobs.settings import Settings
    from ..reporting.regions import as_regions, parse_region
    from ..reporting.runner import write_report

    boxes = [*as_regions(regions), *map(parse_region, typed)]
    sources, settings = job_flags.expanded(inputs), Settings(top=top, **options)
    report, outcomes = write_report(
        sources, output, settings, boxes, recursive, jobs, progress=True, may_spawn=True
    )
    if as_json:
        console.say(json.dumps(report.as_dict()))
    else:
        for names, rows in report.tables():
            shared.print_table(rows, names)
            console.say("")
        console.say(textwrap.fill(report.accuracy.sentence(), 100))
    _log.info("Wrote %s", report.output)
    if len(outcomes) > 1:
        return job_flags.summarise(outcomes)
    outcomes[0].raise_if_ended_early()
    return shared.Status.DONE
