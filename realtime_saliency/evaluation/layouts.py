"""Readers for eye-tracking data sets, chosen from the folder's layout."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core import ASSUMED_FPS, PathLike, Size
from ..errors import InputError, OptionError
from ..libraries.extras import require_extra
from ..libraries.opencv import cv2
from ..pictures.stills import read_grey
from ..sources.base import Source
from ..sources.folders import media_files, natural_order
from ..sources.images import ImageSequence
from ..sources.kinds import STILL_SUFFIXES
from ..sources.opening import open_file
from .gaze import Dataset
from .plain import read_plain
from .table import Columns, TableFormat

EXPECTED = (
    "expected stimuli/ (images or videos) beside fixations.csv (stimulus,x,y), or DHF1K "
    "(video/, annotation/), UCF Sports or Hollywood-2 (CLIP/images/, CLIP/fixation/), or LEDOV "
    "(NAME/NAME.mp4, NAME/Data.mat)"
)
_TABLE_SUFFIXES = ("csv", "tsv", "txt", "xls", "xlsx")  # EyeLink's .xls is plain text.


def read_dataset(
    folder: PathLike,
    *,
    stimuli: Sequence[str] | str = (),
    columns: Columns = (),
    units: str | None = None,
    time_units: str | None = None,
    progress: bool = False,
) -> Dataset:
    """Read a folder in any known layout. `evaluate` describes the options."""
    root, form = Path(folder), TableFormat.checked(columns, units, time_units)
    dataset = Dataset([stimuli] if isinstance(stimuli, str) else stimuli, progress)
    if not root.is_dir():
        raise InputError(f"{root} is not a folder;\n{EXPECTED}")
    tables = [path for suffix in _TABLE_SUFFIXES for path in _find(root, f"fixations.{suffix}")]
    if tables and (folders := _find(root, "stimuli")):
        read_plain(folders[0], tables[0], form, dataset)
    else:
        reader = _reader_for(root)
        if any(form):
            raise OptionError(f"{root} has no table for --columns, --units or --time-units")
        reader(root, dataset)
    if unused := dataset.unused_patterns():
        raise OptionError(f"no stimulus of {root} matches {unused[0]!r}")
    if not dataset.stimuli:
        reasons = "; ".join(f"{count} {reason}" for reason, count in dataset.skipped.items())
        raise InputError(f"{root} has no stimulus with fixations ({reasons or 'no rows'})")
    return dataset


def _reader_for(root: Path) -> Callable[[Path, Dataset], None]:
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


def _read_dhf1k(root: Path, dataset: Dataset) -> None:
    labels = {path.parent.name.lstrip("0"): path for path in _find(root, "annotation/*/fixation")}
    videos = media_files(_find(root, "video")[0])
    folders = {video: labels.pop(video.stem.lstrip("0"), None) for video in videos}
    dataset.skip("missing stimuli", sum(dataset.takes(p.parent.name) for p in labels.values()))
    for video in dataset.reading([video for video in videos if dataset.takes(video.name)]):
        if (folder := folders[video]) is None:
            dataset.skip("stimuli with no fixations")
            continue
        masks = {int(path.stem) - 1: path for path in _masks_in(folder) if path.stem.isdecimal()}
        _add_masks(dataset, video.name, open_file(video), masks)


def _read_frame_folders(root: Path, dataset: Dataset) -> None:
    clips = {
        frames.parent.relative_to(root).as_posix(): frames
        for frames in _find(root, "*/images") + _find(root, "*/*/images")
    }
    for name in dataset.reading(list(filter(dataset.takes, clips))):
        images = media_files(clips[name], pictures_only=True)
        numbers = {path.stem: index for index, path in enumerate(images)}
        masks = _masks_in(clips[name].with_name("fixation"))
        paired = {numbers[path.stem]: path for path in masks if path.stem in numbers}
        dataset.skip("fixation images with no frame", len(masks) - len(paired))
        _add_masks(dataset, name, ImageSequence(images, ASSUMED_FPS), paired)


def _masks_in(folder: Path) -> list[Path]:
    return [path for path in _find(folder, "[!.]*") if path.suffix.lower() in STILL_SUFFIXES]


def _add_masks(dataset: Dataset, name: str, source: Source, masks: Mapping[int, Path]) -> None:
    """Add pictures that are non-zero at the pixels fixated in the frame of that number."""
    rows, size = [np.empty((0, 4))], None
    with ThreadPoolExecutor(thread_name_prefix="decode") as pool:
        for index, found in zip(masks, pool.map(_fixated_pixels, masks.values()), strict=True):
            pixels, size = found
            rows.append(np.c_[pixels, np.broadcast_to((index, index + 1), pixels.shape)])
    table = np.vstack(rows)
    dataset.add(name, source, table[:, :2], table[:, 2:], by_frame=True, size=size)


def _fixated_pixels(path: Path) -> tuple[NDArray[np.float64], Size]:
    mask = read_grey(path)
    found = cv2.findNonZero(mask)
    pixels = np.empty((0, 2)) if found is None else found.reshape(-1, 2) + 0.5
    return pixels, (mask.shape[1], mask.shape[0])


def _read_ledov(root: Path, dataset: Dataset) -> None:
    folders = [path for path in _find(root, "[!.]*") if path.is_dir() and dataset.takes(path.name)]
    for folder in dataset.reading(folders):
        videos = [path for path in _find(folder, "*.mp4") if path.stem == folder.name]
        if not (videos and (tables := _find(folder, "Data.mat"))):
            dataset.skip("stimuli with no fixations" if videos else "missing stimuli")
            continue
        table = _fixdata(tables[0])
        dataset.add(folder.name, open_file(videos[0]), table[:, 3:], table[:, 1:3].cumsum(1) / 1000)


def _fixdata(path: Path) -> NDArray[np.float64]:
    """Rows of the subject, the start and duration in milliseconds, x and y."""
    from scipy.io import loadmat, matlab

    try:
        if matlab.matfile_version(path)[0] < 2:
            table = loadmat(path)["Data"]["fixdata"][0, 0]
        else:
            require_extra("matlab", "h5py")
            import h5py

            with h5py.File(path) as file:
                table = file["Data/fixdata"][()].T  # MATLAB stores columns first.
        return table.astype(float)[:, range(5)]
    except (OSError, LookupError, ValueError, matlab.MatReadError) as error:
        raise InputError(f"{path} has no Data.fixdata of five columns: {error}") from error
