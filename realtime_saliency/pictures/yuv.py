"""FFmpeg's frames as our planes, and converting them to and from BGR."""

import threading
from functools import partial
from typing import Any, cast

import numpy as np

from ..core import Image, Size
from ..libraries.ffmpeg import VideoReformatter, av
from . import colour
from .planes import Picture, Plane
from .shrink import in_bgr

ENCODINGS = {"bt709": colour.BT709, "bt601": colour.BT601}
_per_thread = threading.local()


def usual_matrix(size: Size) -> str:
    """What players assume of untagged video."""
    return "bt709" if size[0] >= 1280 or size[1] >= 720 else "bt601"


def planes_of(frame: av.VideoFrame) -> tuple[Plane, ...]:
    return tuple(
        Plane(np.frombuffer(plane, np.uint8), plane.line_size, plane.width, plane.height)
        for plane in cast(Any, frame.planes)  # PyAV's hints leave out that a plane is a buffer.
    )


def reformat(frame: av.VideoFrame, pixels: str, matrix: str) -> av.VideoFrame:
    """Convert between BGR and limited-range YUV with the given matrix."""
    # Setting up a reformatter costs more than using it, and one must not serve two threads.
    reformatter = vars(_per_thread).setdefault(pixels, VideoReformatter())
    name = matrix.replace("bt", "itu")
    ranges = ("MPEG", "JPEG") if pixels == "bgr24" else ("JPEG", "MPEG")
    return reformatter.reformat(
        frame,
        format=pixels,
        src_colorspace=name,
        dst_colorspace=name,
        src_color_range=ranges[0],
        dst_color_range=ranges[1],
        threads=1,
    )


def yuv_picture(frame: av.VideoFrame, matrix: str) -> Picture:
    """A view of a limited-range 4:2:0 frame, which becomes BGR only if someone asks."""
    return Picture(planes_of(frame), ENCODINGS[matrix], partial(_to_bgr, frame, matrix))


def in_yuv(picture: Picture, matrix: str) -> Picture:
    """The picture itself if it has this encoding, and otherwise a converted copy."""
    if picture.encoding is ENCODINGS[matrix]:
        return picture
    packed = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(in_bgr(picture)), "bgr24")
    return yuv_picture(reformat(packed, "yuv420p", matrix), matrix)


def _to_bgr(frame: av.VideoFrame, matrix: str) -> Image:
    return np.ascontiguousarray(reformat(frame, "bgr24", matrix).to_ndarray(), np.uint8)
