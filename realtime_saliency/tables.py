"""Tables as spreadsheets, eye trackers and people save them.

    table = read_table(path, required=["name", "x"], optional=["start"])
    table.texts("name"), table.pixels("x"), table.seconds("start")

Every table that the program takes is read here, so each may use any separator, decimal mark, letter
case and column order, with title rows, empty rows, further columns and units.
"""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import MAX_SIDE, InputError

SECONDS_IN = {"ms": 1e-3, "s": 1.0, "us": 1e-6, "ns": 1e-9}

# How each unit is spelt. Of two columns that differ only in their unit, the earlier unit is read.
_SPELLINGS = {
    "pixel": r"px|pixels?",
    "ms": r"ms|msecs?|milliseconds?",
    "": r"(?!)",
    "s": r"(?<![a-zμ])(s|secs?|seconds?)",
    "us": r"(?<![a-z])(us|μs|microseconds?)",
    "ns": r"(?<![a-z])(ns|nanoseconds?)",
    "percent": r"%|percent",
    "fraction": r"norm|normali[sz]ed|fraction",
}
_UNIT = re.compile(
    "(" + "|".join(f"(?P<is_{unit}>{form})" for unit, form in _SPELLINGS.items()) + r")[\s.)\]]*$"
)
_SEPARATORS = ",;\t|"
_LINES_ABOVE = 200  # the header
_MISSING = re.compile(r"|[.?]|--?|n/?a|nan|null|none|#[a-z/0]+[!?]?")
_CLOCK = re.compile(r"(\d+:){1,2}\d+([.,]\d*)?")
_DIGITS = re.compile(r"[-+\u2212'\u2019\s\d.,]+([eE][-+]?\d+)?")
# A mark followed by exactly three digits could be a decimal one or a thousands separator.
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_PIXEL_COLUMNS = ("x", "y", "width", "height")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class _Column(NamedTuple):
    heading: str
    cells: list[str]
    unit: str  # from the heading, or from a row of units under it


