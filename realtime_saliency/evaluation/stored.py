"""Another model's maps, read from a folder in which they are named as `predict` names them."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import Point, Saliency, Size
from ..errors import InputError
from ..libraries.opencv import cv2
from ..sources.folders import OUR_MARK, is_folder
from ..sources.kinds import MEDIA_SUFFIXES, STILL_SUFFIXES
from .gaze import Stimulus
from .scoring import GRID

_SUFFIXES = STILL_SUFFIXES | {".npy"}
_TINT = 8  # levels by which JPEG may part a grey picture's channels

FrameMaps = Callable[[int], Saliency]


class StoredMaps:
    """Finds every stimulus's maps at once, since a score on some of them would mislead."""

    def __init__(self, folder: Path, stimuli: Sequence[Stimulus]) -> None:
        if not is_folder(folder):
            raise InputError(f"{folder} is not a folder of maps")
        entries = cache(_entries)
        found = {each.name: _find(folder, each, entries) for each in stimuli}
        if missing := [name for name, path in found.items() if path is None]:
            raise InputError(
                f"{folder} has no map for {len(missing)} of {len(found)} stimuli, such as "
                f"{missing[0]}; name them as predict does, or choose stimuli with --stimuli"
            )
        self._paths = {name: path for name, path in found.items() if path}
        owners: dict[Path, str] = {}
        for name, path in self._paths.items():
            if owners.setdefault(path, name) != name:
                raise InputError(f"{path} could be the map of {owners[path]} or of {name}")

    def of(self, stimulus: Stimulus) -> FrameMaps:
        """What gives the map of each frame, by its number."""
        path = self._paths[stimulus.name]
        frames: Any = _numbered(path) if is_folder(path) else _frames_in(path)

        def at(index: int) -> Saliency:
            try:
                values = frames[index]
            except LookupError:
                raise InputError(f"{path} has no map for frame {index}") from None
            if isinstance(values, Path):
                return _as_saliency(_frames_in(values)[0], stimulus.size, values)
            return _as_saliency(values, stimulus.size, path)

        return at


def _entries(folder: Path) -> dict[str, list[Path]]:
    """The maps and subfolders, by their stems in lower case."""
    entries = defaultdict(list)
    for path in sorted(folder.iterdir()) if is_folder(folder) else ():
        if is_folder(path) or path.suffix.lower() in _SUFFIXES:
            stem = path.name if is_folder(path) else path.stem
            entries[stem.casefold().removesuffix(OUR_MARK)].append(path)
    return entries


def _find(
    folder: Path, stimulus: Stimulus, entries: Callable[[Path], dict[str, list[Path]]]
) -> Path | None:
    name = PurePosixPath(stimulus.name)
    stem = name.stem if name.suffix.lower() in MEDIA_SUFFIXES else name.name
    # Where stems clash, predict adds the suffix and then the folder.
    forms = "_".join(name.parts[-2:]), name.name, stem
    for place in (folder / name.parent, folder):
        for form in forms:
            found = entries(place).get(form.casefold(), [])
            found = [path for path in found if not (stimulus.source.info.still and is_folder(path))]
            if len(found) > 1:
                raise InputError(f"the map of {name} could be {found[0]} or {found[1]}; keep one")
            if found:
                return found[0]
    return None


def _numbered(folder: Path) -> dict[int, Path]:
    """We count frames from 0, and DHF1K's tools from 1."""
    paths = {
        int(path.stem): path
        for path in folder.iterdir()
        if re.fullmatch(r"[0-9]+", path.stem) and path.suffix.lower() in _SUFFIXES
    }
    return {number - (0 not in paths): path for number, path in paths.items()}


def _frames_in(path: Path) -> NDArray[Any]:
    """Frames x height x width, at the file's own depth."""
    try:
        values = np.load(path, mmap_mode="r") if path.suffix.lower() == ".npy" else _grey(path)
    except (OSError, ValueError, EOFError, cv2.error) as error:
        raise InputError(f"cannot use {path} as a map: {error}") from error
    if (
        getattr(values, "ndim", 0) not in (2, 3)
        or values.dtype.kind not in "biuf"
        or not values.size
    ):
        raise InputError(f"{path} must hold numbers, as height x width or frames x height x width")
    return values[None] if values.ndim == 2 else values


def _grey(path: Path) -> NDArray[Any]:
    values = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    if values is None:
        raise ValueError("it is damaged, or not a picture")
    if values.ndim == 3 and cv2.absdiff(values[..., 0], values[..., 2]).max() > _TINT:
        raise ValueError("it is in colour, and a map is grey")
    return values if values.ndim == 2 else values[..., 1]


def _as_saliency(stored: NDArray[Any], size: Size, path: Path) -> Saliency:
    values = np.array(stored, np.float32)
    low, high = float(values.min()), float(values.max())
    if not 0 <= low <= high < np.inf:
        raise InputError(f"{path} has values from {low:g} to {high:g}; a map's are 0 or more")
    if low == high:
        return Saliency(np.full(GRID[::-1], 1 / np.prod(GRID), np.float32), (), size)
    height, width = values.shape
    if width > GRID[0] or height > GRID[1]:  # Bilinear sampling would skip most pixels.
        smaller = min(width, GRID[0]), min(height, GRID[1])
        values = cv2.resize(values, smaller, interpolation=cv2.INTER_AREA)
    row, column = divmod(int(values.argmax()), values.shape[1])
    peak = Point(column + 0.5, row + 0.5, 1.0)
    return Saliency(values / values.sum(), (peak,)).for_size(size)
