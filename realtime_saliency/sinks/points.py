"""Points as CSV or JSON lines, flushed with every frame so that they can be followed live."""

import json
import sys
from pathlib import Path
from typing import TextIO

from ..core import Frame, PathLike, Saliency
from ..errors import OptionError
from ..options import STANDARD_OUTPUT
from .base import Sink
from .files import OutputFile

COLUMNS = ("frame", "time", "rank", "x", "y", "strength")
SUFFIXES = (".csv", ".jsonl")


class PointsSink(Sink):
    """To "-", JSON lines go to standard output, and there is no `file`."""

    _stream: TextIO

    def __init__(self, path: PathLike, direct: bool = False) -> None:
        file = None if str(path) == STANDARD_OUTPUT else OutputFile(Path(path), direct)
        super().__init__(file.path if file else "standard output")
        suffix = file.path.suffix.lower() if file else ".jsonl"
        if suffix not in SUFFIXES:
            raise OptionError(f"points go to a .csv or .jsonl file, or -; got {self._destination}")
        self.file, self._as_csv = file, suffix == ".csv"

    def _open(self, frame: Frame, saliency: Saliency) -> None:
        self._stream = sys.stdout
        if self.file:
            self._stream = self._cleanup.enter_context(self.file.begin().open("w", newline=""))
        if self._as_csv:
            self._stream.write(",".join(COLUMNS) + "\n")

    def _write(self, frame: Frame, saliency: Saliency) -> None:
        points: list[tuple[float | None, ...]] = [
            (rank, round(point.x, 2), round(point.y, 2), round(point.strength, 4))
            for rank, point in enumerate(saliency.points, 1)
        ]
        when = int(frame.index), round(float(frame.time), 6)
        self._stream.write(
            "".join(self._line((*when, *point)) for point in points or [(None,) * 4])
        )
        self._stream.flush()

    def _line(self, row: tuple[float | None, ...]) -> str:
        if self._as_csv:
            return ",".join("" if cell is None else str(cell) for cell in row) + "\n"
        return json.dumps(dict(zip(COLUMNS, row, strict=True))) + "\n"
