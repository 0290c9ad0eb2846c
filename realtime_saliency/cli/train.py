import argparse
from typing import Any

from .. import console
from ..models.registry import LEARNED
from . import shared
from .evaluate import add_table_flags

HELP = "learn a model's parameters from your own pictures or gaze data"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", choices=LEARNED, metavar="MODEL", help=", ".join(LEARNED))
    add("data", nargs="+", metavar="DATA", help="folders of pictures, or gaze data sets")
    add("-o", "--output", required=True, metavar="FILE", help="the weights file to write")
    add("--seed", type=int, metavar="N", help="default: 0")
    shared.add_overwrite_flag(parser)
    add = parser.add_argument_group("fused and dino, which learn from gaze").add_argument
    add("--steps", type=int, metavar="N", help="how long to train (default: by the data)")
    add(
        "--leave-out",
        action="append",
        metavar="PATTERN",
        help="keep stimuli such as 'myset/test_*' for testing; repeatable",
    )
    add(
        "--validate",
        action="append",
        metavar="PATTERN",
        help="fit only the prior and the sharpness to these (default: every tenth); repeatable",
    )
    add(
        "--unlabelled",
        action="append",
        metavar="FOLDER",
        help="fused: pictures and videos with no gaze, on which dino teaches it; repeatable",
    )
    add("--cache", metavar="FOLDER", help="keep features and checkpoints here for later runs")
    shared.add_backbone_flag(add)
    add_table_flags(add)


def run(**options: Any) -> shared.Status:
    from ..training.train import train

    train(progress=True, **options)
    console.say(options["output"])
    return shared.Status.DONE
