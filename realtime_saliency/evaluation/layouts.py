"""Readers for eye-tracking data sets, chosen from the folder's layout."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path, PureWindowsPath

import numpy as np

from .. import interrupts
from ..core import ASSUMED_FPS, PathLike
from ..errors import InputError
from ..libraries.opencv import cv2
from ..pictures.stills import read_still
from ..sources import open_file
from ..sources.base import Source
from ..sources.folders import MEDIA_SUFFIXES, STILL_SUFFIXES, media_files, natural_order
from ..sources.images import ImageSequence
from .gaze import Dataset
from .table import Row, read_table

EXPECTED = (
    "expected stimuli/ (images or videos) beside fixations.csv (stimulus,x,y), or DHF1K "
    "(video/, annotation/), UCF Sports or Hollywood-2 (CLIP/images/, CLIP/fixation/), or LEDOV "
    "(NAME/NAME.mp4, NAME/Data.mat)"
)


def read_dataset(folder: PathLike) -> Dataset:
    root, dataset = Path(folder), Dataset()
    if not root.is_dir():
        raise InputError(f"{root} is not a folder;\n{EXPECTED}")
    _reader_for(root)(root, dataset)
    if not dataset.stimuli:
        reasons = "; ".join(f"{count} {reason}" for reason, count in dataset.skipped.items())
        raise InputError(f"{root} has no stimulus with fixations ({reasons or 'no rows'})")
    if dataset.largest_coordinate < 1.5:
        raise InputError(f"the fixations of {root} all lie within 0 to 1; give them in pixels")
    return dataset


def _reader_for(root: Path) -> Callable[[Path, Dataset], None]:
    if _find(root, "fixations.csv") and _find(root, "stimuli"):
        return _read_plain
    if _find(root, "video") and _find(root, "annotation"):
        return _read_dhf1k
    if _find(root, "*/fixation") or _find(root, "*/*/fixation"):
        return _read_frame_folders
    if _find(root, "*/Data.mat"):
        return _read_ledov
    raise InputError(f"{root} is not a data set that can be read;\n{EXPECTED}")


def _find(folder: Path, pattern: str) -> list[Path]:
    any_case = "".join(f"[{c.lower()}{c.upper()}]" if c.isalpha() else c for c in pattern)
    return sorted(folder.glob(any_case), key=natural_order)


def _read_plain(root: Path, dataset: Dataset) -> None:
    folder = _find(root, "stimuli")[0]
    files = media_files(folder, MEDIA_SUFFIXES, deep=True)
    by_name: dict[str, list[Row]] = defaultdict(list)
    for row in read_table(_find(root, "fixations.csv")[0]):
        if row.stimulus and np.isfinite(row.x + row.y):
            by_name[row.stimulus].append(row)
        else:
            dataset.skip("rows with an empty cell")

    by_file: dict[Path, list[Row]] = {path: [] for path in files}
    match = _matcher(folder, files)
    missing = []
    for name, rows in by_name.items():
        if path := match(name):
            by_file[path] += rows
        else:
            missing.append(name)
    if missing:
        names = ", ".join(missing[:3]) + (", ..." if len(missing) > 3 else "")
        dataset.skip(f"missing stimuli ({names})", len(missing))
        dataset.skip("fixations on missing stimuli", sum(len(by_name[name]) for name in missing))
    for path, rows in by_file.items():
        _add_rows(dataset, path.relative_to(folder).as_posix(), path, rows)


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


def _add_rows(dataset: Dataset, name: str, path: Path, rows: list[Row]) -> None:
    if not rows:
        return dataset.skip("stimuli with no fixations")
    source, values = open_file(path), np.array([row[1:] for row in rows])
    if source.still:
        return dataset.add(name, source, values[:, :2])
    if np.isnan(values[:, 2:]).all(axis=0).any():
        raise InputError(f"{name} is a video, so its fixations need start_ms and duration_ms")
    return _add_timed(dataset, name, source, values)


def _add_timed(dataset: Dataset, name: str, source: Source, values: np.ndarray) -> None:
    """Add rows of x, y, start and duration in milliseconds."""
    whole = np.isfinite(values).all(axis=1)
    dataset.skip("rows with an empty cell", int((~whole).sum()))
    dataset.add(name, source, values[whole, :2], values[whole, 2:].cumsum(axis=1) / 1000)


def _read_dhf1k(root: Path, dataset: Dataset) -> None:
    labels = {path.parent.name.lstrip("0"): path for path in _find(root, "annotation/*/fixation")}
    for video in media_files(_find(root, "video")[0], MEDIA_SUFFIXES):
        if (folder := labels.pop(video.stem.lstrip("0"), None)) is None:
            dataset.skip("stimuli with no fixations")
            continue
        masks = [path for path in _masks_in(folder) if path.stem.isdecimal()]
        _add_masks(dataset, video.name, open_file(video), [(int(p.stem) - 1, p) for p in masks])
    dataset.skip("missing stimuli", len(labels))


def _read_frame_folders(root: Path, dataset: Dataset) -> None:
    for frames in _find(root, "*/images") + _find(root, "*/*/images"):
        images, folder = media_files(frames, STILL_SUFFIXES), frames.with_name("fixation")
        numbers = {path.stem: index for index, path in enumerate(images)}
        masks = _masks_in(folder)
        paired = [(numbers[path.stem], path) for path in masks if path.stem in numbers]
        dataset.skip("fixation images with no frame", len(masks) - len(paired))
        name = folder.parent.relative_to(root).as_posix()
        _add_masks(dataset, name, ImageSequence(images, ASSUMED_FPS), paired)


def _masks_in(folder: Path) -> list[Path]:
    return [path for path in _find(folder, "[!.]*") if path.suffix.lower() in STILL_SUFFIXES]


def _add_masks(
    dataset: Dataset, name: str, source: Source, masks: Sequence[tuple[int, Path]]
) -> None:
    """Add pictures that are non-zero at the pixels fixated in one frame."""
    rows, size = [np.empty((0, 4))], None
    for index, path in masks:
        interrupts.check()
        mask = cv2.extractChannel(read_still(path), 1)
        size = mask.shape[::-1]
        if (found := cv2.findNonZero(mask)) is not None:
            pixels = found.reshape(-1, 2) + 0.5
            rows.append(np.c_[pixels, np.broadcast_to((index, index + 1), pixels.shape)])
    table = np.vstack(rows)
    dataset.add(name, source, table[:, :2], table[:, 2:], by_frame=True, size=size)


def _read_ledov(root: Path, dataset: Dataset) -> None:
    from scipy.io import loadmat, matlab

    for folder in filter(Path.is_dir, _find(root, "[!.]*")):
        videos = [path for path in _find(folder, "*.mp4") if path.stem == folder.name]
        if not (videos and (tables := _find(folder, "Data.mat"))):
            dataset.skip("stimuli with no fixations" if videos else "missing stimuli")
            continue
        path = tables[0]
        try:
            table = loadmat(path)["Data"]["fixdata"][0, 0].astype(float)[:, [3, 4, 1, 2]]
        except (
            OSError,
            LookupError,
            ValueError,
            NotImplementedError,
            matlab.MatReadError,
        ) as error:
            raise InputError(f"{path} has no Data.fixdata of five columns: {error}") from error
        _add_timed(dataset, path.parent.name, open_file(videos[0]), table)