class Table:
    """The columns that were asked for. One that the file lacks reads as empty cells."""

    def __init__(self, path: Path, columns: dict[str, _Column], lines: list[int]) -> None:
        self.path, self._columns, self._lines = path, columns, lines

    def __len__(self) -> int:
        return len(self._lines)

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def error(self, row: int, cause: str) -> InputError:
        """An error that names the file, and the line of this row."""
        return InputError(f"{self.path}, line {self._lines[row]}: {cause}")

    def texts(self, name: str) -> list[str]:
        """The cells, less the apostrophe by which `as_cell` keeps a text from being a formula."""
        return [
            cell.removeprefix("'") if cell[1:].startswith(_FORMULA_STARTS) else cell
            for cell in self._column(name).cells
        ]

    def unit(self, name: str) -> str:
        """What the heading or the cells state: pixel, percent, fraction, s, ms, us, ns, or ''."""
        column = self._column(name)
        unit = column.unit
        for cell, (_, own) in self._quantities[name].items() if name in self else ():
            if own and unit and own != unit:
                raise self._refusal(name, cell, f"is not in {unit}, as the rest of its column is")
            unit = unit or own
        return unit

    def numbers(self, name: str) -> NDArray[np.float64]:
        """The cells as they are written, whatever their unit. An empty one is NaN."""
        return self._parsed(name, 1.0, clock=False)

    def pixels(self, name: str) -> NDArray[np.float64]:
        if (unit := self.unit(name)) not in ("", "pixel"):
            raise InputError(f"{self.path} gives {name} in {unit}; it must be in pixels")
        return self.numbers(name)

    def seconds(self, name: str, unit: str = "") -> NDArray[np.float64]:
        """Times such as 1:02.5, or numbers: in `unit`, else in the file's, else in seconds."""
        unit = unit or self.unit(name) or "s"
        if unit not in SECONDS_IN:
            raise InputError(f"{self.path} gives {name} in {unit}; it must be a time")
        return self._parsed(name, SECONDS_IN[unit], clock=True)

    def _column(self, name: str) -> _Column:
        return self._columns.get(name) or _Column(name, [""] * len(self), "")

    def _refusal(self, name: str, cell: str, cause: str) -> InputError:
        column = self._column(name)
        return self.error(column.cells.index(cell), f"{cell!r} {cause} (column {column.heading})")

    @cached_property
    def _quantities(self) -> dict[str, dict[str, tuple[str, str]]]:
        """For each column's distinct cells that hold a number, its digits and its unit."""
        return {
            name: {
                cell: parts
                for cell in dict.fromkeys(column.cells)
                if _DIGITS.fullmatch((parts := _split_unit(cell))[0]) and cell != "."
            }
            for name, column in self._columns.items()
        }

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that the file's own numbers show to be decimal ones."""
        return {
            "," if digits.rfind(",") > digits.rfind(".") else "."
            for name, quantities in self._quantities.items()
            for digits, _ in quantities.values()
            if max(map(digits.count, ".,")) == 1 and not _is_unclear(digits, name)
        }

    def _parsed(self, name: str, scale: float, clock: bool) -> NDArray[np.float64]:
        cells, marks, values = self._column(name).cells, self._decimal_marks, {}
        if clock and scale == 1 and not marks:  # Nobody groups the thousands of seconds.
            marks = set(".,") & set("".join(cells))
        for cell in dict.fromkeys(cells):
            digits = self._quantities.get(name, {}).get(cell, (cell,))[0]
            if len(marks) != 1 and _is_unclear(digits, name):
                raise self._refusal(
                    name,
                    cell,
                    "may be a decimal or a thousand; save the numbers without thousands "
                    "separators and with one decimal mark",
                )
            try:
                is_clock = clock and _CLOCK.fullmatch(cell)
                values[cell] = _clock_time(cell) if is_clock else _number(digits, marks) * scale
            except ValueError:
                raise self._refusal(name, cell, "is not a number") from None
        return np.array([values[cell] for cell in cells], np.float64)


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    headings: Mapping[str, str] | None = None,
    advice: str = "",
) -> Table:
    """Read some columns of a table.

    Args:
        required: The columns by which the header row is known.
        optional: Further columns to keep, if the file has them.
        headings: The file's own heading for each column that it names differently.
        advice: What to add to the refusal of a file that lacks a required column.
    """
    wanted = {name: name for name in (*required, *optional)} | dict(headings or {})
    text = io.StringIO(_text_of(path), newline=None).readlines()
    above, separator, header = _find_header(path, text, [wanted[n] for n in required], advice)
    places = {
        name: place
        for name, heading in wanted.items()
        if (place := _place_of(heading, header, path)) is not None
    }
    lines, rows = _read_rows(path, text, above, separator, header, list(places.values()))
    units = [_split_unit(header[place])[1] for place in places.values()]
    if rows and _is_row_of_units(rows[0]):
        units = [_split_unit(cell)[1] or unit for cell, unit in zip(rows[0], units, strict=True)]
        del lines[0], rows[0]
    columns = {
        name: _Column(header[place], [row[index] for row in rows], units[index])
        for index, (name, place) in enumerate(places.items())
    }
    return Table(path, columns, lines)


def as_cell(value: str | float) -> str:
    """A value for a CSV file, with a float cut to six digits and no text left as a formula."""
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    return str(value) if isinstance(value, int) else "" if math.isnan(value) else f"{value:.6g}"


def _text_of(path: Path) -> str:
    from bs4.dammit import UnicodeDammit

    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    # A byte order mark decides; failing that, the first of these that fits.
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup if data else ""
    if text is None or "\0" in text:
        raise InputError(f"{path} is not a table of plain text; save it as CSV UTF-8")
    return text


