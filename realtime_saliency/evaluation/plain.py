"""The plain layout: a folder of stimuli, and one table of the fixations on them all."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

import numpy as np

from ..errors import InputError
from ..sources.folders import media_files
from ..sources.kinds import MEDIA_SUFFIXES
from ..sources.opening import open_file
from . import units
from .gaze import Dataset
from .table import GazeTable, TableFormat


def read_plain(folder: Path, table_path: Path, form: TableFormat, dataset: Dataset) -> None:
    files = media_files(folder, deep=True)
    names = {path: path.relative_to(folder).as_posix() for path in files}
    table = GazeTable(table_path, form, names[files[0]] if len(files) == 1 else None)
    rows_of = _rows_by_file(table, _matcher(folder, files), dataset)
    chosen = [path for path in files if dataset.takes(names[path])]
    for path in dataset.reading(chosen):
        rows = np.array(rows_of.get(path, []), np.intp)
        if not len(rows):
            dataset.skip("stimuli with no fixations")
            continue
        source = open_file(path)
        if "duration" in form.columns:
            repeats = table.repeats(rows)
            dataset.skip("samples that repeat a fixation", int(repeats.sum()))
            rows = rows[~repeats]
        spans = None if source.info.still else table.spans(rows, names[path])
        size = source.size()
        dataset.add(names[path], source, table.pixels(rows, size), spans, size=size)
    units.check(table, dataset)


def _rows_by_file(
    table: GazeTable, match: Callable[[str], Path | None], dataset: Dataset
) -> dict[Path, list[int]]:
    by_name: dict[str, list[int]] = defaultdict(list)
    for row, (name, is_whole) in enumerate(zip(table.stimuli, table.has_place, strict=True)):
        if name and is_whole:
            by_name[name].append(row)
        else:
            dataset.skip("rows with an empty cell")
    by_file: dict[Path, list[int]] = defaultdict(list)
    missing = []
    for name, rows in by_name.items():
        if path := match(name):
            by_file[path] += rows
        elif dataset.takes(name):
            missing.append(name)
    if missing:
        names = ", ".join(missing[:3]) + (", ..." if len(missing) > 3 else "")
        dataset.skip(f"missing stimuli ({names})", len(missing))
        dataset.skip("fixations on missing stimuli", sum(len(by_name[name]) for name in missing))
    return by_file


def _matcher(folder: Path, files: list[Path]) -> Callable[[str], Path | None]:
    """Find a row's file, though its name be in another case, a full path or a bare number."""

    def forms(name: str) -> list[str]:
        path = PureWindowsPath(unicodedata.normalize("NFC", name).casefold())
        stem = path.stem if path.suffix in MEDIA_SUFFIXES else path.name
        return [name, path.as_posix(), path.name, stem, stem.lstrip("0")]

    index: dict[tuple[int, str], list[Path]] = defaultdict(list)
    for file in files:
        for key in enumerate(forms(file.relative_to(folder).as_posix())):
            index[key].append(file)

    def match(name: str) -> Path | None:
        has_suffix = PureWindowsPath(name).suffix.lower() in MEDIA_SUFFIXES
        for key in enumerate(forms(name)[: 3 if has_suffix else None]):
            if len(found := index.get(key, [])) > 1:
                raise InputError(f"stimulus {name!r} could be {found[0]} or {found[1]}; name one")
            if found:
                ours, theirs = (
                    found[0].relative_to(folder).parent.name,
                    PureWindowsPath(name).parent.name,
                )
                return (
                    None if ours and theirs and ours.casefold() != theirs.casefold() else found[0]
                )
        return None

    return match
