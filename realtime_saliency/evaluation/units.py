"""Refusing a table whose numbers cannot be in the units that it was read in.

Fractions read as pixels, or seconds as milliseconds, are still valid numbers, and would give a
score that means nothing. Nothing is guessed here: the user is told which option to give.
"""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from .gaze import OUTSIDE, Dataset, Stimulus
from .table import LONGEST_FIXATION, GazeTable

_ENOUGH = 20  # fixations; a stimulus with as many is judged alone too, as tables get joined
_USUAL_LENGTH = 60  # seconds, for a video that states none


def check(table: GazeTable, dataset: Dataset) -> None:
    kept = sum(len(each.fixations) for each in dataset.stimuli)
    if table.units in ("fraction", "percent") and dataset.skipped[OUTSIDE] > kept:
        raise InputError(
            f"{table.path}: read as {table.units}, most fixations lie outside the picture; "
            "check --units"
        )
    alone = [[each] for each in dataset.stimuli if len(each.fixations) >= _ENOUGH]
    for group in filter(None, [dataset.stimuli, *alone]):
        videos = [each for each in group if not each.source.info.still]
        if doubt := _doubt_of_places(group, table) or (videos and _doubt_of_times(videos, table)):
            where = "" if group is dataset.stimuli else f" on {group[0].name}"
            raise InputError(f"{table.path}: the fixations{where} {doubt}")


def _doubt_of_places(stimuli: Sequence[Stimulus], table: GazeTable) -> str:
    if table.units == "fraction" or (table.units == "pixel" and table.units_were_given):
        return ""
    is_percent = table.units == "percent"
    written = np.vstack([each.fixations * (100 if is_percent else each.size) for each in stimuli])
    if np.median(written.max(axis=1)) <= 1.5:
        return (
            "mostly lie within 0 to 1. If they are shares of the picture, give --units fraction; "
            "if they are in pixels, --units pixel"
        )
    # People look about the middle, so percentages centre near 50 however large the picture is.
    is_large = np.median([max(each.size) for each in stimuli]) >= 200
    is_centred = (abs(np.median(written, axis=0) - 50) <= 35).all()
    if not table.units and is_large and is_centred and np.mean(written.max(axis=1) <= 110) > 0.9:
        return (
            "nearly all lie within 0 to 100. If they are percentages, give --units percent; "
            "if they are in pixels, --units pixel"
        )
    return ""


def _doubt_of_times(videos: Sequence[Stimulus], table: GazeTable) -> str:
    # As shares of its video, a viewer's starts run from 0 to 1; in the wrong unit, 1000 times less.
    starts = np.hstack([v.spans[:, 0] / (v.source.info.duration or _USUAL_LENGTH) for v in videos])
    duration = np.median(np.hstack([np.diff(each.spans)[:, 0] for each in videos]))
    if np.median(starts) > 100:
        return (
            "start long after the video ends. Times count from each video's first frame; "
            "if they do, check --time-units"
        )
    if table.time_units_were_given:
        if duration > LONGEST_FIXATION:
            return (
                f"would last {duration:g} s. For starts in seconds and durations in "
                "milliseconds, give --time-units s,ms"
            )
        return ""
    short_starts = 0 < np.quantile(starts, 0.9) < 0.002
    short_durations = 0 < duration < 0.00199 and not np.isclose(duration, 0.001)  # 1 kHz samples
    if short_starts or short_durations:
        units = "s" if short_starts and duration < 0.005 else "s,ms" if short_starts else "ms,s"
        return (
            f"{'all start at once' if short_starts else 'last under 2 ms'}. If their times are in "
            f"seconds, give --time-units {units} (the starts' unit, then any other for the "
            "durations); if in milliseconds, --time-units ms"
        )
    return ""
