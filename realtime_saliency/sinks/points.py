"""Points as CSV or JSON lines, flushed with every frame so that they can be followed live."""

import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO, TypeAlias

from .. import console
from ..core import PathLike, Saliency
from ..errors import OptionError, writing
from ..options import STANDARD_OUTPUT
from ..outputs.atomic import OutputFile
from ..pictures.frame import Frame
from ..tables import as_cell
from .base import Sink

Row: TypeAlias = tuple[str | float | None, ...]

COLUMNS = ("frame", "time", "rank", "x", "y", "strength")
SUFFIXES = (".csv", ".jsonl")


def points_output(path: PathLike | None, direct: bool = False) -> OutputFile | None:
    """There is no file for "-", which is standard output."""
    if path is None or str(path) == STANDARD_OUTPUT:
        return None
    if Path(path).suffix.lower() not in SUFFIXES:
        raise OptionError(f"points go to a .csv or .jsonl file, or -; got {path}")
    return OutputFile(Path(path), direct)


def rows_of(frame: Frame, saliency: Saliency) -> list[Row]:
    when = int(frame.index), round(float(frame.time), 6)
    rows: list[Row] = [
        (*when, rank, round(point.x, 2), round(point.y, 2), round(point.strength, 4))
        for rank, point in enumerate(saliency.points, 1)
    ]
    return rows or [(*when, None, None, None, None)]


class PointsSink(Sink):
    """With no file, JSON lines go to standard output. `is_alone` ends the run with their reader."""

    def __init__(
        self, file: OutputFile | None, is_alone: bool = False, columns: Sequence[str] = COLUMNS
    ) -> None:
        super().__init__(file.path if file else "standard output")
        self._file, self._is_alone, self._columns = file, is_alone, columns
        self._as_csv = file is not None and file.path.suffix.lower() == ".csv"
        self._stream: TextIO | None = None

    def _write(self, frame: Frame, saliency: Saliency) -> None:
        self.write_rows(rows_of(frame, saliency))

    def write_rows(self, rows: Iterable[Row]) -> None:
        with writing(self._destination):
            if self._file is None:
                if not console.say(self._as_json(rows), end="") and self._is_alone:
                    raise console.ReaderGone
                return
            stream = self._stream or self._start(self._file)
            if self._as_csv:
                self._table.writerows(map(_cell, row) for row in rows)
            else:
                stream.write(self._as_json(rows))
            stream.flush()

    def _start(self, file: OutputFile) -> TextIO:
        opened = file.begin().open("w", encoding="utf-8", errors="surrogateescape", newline="")
        self._stream = self._cleanup.enter_context(opened)
        self._table = csv.writer(opened, lineterminator="\n")
        if self._as_csv:
            self._table.writerow(self._columns)
        return opened

    def _as_json(self, rows: Iterable[Row]) -> str:
        return "".join(json.dumps(dict(zip(self._columns, r, strict=True))) + "\n" for r in rows)


def _cell(value: str | float | None) -> str | float | None:
    return as_cell(value) if isinstance(value, str) else value
