"""Opening a file or URL with FFmpeg, and saying exactly why one cannot be used."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import InputError, check_size
from ..libraries.ffmpeg import av
from .folders import MEDIA_SUFFIXES
from .names import without_secrets
from .playlists import LIST_FORMATS

NETWORK_TIMEOUT = 3.0  # seconds
_SELF_CONTAINED = ",".join(av.formats_available - LIST_FORMATS)
# PyAV 18 refuses a file whose tags are not UTF-8, unless told otherwise. Later ones do not.
_ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
)


def open_container(location: Path | str, **options: str) -> av.container.InputContainer:
    """Open a path, or a URL given as a string."""
    try:
        if isinstance(location, str):
            timeout: Any = (2 * NETWORK_TIMEOUT, NETWORK_TIMEOUT)
            return av.open(location, timeout=timeout, options=options, **_ANY_TAGS)
        # Without these, "take1: x.mp4" reads as a protocol and "%d" as a frame number.
        options = {"pattern_type": "none", **options}
        if location.suffix.lower() in MEDIA_SUFFIXES:  # What is named as a video reads no other.
            options["format_whitelist"] = _SELF_CONTAINED
        return av.open(f"file:{location.absolute()}", options=options, **_ANY_TAGS)
    except av.FFmpegError as error:
        cause = "no answer" if isinstance(error, av.ExitError) else error.strerror
        if isinstance(location, Path) and not isinstance(error, PermissionError):
            cause = _diagnose(location)
    # Raised out here because FFmpeg's own error quotes the URL, password and all.
    raise InputError(f"cannot read {without_secrets(location)}: {cause}")


def video_stream(container: av.container.InputContainer, name: str) -> av.VideoStream:
    cover = av.stream.Disposition.attached_pic
    streams = [stream for stream in container.streams.video if not stream.disposition & cover]
    if not streams or container.format.name == "tty":  # FFmpeg can render a text file as video.
        held = "only audio" if container.streams.audio else "nothing that can be shown"
        held += " and cover art" if container.streams.audio and container.streams.video else ""
        raise InputError(f"{name} has no video: it holds {held}")
    if b"hei" in container.metadata.get("major_brand", "").encode():
        raise InputError(f"{name} is a HEIC photograph, which is not supported; save it as JPEG")
    if container.format.name == "webp_pipe":
        raise InputError(f"{name} is an animated WebP, which is not supported; save it as a GIF")
    if not (streams := [stream for stream in streams if stream.codec_context]):
        raise InputError(f"{name} uses a codec that FFmpeg cannot decode; convert it to H.264")
    stream = max(streams, key=lambda each: each.codec_context.width * each.codec_context.height)
    check_size(name, stream.codec_context.width or 1, stream.codec_context.height or 1)
    return stream


def packets_of(container: av.container.InputContainer) -> Iterator[av.Packet]:
    """Every packet that holds data."""
    with suppress(IndexError):  # PyAV trips at the end if damage made a stream appear midway.
        yield from (packet for packet in container.demux() if packet.size)


def _diagnose(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(512)
    if not head:
        return "the file is empty"
    if head[4:8] == b"ftyp":
        return "the MP4 has no index (moov), so it was not finished; copy or record it again"
    if not re.search(rb"[\x00-\x08]", head):
        return "it is text, not a video or a picture"
    return "it is damaged, or not a video or a picture"
