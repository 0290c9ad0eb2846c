"""Finding the pictures and videos in a folder."""

import os
import re
from pathlib import Path

from ..core import PathLike
from ..errors import InputError
from .kinds import why_not_media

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


def media_files(folder: Path, *, pictures_only: bool = False, deep: bool = False) -> list[Path]:
    """The pictures and videos in natural order, less hidden ones and our own outputs."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    found = [
        path
        for path in (folder.rglob("*") if deep else folder.glob("*"))
        if not (path.name.startswith(".") or is_ours(path) or path.is_dir())
        and not why_not_media(path, pictures_only)
    ]
    if not found:
        wanted = "pictures" if pictures_only else "pictures or videos"
        raise InputError(f"{folder} has no {wanted} in it")
    return sorted(found, key=natural_order)
