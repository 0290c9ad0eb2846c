import argparse
from typing import Any

from ..errors import OptionError
from ..options import QUALITIES
from . import jobs, shared

HELP = "draw the heat and the points on videos and pictures"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE|FOLDER", help="default: NAME.saliency.EXT, here")
    add("--maps", metavar="FILE|FOLDER", help=shared.MAPS_HELP)
    add("--quality", choices=QUALITIES, help="speed against size and fidelity (default: normal)")
    jobs.add_job_flags(parser, repeatable_model=True)
    shared.add_points_flags(parser)
    shared.add_drawing_flags(parser)


def run(**options: Any) -> shared.Status:
    from ..annotation import Annotate

    if options.get("view") == "heatmap" and "opacity" in options:
        raise OptionError("the heatmap view has no picture to show through; leave --opacity out")
    return jobs.run_job(Annotate, model=options.pop("models", None), **options)
