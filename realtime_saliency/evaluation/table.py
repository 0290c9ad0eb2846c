"""fixations.csv, as spreadsheets and eye trackers save it."""

import csv
import io
import itertools
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import charset_normalizer

from ..errors import MAX_SIDE, InputError

_REQUIRED = ("stimulus", "x", "y")
_TIMES = ("startms", "durationms")
_MISSING = {"", ".", "-", "--", "?", "na", "n/a", "nan", "null", "none"}
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]?")
_LINES_ABOVE_HEADER = 200
# A mark followed by exactly three digits could be a decimal one or a thousands separator.
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class Row(NamedTuple):
    """A cell that is empty or absent is NaN."""

    stimulus: str
    x: float
    y: float
    start_ms: float
    duration_ms: float


def read_table(path: Path) -> list[Row]:
    try:
        text = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if text is None:
        raise InputError(f"{path} is not in an encoding that can be read; save it as CSV UTF-8")
    lines = list(_cells(path, str(text)))
    if lines and any(map(_is_unit, lines[0][1][1:])):  # a row of units under the header
        del lines[0]
    for _, cells in lines:
        cells[1:] = (cell.removesuffix("px").removesuffix("ms").rstrip() for cell in cells[1:])
    for column in (3, 4):  # Pictures need no times, so clock times there do no harm.
        if all(":" in cells[column] or not cells[column] for _, cells in lines):
            for _, cells in lines:
                cells[column] = ""
    decimal = _decimal_mark(path, lines)
    return [
        Row(cells[0], *(_number(cell, decimal, path, line) for cell in cells[1:]))
        for line, cells in lines
    ]


def _is_unit(cell: str) -> bool:
    return _plain(cell) in ("px", "pixel", "pixels", "ms")


def _cells(path: Path, text: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number, and its cells in the order of `Row`."""
    stream = io.StringIO(text, newline=None)
    above, separator, header = _find_header(path, stream)
    columns = [header.index(name) if name in header else None for name in (*_REQUIRED, *_TIMES)]
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    line = above
    try:
        for row in reader:
            line = above + reader.line_num
            cells = [row[at].strip() if at is not None and at < len(row) else "" for at in columns]
            if any(cell.strip() for cell in row[len(header) :]):
                raise InputError(
                    f"{path}, line {line}: {len(row)} cells under {len(header)} headings; "
                    "with decimal commas, separate the columns by semicolons"
                )
            is_header_again = tuple(map(_plain, cells[1:3])) == _REQUIRED[1:]
            if "".join(row).strip() and not is_header_again:
                yield line, cells
    except csv.Error as error:
        raise InputError(f"{path}, line {line + 1}: a quote is not closed ({error})") from error


def _find_header(path: Path, stream: io.StringIO) -> tuple[int, str, list[str]]:
    for number, line in enumerate(itertools.islice(stream, _LINES_ABOVE_HEADER), 1):
        for separator in ",;\t| ":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            header = [_plain(cell) for cell in cells]
            if set(_REQUIRED) <= set(header):
                if twice := [name for name in (*_REQUIRED, *_TIMES) if header.count(name) > 1]:
                    raise InputError(f"{path} has two columns named {twice[0]}; remove one")
                return number, separator, header
    raise InputError(
        f"{path} has no header row with the columns stimulus,x,y (for video, also "
        "start_ms,duration_ms)"
    )


def _plain(heading: str) -> str:
    """'Start (ms)' is start_ms, and 'X [px]' is x."""
    return re.sub(r"(?<=^[xy])(px|pixels?)$", "", re.sub(r"[\W_]", "", heading.casefold()))


def _decimal_mark(path: Path, lines: list[tuple[int, list[str]]]) -> str:
    """The mark that the file's own numbers show to be the decimal one."""
    shown, unclear = set(), []
    for line, cells in lines:
        for column, cell in enumerate(cells[1:]):
            if cell == "." or max(map(cell.count, ".,")) != 1:
                continue
            # As a coordinate, 412.375 is a decimal, since no picture is that wide.
            if _EITHER_WAY.fullmatch(cell) and (
                column > 1 or abs(int(cell[:-4])) <= MAX_SIDE // 1000
            ):
                unclear.append((line, cell))
            else:
                shown.add("," if cell.rfind(",") > cell.rfind(".") else ".")
    if len(shown) != 1 and unclear:
        raise InputError(
            f"{path}, line {unclear[0][0]}: {unclear[0][1]!r} may be a decimal or a thousand; "
            "save the numbers without thousands separators and with one decimal mark"
        )
    return shown.pop() if len(shown) == 1 else ""


def _number(cell: str, decimal: str, path: Path, line: int) -> float:
    """Parse a cell. With no `decimal` known, either mark is one."""
    if cell.casefold() in _MISSING or _SPREADSHEET_ERROR.fullmatch(cell):
        return math.nan
    grouping = {",": r"[.\s'\u2019]", ".": r"[,\s'\u2019]", "": r"[\s'\u2019]"}[decimal]
    digits = re.sub(grouping + r"(?=\d{3})", "", cell).replace(",", ".").replace("\u2212", "-")
    try:
        return float(digits.removeprefix("'"))
    except ValueError:
        raise InputError(f"{path}, line {line}: {cell!r} is not a number") from None
