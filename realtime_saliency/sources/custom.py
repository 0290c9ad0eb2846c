"""A user's own frames."""

from ..core import FrameSource
from ..errors import InputError
from ..pictures.frame import Frame
from ..pictures.planes import wrap
from .base import Frames, Source, SourceInfo


class Custom(Source):
    """Any iterable of frames. It is read on the caller's thread, so it may reuse its buffers."""

    info = SourceInfo("the source")

    def __init__(self, frames: FrameSource, rgb: bool = False) -> None:
        self.frames, self._rgb = frames, rgb

    def read(self, start: float, end: float) -> Frames:
        zero = None
        for frame in self.frames:
            if not isinstance(frame, Frame):
                got = type(frame).__name__
                raise InputError(f"a source must yield Frame(image, time, index); got {got}")
            zero = frame.time if zero is None else zero
            # Even of a frame that we decoded, the array counts: its holder may have drawn on it.
            picture = wrap(frame.image, self._rgb)
            yield Frame(picture=picture, time=frame.time - zero, index=frame.index)
