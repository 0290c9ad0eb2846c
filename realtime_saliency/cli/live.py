import argparse
from typing import Any

from ..errors import OptionError
from . import shared

HELP = "watch a camera, stream or file in a window"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", nargs="?", metavar="SOURCE", help=f"{shared.SOURCE_HELP} (default: 0)")
    add("--record", metavar="FILE", help="also save a video: .mp4, .mov, .mkv or .webm")
    add("--size", type=shared.size, metavar="WxH", help="ask the camera for this size")
    add("--fps", type=float, metavar="N", help="ask the camera for this rate")
    add("--seconds", type=float, metavar="S", help="stop after this long")
    add("--no-window", dest="window", action="store_false", help="run without a display")
    shared.add_overwrite_flag(parser)
    shared.add_model_flags(parser, repeatable=True)
    shared.add_points_flags(parser)
    shared.add_drawing_flags(parser)


def run(**options: Any) -> shared.Status:
    from ..viewer.live import live

    is_drawn = options.get("window", True) or "record" in options
    if not is_drawn and (unused := {"view", "opacity"} & set(options)):
        raise OptionError(
            f"with no window or recording nothing is drawn; leave --{min(unused)} out"
        )
    live(model=options.pop("models", None), **options)
    return shared.Status.DONE
