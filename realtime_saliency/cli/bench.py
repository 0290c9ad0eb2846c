import argparse
import json
from typing import Any

from .. import console
from ..options import files_named
from . import shared

HELP = "time each stage of the loop, with no window"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", nargs="?", metavar="SOURCE", help=f"{shared.SOURCE_HELP} (default: demo)")
    add("--size", dest="sizes", action="append", type=shared.size, metavar="WxH", help="repeatable")
    add("--threads", type=int, metavar="N", help="for the decoder and OpenCV (default: 1)")
    shared.add_report_flags(parser)
    shared.add_model_flags(parser, repeatable=True)


def run(
    as_json: bool = False, plot: str | None = None, overwrite: bool = False, **options: Any
) -> shared.Status:
    from ..outputs.atomic import atomic_outputs
    from ..plots import plot_file, plot_timing
    from ..timing import bench

    files = [plot_file(plot)] if plot else []
    with atomic_outputs(files, files_named(options), overwrite=overwrite):
        report = bench(**options)
        if as_json:
            console.say(json.dumps(report, indent=2))
        else:
            _print(report)
        for file in files:
            plot_timing(report, file)
    return shared.Status.DONE


def _print(report: dict[str, Any]) -> None:
    console.say(", ".join(f"{name} {value}" for name, value in report["machine"].items()))
    console.say(
        f"source {report['source']}, threads {report['threads']}; times are p50/p99 in ms\n"
    )
    stages = list(report["results"][0]["stages"])
    rows = [["model", "size", "fps", "with decode", *stages, "warm-up"]]
    for result in report["results"]:
        rates = (f"{result[key]:.0f}" for key in ("fps", "fps_with_decode"))
        times = ("{p50_ms:.2f}/{p99_ms:.2f}".format(**result["stages"][name]) for name in stages)
        rows.append(
            [result["model"], result["size"], *rates, *times, f"{result['warm_up_ms']:.0f}"]
        )
    shared.print_table(rows)
