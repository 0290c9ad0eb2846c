"""Finding the pictures and videos in a folder."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from ..core import PathLike
from ..errors import InputError

# fmt: off
STILL_SUFFIXES = frozenset({
    ".avif", ".bmp", ".heic", ".heif", ".jfif", ".jp2", ".jpeg", ".jpg", ".pgm", ".png", ".ppm",
    ".tif", ".tiff", ".webp",
})
VIDEO_SUFFIXES = frozenset({
    ".264", ".3g2", ".3gp", ".asf", ".avi", ".dv", ".flv", ".gif", ".h264", ".h265", ".hevc",
    ".m2ts", ".m2v", ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mod", ".mov", ".mp4", ".mpeg", ".mpg",
    ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv", ".y4m",
})
# fmt: on
WRITTEN_STILL_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp")
MEDIA_SUFFIXES = STILL_SUFFIXES | VIDEO_SUFFIXES
OUR_MARK, PARTIAL_MARK = ".saliency", ".partial"


def is_folder(path: PathLike) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (pathlib raises for a name that is too long)


def is_ours(path: Path) -> bool:
    """Whether the name is one that we give to outputs."""
    marks = OUR_MARK, PARTIAL_MARK
    return path.stem.endswith(marks) or path.suffix in marks


def natural_order(path: Path) -> list[str | int]:
    """A sort key by which frame2 comes before frame10."""
    parts = re.split(r"([0-9]+)", str(path).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def media_files(folder: Path, suffixes: Collection[str], deep: bool = False) -> list[Path]:
    """The files with these suffixes in natural order, less hidden ones and our own outputs."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    found = [
        path
        for path in (folder.rglob("*") if deep else folder.glob("*"))
        if path.suffix.lower() in suffixes
        and not path.name.startswith(".")
        and not is_ours(path)
        and not path.is_dir()
    ]
    if not found:
        wanted = "pictures or videos" if ".mp4" in suffixes else "pictures"
        raise InputError(f"{folder} has no {wanted} in it")
    return sorted(found, key=natural_order)
