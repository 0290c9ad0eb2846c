import argparse
from typing import Any

from ..errors import OptionError
from ..options import STANDARD_OUTPUT
from . import jobs, shared

HELP = "write the points and the maps, and draw nothing; by default, print JSON lines"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--maps", metavar="FILE|FOLDER", help=shared.MAPS_HELP)
    jobs.add_job_flags(parser)
    shared.add_points_flags(parser)


def run(**options: Any) -> shared.Status:
    from ..prediction import Predict

    if "maps" not in options:
        options.setdefault("points", STANDARD_OUTPUT)
    if "top" in options and "points" not in options:
        raise OptionError("--top ranks points, and none are written; add --points")
    return jobs.run_job(Predict, **options)
