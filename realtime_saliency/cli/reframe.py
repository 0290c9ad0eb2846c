import argparse
from typing import Any

from ..options import QUALITIES
from . import jobs, shared

HELP = "crop videos and pictures to any shape, keeping what people look at"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE|FOLDER", help="default: NAME.9x16.EXT, here")
    add("--aspect", metavar="W:H", help="default: that of --size or --use-crops, or else 9:16")
    add("--size", type=shared.size, metavar="WxH", help="scale the crop to this")
    add("--quality", choices=QUALITIES, help="size against fidelity (default: normal)")
    add("--crops", metavar="FILE", help="write each frame's box to .csv")
    add("--use-crops", metavar="FILE", help="take the boxes from .csv, and run no model")
    jobs.add_job_flags(parser)


def run(**options: Any) -> shared.Status:
    from ..reframing.job import Reframe

    return jobs.run_job(Reframe, **options)