def _find_header(
    path: Path, lines: list[str], required: list[str], advice: str
) -> tuple[int, str, list[str]]:
    """The header's line number, its separator and its headings."""
    tops = list(enumerate((line[: csv.field_size_limit()] for line in lines[:_LINES_ABOVE]), 1))
    splits = [(*top, separator) for top in tops for separator in _SEPARATORS]
    # Spaces come last, or a title with the right words in it would do.
    splits += [(*top, " ") for top in tops if not set(top[1]) & set(_SEPARATORS)]
    near_misses: list[tuple[tuple[bool, int, int], list[str], list[str]]] = []
    for number, line, separator in splits:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        header = [cell.strip() for cell in cells]
        known = {form for heading in header for form in _forms(heading)}
        if not (lacking := [heading for heading in required if _plain(heading) not in known]):
            return number, separator, header
        words = [cell for cell in header if re.search(r"[^\W\d_]", cell)]
        likeness = separator != " " and len(words) > 1, -len(lacking), len(words)
        near_misses.append((likeness, words, lacking))
    _, found, lacking = max(near_misses, key=itemgetter(0), default=((), [], required))
    raise InputError(
        f"{path} needs a header row with the columns {','.join(required)}, and lacks "
        f"{','.join(lacking)}. Its headings are: {', '.join(found)[:4000] or '(none)'}"
        + (f"\n{advice}" if advice else "")
    )


def _place_of(heading: str, header: list[str], path: Path) -> int | None:
    ranked = sorted(
        (list(_SPELLINGS).index(_split_unit(theirs)[1]), place)
        for place, theirs in enumerate(header)
        if _plain(heading) in _forms(theirs)
    )
    if unit := _split_unit(heading)[1]:
        ranked = [each for each in ranked if _split_unit(header[each[1]])[1] == unit] or ranked
    if len(ranked) > 1 and ranked[0][0] == ranked[1][0]:
        raise InputError(f"{path} has two columns named {heading}; remove one")
    return ranked[0][1] if ranked else None


def _read_rows(
    path: Path,
    text: list[str],
    above: int,
    separator: str,
    header: list[str],
    places: list[int],
) -> tuple[list[int], list[list[str]]]:
    """The line numbers of the rows that hold something, and their cells at `places`."""
    reader = csv.reader(text[above:], delimiter=separator, skipinitialspace=True, strict=True)
    lines, rows, line = [], [], above
    headings = [_plain(header[place]) for place in places]
    try:
        for row in reader:
            line = above + reader.line_num
            if "".join(row[len(header) :]).strip():
                raise InputError(
                    f"{path}, line {line}: {len(row)} cells under {len(header)} headings; "
                    "with decimal commas, separate the columns by semicolons"
                )
            cells = [row[place].strip() if place < len(row) else "" for place in places]
            is_header_again = all(map(str.__eq__, map(_plain, cells), headings))  # joined files
            if "".join(row).strip() and not is_header_again:
                lines.append(line)
                rows.append(cells)
    except csv.Error as error:
        raise InputError(f"{path}, line {line + 1}: a quote is not closed ({error})") from error
    return lines, rows


def _is_row_of_units(cells: list[str]) -> bool:
    has_units = any(unit and not _plain(rest) for rest, unit in map(_split_unit, cells))
    return has_units and not any(re.search(r"\d", cell) for cell in cells)


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _forms(heading: str) -> tuple[str, str]:
    """'Start (ms)' answers to start_ms, and to start."""
    return _plain(heading), _plain(_split_unit(heading)[0])


def _split_unit(text: str) -> tuple[str, str]:
    text = text.casefold()
    if text[-1:].isdigit() or not (match := _UNIT.search(text)):
        return text, ""
    unit = next(name for name, found in match.groupdict().items() if found)
    return text[: match.start()].rstrip(), unit.removeprefix("is_")


def _is_unclear(digits: str, column: str) -> bool:
    # As a coordinate, 412.375 is a decimal, since no picture is that wide.
    return bool(_EITHER_WAY.fullmatch(digits)) and (
        column not in _PIXEL_COLUMNS or abs(int(digits[:-4])) <= MAX_SIDE // 1000
    )


def _number(digits: str, decimal_marks: set[str]) -> float:
    """Unless the file has just one decimal mark, either mark is one."""
    if _MISSING.fullmatch(digits.casefold()):
        return math.nan
    other = "".join({".", ","} - decimal_marks) if len(decimal_marks) == 1 else ""
    digits = re.sub(rf"[{other}\s'\u2019](?=\d{{3}})", "", digits)
    return float(digits.replace(",", ".").replace("\u2212", "-").removeprefix("'"))


def _clock_time(cell: str) -> float:
    parts = reversed(cell.replace(",", ".").split(":"))
    return sum(float(part) * 60**power for power, part in enumerate(parts))
