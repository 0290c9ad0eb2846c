"""What our own sources add to a plain iterable of frames: a description, and their sound."""

import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TypeAlias

from .. import interrupts
from ..core import ASSUMED_FPS, Size
from ..errors import InputError, check_number
from ..pictures.frame import Frame

_log = logging.getLogger(__name__)

Frames: TypeAlias = Generator[Frame, None, None]


@dataclass(frozen=True)
class SourceInfo:
    """What is known of a source before it is read."""

    name: str
    rate: Fraction = Fraction(ASSUMED_FPS)  # nominal: each frame carries its own time
    duration: float | None = None  # seconds, as far as is known
    still: bool = False
    paths: tuple[Path, ...] = ()  # the files that it reads


@dataclass(frozen=True)
class Sound:
    """Where to read a source's sound, and how it lines up with the frames."""

    location: Path | str
    video_stream: int
    is_broadcast: bool
    zero: Fraction  # the timestamp, in seconds, that the source's time 0 has
    shifts: Sequence[Fraction]  # of each piece of a joined file; grows as the pictures are read
    starts_late: bool = False  # in an excerpt
    end: float = math.inf  # on the source's clock
    on_loss: Callable[[str], None] = _log.warning  # told if a part of it never arrives


class Source(ABC):
    """Iterate over it for its frames. A file can be read again, one reading at a time."""

    info: SourceInfo

    @abstractmethod
    def read(self, start: float, end: float) -> Frames:
        """Yield frames, timed from the first. Those outside `start` to `end` may be left out."""

    def check_whole(self, start: float, end: float, count: int) -> None:
        """After reading `count` frames of this span, raise InputEndedEarly for any damage in it."""
        return

    def sound(self) -> Sound | None:
        """Ask once the first frame has been read."""
        return None

    def last_duration(self) -> float:
        """Once all is read, for how many seconds the last frame is shown."""
        return float(1 / self.info.rate)

    def size(self) -> Size:
        with closing(iter(self)) as frames:
            return next(frames).picture.size

    def __iter__(self) -> Frames:
        count = 0
        with closing(self.read(0, math.inf)) as frames:
            for frame in frames:
                interrupts.check()
                count += 1
                yield frame
        if not count:
            raise InputError(f"{self.info.name} has no frames")
        self.check_whole(0, math.inf, count)


class Wrapper(Source):
    """A source in front of another, whose description and sound it passes on."""

    def __init__(self, source: Source) -> None:
        self.source, self.info = source, source.info

    def sound(self) -> Sound | None:
        return self.source.sound()

    def last_duration(self) -> float:
        return self.source.last_duration()

    def size(self) -> Size:
        return self.source.size()


def frame_rate(fps: float) -> Fraction:
    return Fraction(check_number("fps", fps, 0.001, 10_000)).limit_denominator(1001)
