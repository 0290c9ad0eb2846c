"""What counts as a picture or a video, for a file that is named and for one found in a folder."""

import re
from pathlib import Path

from ..core import Size
from ..errors import InputError
from ..pictures.files import opened
from ..pictures.stills import still_size

# A file with one of these suffixes is an input, and a failure to read it is reported. Any other
# file is an input if its content says so.
# fmt: off
STILL_SUFFIXES = frozenset({
    ".avif", ".bmp", ".heic", ".heif", ".hif", ".jfif", ".jp2", ".jpeg", ".jpg", ".pgm", ".png",
    ".ppm", ".tif", ".tiff", ".webp",
})
VIDEO_SUFFIXES = frozenset({
    ".264", ".3g2", ".3gp", ".asf", ".avi", ".dv", ".flv", ".gif", ".h264", ".h265", ".hevc",
    ".m2ts", ".m2v", ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mod", ".mov", ".mp4", ".mpeg", ".mpg",
    ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv", ".y4m",
})
# fmt: on
MEDIA_SUFFIXES = STILL_SUFFIXES | VIDEO_SUFFIXES
WRITTEN_STILL_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp")

_ONLY_VIDEO = VIDEO_SUFFIXES - {".gif"}  # Raw MJPEG starts just as a photograph does.
_PAGED = ("AVIF", "TIFF", "WEBP")  # FFmpeg gives their first frame, or none. It reads GIF and APNG.


def size_if_still(path: Path) -> Size | None:
    return None if path.suffix.lower() in _ONLY_VIDEO else still_size(path)


def has_pages(path: Path) -> bool:
    """For a file that is no still picture: whether Pillow reads its frames, and not FFmpeg."""
    if path.suffix.lower() in _ONLY_VIDEO:
        return False
    with opened(path) as file:
        return file is not None and file.format in _PAGED


def why_not_media(path: Path, pictures_only: bool = False) -> str:
    """Why a folder's file is not an input, or '' if it is one."""
    if path.suffix.lower() in (STILL_SUFFIXES if pictures_only else MEDIA_SUFFIXES):
        return ""
    try:
        if path.is_file() and (size_if_still(path) or (not pictures_only and _is_video(path))):
            return ""
    except (InputError, OSError) as error:
        return str(error)
    return f"{path} is not a picture" + " or a video" * (not pictures_only)


def _is_video(path: Path) -> bool:
    from .video import VideoFile

    with path.open("rb") as file:
        # A playlist is text, and its pieces are inputs in their own right.
        is_text = not re.search(rb"[\x00-\x08]", file.read(4096))
    try:
        return has_pages(path) or (not is_text and bool(VideoFile(path).size()))
    except InputError:
        return False
