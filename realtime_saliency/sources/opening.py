"""Opening whatever a user names. Each kind is imported only when it is used, to start quickly."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from ..core import FrameSource, PathLike, Size
from ..errors import InputError, OptionError
from .base import Source
from .custom import Custom
from .folders import is_folder, media_files
from .kinds import has_pages, size_if_still
from .names import DEMO, camera_number, is_url, without_secrets

SourceLike: TypeAlias = int | PathLike | FrameSource


def open_source(
    source: SourceLike,
    size: Size | None = None,
    fps: float | None = None,
    every_frame: bool = False,
    threads: int | None = None,
) -> Source:
    """Open a camera number, "demo", a URL, a file, a folder of frames, or a user's iterable.

    A camera is asked for `size` and `fps`, the demo is drawn at them, and a folder needs `fps`.
    `every_frame` prefers lag to drops, where a stream allows the choice. A file is decoded
    on `threads`, by default as many as are useful.
    """
    if isinstance(source, Source):
        return source
    number = camera_number(source)
    # "001" with a rate is more likely a folder of frames, if there is one.
    if number is not None and not (fps and isinstance(source, str) and Path(source).is_dir()):
        from .camera import Camera

        return Camera(number, size, fps)
    if isinstance(source, str) and source == DEMO:
        from .demo import Demo

        return Demo(size, fps)
    path = Path(source) if isinstance(source, str | os.PathLike) and not is_url(source) else None
    if path and is_folder(path) and not size:
        return _open_folder(path, fps)
    if (size or fps is not None) and not (path and not os.path.lexists(path)):
        name = without_secrets(source) if path or is_url(source) else "the source"
        flag = "size" if size else "fps"
        raise OptionError(f"{name} keeps its own size and timing; leave --{flag} out")
    if is_url(source):
        from .urls import open_url

        return open_url(str(source).strip(), every_frame)
    if path:
        return open_file(path, threads)
    if isinstance(source, str) or not isinstance(source, Iterable):
        raise OptionError(f"expected a path, camera number, URL or frames; got {source!r}")
    return Custom(source)


def open_file(path: Path, threads: int | None = None) -> Source:
    if not os.path.isfile(path):  # noqa: PTH113 (pathlib raises for a name that is too long)
        raise InputError(
            f"cannot read {path}: {'not a' if os.path.lexists(path) else 'no such'} file"
        )
    if size := size_if_still(path):
        from .images import Still

        return Still(path, size)
    if has_pages(path):
        from .images import Pages

        return Pages(path)
    from .video import VideoFile

    return VideoFile(path, threads)


def _open_folder(folder: Path, fps: float | None) -> Source:
    from .images import ImageSequence

    if fps is None:
        raise InputError(f"{folder} is a folder; with --fps, its pictures are read as one video")
    return ImageSequence(media_files(folder, pictures_only=True), fps)
