import argparse
from typing import Any

from .. import console
from ..models.registry import LEARNED
from . import shared

HELP = "learn a model's parameters from your own pictures or gaze data"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", choices=LEARNED, metavar="MODEL", help=", ".join(LEARNED))
    add("data", nargs="+", metavar="DATA", help="folders of pictures; for fused, gaze data sets")
    add("-o", "--output", required=True, metavar="FILE", help="the weights file to write")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--steps", type=int, metavar="N", help="fused: how long to train (default: by the data)")
    add(
        "--leave-out",
        action="append",
        metavar="PATTERN",
        help="fused: keep stimuli such as 'myset/test_*' for testing; repeatable",
    )
    shared.add_overwrite_flag(parser)


def run(**options: Any) -> shared.Status:
    from ..training.train import train

    train(progress=True, **options)
    console.say(options["output"])
    return shared.Status.DONE
