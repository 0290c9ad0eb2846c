"""What the outputs are called when the user does not say."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from ..core import PathLike
from ..sources.folders import is_folder
from ..sources.kinds import STILL_SUFFIXES, WRITTEN_STILL_SUFFIXES


def picture_suffix(source: Path | None, still: bool) -> str:
    """A video becomes an MP4, and a photograph keeps its format if we can write it."""
    suffix = source.suffix.lower() if source else ""
    if not still:
        return ".mp4"
    if suffix in WRITTEN_STILL_SUFFIXES:
        return suffix
    return ".jpg" if suffix in STILL_SUFFIXES else ".png"


def means_folder(path: PathLike) -> bool:
    return is_folder(path) or os.fspath(path).endswith(("/", os.sep)) or not Path(path).suffix


def distinct_names(paths: Sequence[Path], folders: Sequence[Path]) -> list[Path]:
    """For each file, a stem in the folder that goes with it, which no other file has there."""
    groups: dict[str, list[int]] = defaultdict(list)
    for index, folder in enumerate(folders):
        groups[str(folder).casefold()].append(index)
    names: dict[int, Path] = {}
    for group in groups.values():
        stems = distinct_stems([paths[index] for index in group])
        names |= {index: folders[index] / stem for index, stem in zip(group, stems, strict=True)}
    return [names[index] for index in range(len(paths))]


def distinct_stems(paths: Sequence[Path]) -> list[str]:
    """Each file's stem. Where two clash, their suffixes are added, then their folders."""
    stems = [path.stem for path in paths]
    if len({stem.casefold() for stem in stems}) == len(stems):
        return stems
    parts = [Path(os.path.normpath(path.absolute())).parts[1:] for path in paths]
    for depth in range(1, max(map(len, parts), default=0) + 1):
        counts = Counter(stem.casefold() for stem in stems)
        stems = [
            "_".join(own[-depth:]) if counts[stem.casefold()] > 1 else stem
            for stem, own in zip(stems, parts, strict=True)
        ]
    seen: Counter[str] = Counter()
    for index, stem in enumerate(stems):  # Names that differ only in case are numbered.
        seen[stem.casefold()] += 1
        stems[index] += f"-{number}" if (number := seen[stem.casefold()]) > 1 else ""
    return stems
