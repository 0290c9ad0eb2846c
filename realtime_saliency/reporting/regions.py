"""Regions: reading them, and fitting them to the inputs."""

import logging
import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path, PurePosixPath
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..core import PathLike, Size
from ..errors import InputError, OptionError
from ..tables import read_table

MAX_BOXES = 20_000
_BOX = ("x", "y", "width", "height")
_OVERHANG = 1.0  # pixels, as rounding leaves
_OVERRUN = 0.1  # seconds, as between a nominal length and the last frame

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Region:
    """A named box, in pixels of the input as displayed. Boxes with one name are one region.

    On video it counts from `start` to `end` seconds, by default throughout. It is on every input,
    unless `input` names one.
    """

    name: str
    x: float
    y: float
    width: float
    height: float
    start: float | None = None
    end: float | None = None
    input: PathLike | None = None
    origin: str = field(default="", compare=False, repr=False, kw_only=True)  # a file and line

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name.strip()):
            raise OptionError(f"{self.origin}a region needs a name; got {self.name!r}")
        for key in (*_BOX, "start", "end"):
            value = getattr(self, key)
            if isinstance(value, Real) and math.isfinite(value):
                object.__setattr__(self, key, float(value))
            elif value is not None or key in _BOX:
                raise self.error(f"needs a number for its {key}")
        if min(self.width, self.height) <= 0:
            raise self.error("needs a width and a height above 0")
        if not 0 <= self.span[0] < self.span[1]:
            raise self.error("must start at 0 s or later, and end after its start")

    @property
    def span(self) -> tuple[float, float]:
        return self.start or 0.0, math.inf if self.end is None else self.end

    def error(self, cause: str) -> OptionError:
        return OptionError(f'{self.origin}the region "{self.name}" {cause}')

    def fitted(self, name: str, size: Size) -> "Region":
        """This box on a picture of `size`, which it may overhang only by rounding."""
        right, bottom = self.x + self.width, self.y + self.height
        x, y = max(self.x, 0), max(self.y, 0)
        width, height = min(right, size[0]) - x, min(bottom, size[1]) - y
        overhang = max(-self.x, -self.y, right - size[0], bottom - size[1])
        if overhang > _OVERHANG or min(width, height) <= 0:
            box = ",".join(f"{getattr(self, key):g}" for key in _BOX)
            raise self.error(
                f"at {box} (x,y,width,height) goes outside {name}, which is {size[0]}x{size[1]}"
            )
        return replace(self, x=x, y=y, width=width, height=height) if overhang > 0 else self

    def check_times(self, name: str, duration: float | None, doubt: float = 0) -> None:
        """A photograph has no `duration`. A file's header may be out by `doubt` seconds."""
        if duration is None:
            if self.start or self.end is not None:
                raise self.error(f"has times, and {name} is a photograph; name its input")
        elif self.span[0] >= duration + doubt or (self.end or 0) > duration + doubt + _OVERRUN:
            event = f"starts at {self.start:g}" if self.span[0] >= duration else ""
            raise self.error(
                f"{event or f'ends at {self.end:g}'} s, past the end of {name} at {duration:.2f} s"
            )


Regions: TypeAlias = PathLike | Mapping[str, Sequence[float]] | Iterable[Region]


def as_regions(given: Regions | None) -> list[Region]:
    """From a regions file, a box for each name, or regions."""
    if isinstance(given, str | os.PathLike):
        return read_regions(Path(given))
    if isinstance(given, Mapping):
        return [_named_box(name, box) for name, box in given.items()]
    regions = list(given or ())
    if strays := [each for each in regions if not isinstance(each, Region)]:
        raise OptionError(f"expected a file, a box for each name, or Regions; got {strays[0]!r}")
    return regions


def _named_box(name: str, box: Sequence[float]) -> Region:
    if not (hasattr(box, "__len__") and len(box) == len(_BOX)):
        raise OptionError(f'the region "{name}" needs a box (x, y, width, height); got {box!r}')
    return Region(name, box[0], box[1], box[2], box[3])


