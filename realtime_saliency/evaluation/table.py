"""The table of fixations: which of its columns are which, and in what units."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..core import Size
from ..errors import InputError, OptionError, check_choice
from ..options import GAZE_UNITS
from ..tables import SECONDS_IN, read_table

Columns: TypeAlias = Mapping[str, str] | Iterable[tuple[str, str]]

LONGEST_FIXATION = 20  # seconds; a median duration above this is in some other unit

_TIMES = ("start", "duration", "end")
_ADVICE = "Say which are which, as in --columns stimulus=MEDIA_NAME,x=FPOGX,y=FPOGY"
_FROM_THE_BOTTOM = "norm_pos_y"  # Pupil Core's heading; its origin is the bottom left corner.


class TableFormat(NamedTuple):
    """What the user has said of the table. An empty unit is left to the table's headings."""

    columns: Mapping[str, str] = {}
    units: str = ""
    start_units: str = ""
    duration_units: str = ""

    @classmethod
    def checked(cls, columns: Columns, units: str | None, time_units: str | None) -> Self:
        known = ("stimulus", "x", "y", "start_ms", "duration_ms", "end_ms", *_TIMES)
        pairs = list(columns.items() if isinstance(columns, Mapping) else columns)
        headings = {
            check_choice("column", ours.lower(), known).removesuffix("_ms"): theirs
            for ours, theirs in pairs
        }
        if len(headings) < len(pairs):
            raise OptionError("--columns names one of our columns twice")
        start, _, duration = (time_units or "").partition(",")
        for unit in filter(None, (start, duration)):
            check_choice("time unit", unit, SECONDS_IN)
        return cls(
            headings, check_choice("unit", units, GAZE_UNITS) if units else "", start, duration
        )


class GazeTable:
    """With an `only_stimulus`, the table need not name it."""

    def __init__(self, path: Path, form: TableFormat, only_stimulus: str | None = None) -> None:
        required = ["stimulus"] * (only_stimulus is None) + ["x", "y"]
        required += [name for name in form.columns if name not in required]
        table = read_table(path, required, ("stimulus", *_TIMES), form.columns, _ADVICE)
        self.path, self._table, self._form = path, table, form
        is_named = "stimulus" in table
        self.stimuli = table.texts("stimulus") if is_named else [only_stimulus or ""] * len(table)
        self._points = np.c_[table.numbers("x"), table.numbers("y")]
        self.has_place = np.isfinite(self._points).all(axis=1)
        stated = {table.unit("x"), table.unit("y")} - {""}
        if not form.units and (len(stated) > 1 or stated - set(GAZE_UNITS)):
            raise InputError(f"{path} gives x and y in {' and '.join(sorted(stated))}; use --units")
        self.units = form.units or next(iter(stated), "")
        self.units_were_given = bool(form.units)
        self.time_units_were_given = bool(form.start_units)

    def pixels(self, rows: NDArray[np.intp], size: Size) -> NDArray[np.float64]:
        scale = {"fraction": size, "percent": np.divide(size, 100)}.get(self.units, 1)
        points = self._points[rows] * scale
        if self._form.columns.get("y", "").lower() == _FROM_THE_BOTTOM:
            seen = points.any(axis=1)  # Lost gaze stays at 0,0.
            points[seen, 1] = size[1] - points[seen, 1]
        return points

    def spans(self, rows: NDArray[np.intp], video: str) -> NDArray[np.float64]:
        """Each row's start and end, in seconds."""
        spans = self._spans[rows]
        if np.isnan(spans).all(axis=0).any():
            raise InputError(
                f"{video} is a video, so its fixations need start_ms and duration_ms; if "
                f"{self.path} has them under other headings, name those with --columns"
            )
        return spans

    def repeats(self, rows: NDArray[np.intp]) -> NDArray[np.bool_]:
        """The rows that only carry on the fixation above, as in an export of every sample."""
        starts, ends = self._spans[rows].T
        same = ~np.diff(self._points[rows], axis=0).any(axis=1)
        same &= np.isclose(np.diff(ends - starts), 0, atol=1e-6)
        return np.r_[False, same & (starts[:-1] < starts[1:]) & (starts[1:] < ends[:-1] - 1e-6)]

    @cached_property
    def _spans(self) -> NDArray[np.float64]:
        table, form = self._table, self._form
        starts = table.seconds("start", form.start_units or table.unit("start") or "ms")
        if "duration" in table and "end" not in form.columns:
            return np.c_[starts, starts + table.seconds("duration", self._duration_units())]
        return np.c_[starts, table.seconds("end", form.start_units or table.unit("end") or "ms")]

    def _duration_units(self) -> str:
        """One time unit from the user covers durations too, unless the table clearly says not."""
        table, form = self._table, self._form
        stated = table.unit("duration")
        if form.duration_units or not (stated and form.start_units):
            return form.duration_units or form.start_units or stated or "ms"
        as_given = table.seconds("duration", form.start_units)
        too_long = np.mean(as_given > LONGEST_FIXATION) > np.mean(as_given <= LONGEST_FIXATION)
        return stated if too_long or stated != table.unit("start") else form.start_units
