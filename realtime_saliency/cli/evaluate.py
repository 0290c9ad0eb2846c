import argparse
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import console
from ..errors import OptionError
from ..options import DEFAULT_GAZE_BLUR, GAZE_UNITS, STANDARD_OUTPUT, files_named
from . import shared

if TYPE_CHECKING:
    from ..evaluation.results import Evaluation

HELP = "score models against human gaze"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("dataset", metavar="DATASET", help="stimuli/ and fixations.csv, or a known video set")
    add("--maps", action="append", metavar="FOLDER", help="score another model's maps; repeatable")
    add("--csv", metavar="FILE", help="write the scores of each stimulus")
    add(
        "--blur",
        type=float,
        metavar="B",
        help=f"of fixations (default: {DEFAULT_GAZE_BLUR} widths)",
    )
    add("--min-fixations", type=int, metavar="N", help="skip frames with fewer (default: 1)")
    shared.add_report_flags(parser)
    shared.add_model_flags(parser, repeatable=True)
    add = parser.add_argument_group("reading the data set").add_argument
    add(
        "--stimuli",
        action="append",
        metavar="PATTERN",
        help="take only these, such as 'beach*' or 601-700 (repeatable)",
    )
    add_table_flags(add)


def add_table_flags(add: Callable[..., object]) -> None:
    add(
        "--columns",
        action="extend",
        type=_pairs,
        metavar="OURS=THEIRS,...",
        help="the table's own headings for stimulus, x, y, start_ms, and duration_ms or end_ms",
    )
    add("--units", type=str.lower, choices=GAZE_UNITS, help="of x and y (default: pixel)")
    add(
        "--time-units",
        type=str.lower,
        metavar="UNIT",
        help="ms (the default), s, us or ns; s,ms means starts in s and durations in ms",
    )


def _pairs(text: str) -> list[tuple[str, str]]:
    parts = [part.partition("=") for part in re.split(r",(?=\s*\w+\s*=)", text)]
    if not all(ours.strip() and theirs.strip() for ours, _, theirs in parts):
        raise argparse.ArgumentTypeError("expected OURS=THEIRS,... such as x=FPOGX,y=FPOGY")
    return [(ours.strip(), theirs.strip()) for ours, _, theirs in parts]


def run(
    as_json: bool = False,
    plot: str | None = None,
    csv: str | None = None,
    overwrite: bool = False,
    **options: Any,
) -> shared.Status:
    from ..evaluation.runner import evaluate
    from ..outputs.atomic import OutputFile, atomic_outputs
    from ..plots import plot_evaluation, plot_file

    if as_json and csv == STANDARD_OUTPUT:
        raise OptionError("--json and --csv - both want standard output; give --csv a file")
    figure = plot_file(plot) if plot else None
    table = OutputFile(Path(csv)) if csv and csv != STANDARD_OUTPUT else None
    dataset = Path(options["dataset"])
    inputs = [*files_named(options), *dataset.glob("[Ff]ixations.*"), *dataset.glob("*/*")]
    inputs += (path for folder in options.get("maps", ()) for path in Path(folder).glob("*.png"))
    with atomic_outputs([file for file in (figure, table) if file], inputs, overwrite=overwrite):
        result = evaluate(progress=True, **options)
        if csv == STANDARD_OUTPUT:
            console.say(result.as_csv(), end="")
        elif as_json:
            console.say(json.dumps(result.as_json(), indent=2))
        else:
            _print(result)
        if table:
            table.write_bytes(result.as_csv().encode())
        if figure:
            plot_evaluation(result, figure)
    return shared.Status.ENDED_EARLY if result.damaged else shared.Status.DONE


def _print(result: "Evaluation") -> None:
    console.say(
        f"{result.stimuli} stimuli, {result.frames} frames; below each score, its 95% interval\n"
    )
    rows = [["model", *result.models["center"]]]
    for name, scores in result.models.items():
        rows.append([name, *(f"{score:.3f}" for score in scores.values())])
        rows.append(
            ["", *("{:.2f}..{:.2f}".format(*span) for span in result.intervals[name].values())]
        )
    shared.print_table(rows)
    errors = ", ".join(f"{name} {error:.3f}" for name, error in result.shuffled_kl_errors.items())
    console.say(f"\nHigher is better, except for kl. Standard error of shuffled_kl: {errors}")