def parse_region(text: str) -> Region:
    """From NAME=X,Y,W,H."""
    name, _, numbers = text.rpartition("=")
    try:
        x, y, width, height = map(float, numbers.split(","))
    except ValueError:
        name = ""
    if not name:
        raise OptionError(f"expected a region such as logo=40,30,200,80 (X,Y,W,H); got {text}")
    return Region(name.strip(), x, y, width, height)


def read_regions(path: Path) -> list[Region]:
    table = read_table(path, ["name", *_BOX], ["input", "start", "end"])
    if len(table) > MAX_BOXES:
        raise InputError(f"{path} has {len(table)} boxes; a report takes up to {MAX_BOXES}")
    columns = [*map(table.pixels, _BOX), table.seconds("start"), table.seconds("end")]
    names, inputs, regions = table.texts("name"), table.texts("input"), []
    for row, (x, y, width, height, *times) in enumerate(zip(*columns, strict=True)):
        is_rule = not names[row].strip("-") and np.isnan([x, y, width, height]).all()
        if is_rule or (row == len(table) - 1 and _ends_in_totals(names, columns[:4])):
            continue
        start, end = (None if math.isnan(time) else time for time in times)
        fields = names[row], x, y, width, height, start, end, inputs[row] or None
        regions.append(Region(*fields, origin=str(table.error(row, ""))))
    return regions


def _ends_in_totals(names: Sequence[str], columns: Sequence[NDArray[np.float64]]) -> bool:
    """A checkout page may well have a region called Total, so the sums must hold too.

    They hold for any box that is given twice, as on two inputs, so the name must also be new.
    """
    *above, last = names
    is_label = re.search(r"\b((sub)?total[es]?|sum(s|me|a)?)\b", last, re.IGNORECASE)
    are_sums = (np.isclose(np.nansum(column[:-1]), column[-1]) for column in columns)
    return bool(is_label) and last not in above and all(are_sums)


def regions_by_input(regions: Sequence[Region], paths: Sequence[Path]) -> dict[Path, list[Region]]:
    """Boxes that name an input stand in, on that input, for those of their name that name none."""
    spellings = {path: _spellings(path) for path in paths}
    first_naming = {each.input: each for each in reversed(regions) if each.input is not None}
    owners = {name: _owner(each, spellings) for name, each in first_naming.items()}
    if strays := [first_naming[name] for name, owner in owners.items() if owner is None]:
        names = ", ".join(str(each.input) for each in reversed(strays))
        if all(each.input is not None and owners[each.input] is None for each in regions):
            raise OptionError(f"the regions are all for other inputs: {names}")
        _log.warning("left out: the regions for %s, which this report does not have", names)
    placed = [(each, each.input and owners[each.input]) for each in regions]
    own = {(owner, each.name) for each, owner in placed if owner}
    return {
        path: [
            each
            for each, owner in placed
            if owner == path or (each.input is None and (path, each.name) not in own)
        ]
        for path in paths
    }


def short_names(paths: Sequence[Path]) -> list[str]:
    """Each file's name, with only as many of its folders as tell it from the others."""
    tails = [_tails(path) for path in paths]
    counts = Counter(tail for own in tails for tail in own)
    return [next((tail for tail in own if counts[tail] == 1), own[-1]) for own in tails]


def _tails(path: Path) -> list[str]:
    """c.png, b/c.png, /b/c.png."""
    parts = PurePosixPath(Path(os.path.normpath(path.absolute())).as_posix()).parts
    return [str(PurePosixPath(*parts[-count:])) for count in range(1, len(parts) + 1)]


def _spellings(path: Path) -> tuple[set[str], ...]:
    """What a table may call an input, from the most exact to the least."""
    tails = _tails(path)
    folded = {tail.casefold() for tail in tails}
    return (
        {path.as_posix()},
        set(tails),
        folded,
        {t.removesuffix(path.suffix.lower()) for t in folded},
    )


def _owner(region: Region, spellings: Mapping[Path, tuple[set[str], ...]]) -> Path | None:
    name = str(PurePosixPath(str(region.input).replace("\\", "/")))
    for rank, form in enumerate((name, name, name.casefold(), name.casefold())):
        found = [path for path, own in spellings.items() if form in own[rank]]
        if len(found) > 1:
            raise region.error(f"is for {region.input}, which may be {found[0]} or {found[1]}")
        if found:
            return found[0]
    return None
