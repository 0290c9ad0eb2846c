"""What the outputs are called when the user does not say."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..core import PathLike
from ..sources.folders import OUR_MARK, STILL_SUFFIXES, WRITTEN_STILL_SUFFIXES


def output_name(stem: str, path: Path | None, still: bool) -> str:
    """clip.mov becomes clip.saliency.mp4, and photo.jpg becomes photo.saliency.jpg."""
    suffix = path.suffix.lower() if path else ""
    if not still:
        suffix = ".mp4"
    elif suffix not in WRITTEN_STILL_SUFFIXES:
        suffix = ".jpg" if suffix in STILL_SUFFIXES else ".png"
    return stem + OUR_MARK + suffix


def means_folder(path: PathLike) -> bool:
    return Path(path).is_dir() or os.fspath(path).endswith(("/", os.sep)) or not Path(path).suffix


def distinct_stems(paths: Sequence[Path]) -> list[str]:
    """Each file's stem. Where two clash, their suffixes are added, then their folders."""
    parts = [Path(os.path.normpath(path.absolute())).parts[1:] for path in paths]
    stems = [path.stem for path in paths]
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
