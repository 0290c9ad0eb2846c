"""The flags and the output that several commands share."""

import argparse
import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any

from .. import console
from ..core import Size
from ..errors import MAX_SIDE
from ..models.registry import DEFAULT_MODEL, MODELS
from ..options import DEFAULT_OPACITY, DEFAULT_SMOOTHING, VIEWS

SOURCE_HELP = "a camera number, a video, an image, a stream URL, or demo"
MAPS_HELP = "write the maps to a .npy file, or as PNGs"


class Status(IntEnum):
    DONE = 0
    FAILED = 1
    WRONG_USAGE = 2
    ENDED_EARLY = 3
    INTERRUPTED = 130


class StoreOnce(argparse.Action):
    """argparse would keep the last of two values, and drop the first in silence."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: Any, value: Any, flag: str | None = None
    ) -> None:
        if hasattr(namespace, self.dest):
            raise argparse.ArgumentError(self, "given twice, and it takes one value")
        setattr(namespace, self.dest, value)


def size(text: str) -> Size:
    match = re.fullmatch(r"([0-9]+)[xX]([0-9]+)", text)
    if not match or not all(1 <= int(side) <= MAX_SIDE for side in match.groups()):
        raise argparse.ArgumentTypeError(f"expected WxH such as 1280x720, 1 to {MAX_SIDE} a side")
    return int(match[1]), int(match[2])


def add_model_flags(parser: argparse.ArgumentParser, repeatable: bool = False) -> None:
    add = parser.add_argument_group("model").add_argument
    add(
        "--model",
        dest="models" if repeatable else "model",
        action="append" if repeatable else StoreOnce,
        type=str.lower,
        choices=MODELS,
        metavar="NAME",
        help=f"{', '.join(MODELS)} (default: {DEFAULT_MODEL}{'; repeatable' * repeatable})",
    )
    add("--weights", metavar="FILE", help="parameters that train wrote")
    add_backbone_flag(add)
    add(
        "--smoothing",
        type=float,
        metavar="S",
        help=f"time constant in seconds; 0 turns it off (default: {DEFAULT_SMOOTHING})",
    )
    add(
        "--center-bias",
        type=float,
        metavar="W",
        help="favour the middle more (try 1), or less: -1 removes the model's own prior",
    )
    add(
        "--prior", metavar="IMAGE", help="multiply the map by this picture; black rules a place out"
    )


def add_backbone_flag(add: Callable[..., object]) -> None:
    add("--backbone", metavar="FOLDER", help="a copy of dino's DINOv2, in place of the download")


def add_points_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("points").add_argument
    add("--points", metavar="FILE", help="write the points to .csv or .jsonl; - prints JSON lines")
    add("--top", type=int, metavar="N", help="how many points to rank (default: 1)")
    add("--target", metavar="IMAGE", help="search for the thing in this picture")


def add_drawing_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("drawing").add_argument
    add(
        "--opacity",
        type=float,
        metavar="A",
        help=f"of the heat, 0 to 1 (default: {DEFAULT_OPACITY})",
    )
    add("--view", choices=VIEWS, help="what to show (default: overlay)")


def add_report_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", dest="as_json", action="store_true", help="print JSON, not a table")
    add("--plot", metavar="FILE", help="draw the results to .png, .svg or .pdf")
    add_overwrite_flag(parser)


def add_overwrite_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace existing outputs")


def print_table(rows: Sequence[Sequence[str]], left_aligned: int = 1) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(width) if index < left_aligned else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        console.say("  ".join(cells).rstrip())
