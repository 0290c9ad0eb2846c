"""Where frames come from. Each kind is imported only when it is used, to start quickly."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from ..core import FrameSource, PathLike, Size
from ..errors import InputError, OptionError
from .folders import STILL_SUFFIXES, VIDEO_SUFFIXES, media_files
from .names import DEMO, camera_number, is_url

if TYPE_CHECKING:
    from .base import Source

_log = logging.getLogger(__name__)

SourceLike: TypeAlias = int | PathLike | FrameSource


def open_source(
    source: SourceLike,
    size: Size | None = None,
    fps: float | None = None,
    every_frame: bool = False,
) -> "Source":
    """Open a camera number, "demo", a URL, a file, a folder of frames, or a user's iterable.

    A camera is asked for `size` and `fps`, the demo is drawn at them, and a folder needs `fps`.
    `every_frame` prefers lag to drops, where a stream allows the choice.
    """
    from .base import Custom, Source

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
    if is_url(source):
        from .network import open_url

        return open_url(str(source), every_frame)
    if isinstance(source, str | os.PathLike):
        if Path(source).is_dir():
            return _open_folder(Path(source), fps)
        if size or fps:
            _log.warning("%s is a file, so it keeps its own size and timing", source)
        return open_file(Path(source))
    if not isinstance(source, Iterable):
        raise OptionError(f"expected a path, camera number, URL or frames; got {source!r}")
    return Custom(source)


def open_file(path: Path) -> "Source":
    if not path.is_file():
        raise InputError(f"cannot read {path}: {'not a' if path.exists() else 'no such'} file")
    if size := size_if_still(path):
        from .images import Still

        return Still(path, size)
    from .video import VideoFile

    return VideoFile(path)


def size_if_still(path: Path) -> Size | None:
    # The suffix decides for video: raw MJPEG starts just as a photograph does.
    if path.suffix.lower() in VIDEO_SUFFIXES - {".gif"}:
        return None
    from ..pictures.stills import still_size

    return still_size(path)


def _open_folder(folder: Path, fps: float | None) -> "Source":
    from .images import ImageSequence

    if fps is None:
        raise InputError(
            f"{folder} is a folder; annotate and live read its pictures as one video with --fps"
        )
    return ImageSequence(media_files(folder, STILL_SUFFIXES), fps)
