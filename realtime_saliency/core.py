"""The values that pass through the loop, and the protocols that plug into it."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import NDArray

Image: TypeAlias = NDArray[np.uint8]
Floats: TypeAlias = NDArray[np.float32]
Size: TypeAlias = tuple[int, int]  # width, height
PathLike: TypeAlias = str | os.PathLike[str]

ASSUMED_FPS = 30


@dataclass(frozen=True, eq=False)
class Frame:
    """An upright BGR picture, its time in seconds from the first frame, and its number from 0."""

    image: Image
    time: float
    index: int


@dataclass(frozen=True)
class Point:
    """A likely fixation, in pixels from the picture's top left corner. `strength` is 0 to 1."""

    x: float
    y: float
    strength: float


@dataclass(frozen=True, eq=False)
class Saliency:
    """Where people will look in one picture.

    `map` covers the whole picture at the model's own size, is non-negative and sums to 1.
    `points` is ranked, and empty when nothing stands out.
    """

    map: Floats
    points: tuple[Point, ...]

    @property
    def top(self) -> Point | None:
        return self.points[0] if self.points else None

    def scaled(self, x: float, y: float) -> "Saliency":
        """The same, for the picture resized by these factors."""
        return Saliency(self.map, tuple(Point(p.x * x, p.y * y, p.strength) for p in self.points))


FrameSource: TypeAlias = Iterable[Frame]


class FrameSink(Protocol):
    """Receives every frame with its saliency, between `__enter__` and `__exit__`."""

    def __enter__(self) -> object: ...

    def __exit__(self, kind: Any, error: Any, traceback: Any, /) -> object: ...

    def write(self, frame: Frame, saliency: Saliency, /) -> None: ...


@runtime_checkable
class SaliencyModel(Protocol):
    """Turns a small BGR picture into a map. Subclass it, or just have these three members."""

    size: int | Size
    """The picture wanted: its long side in pixels, or an exact (width, height)."""

    def __call__(self, image: Image, time: float, /) -> Floats:
        """Return a 2-D, non-negative map of the whole picture, of any size and scale."""

    def reset(self) -> None:
        """Forget earlier frames. Called at the start of a stream and at every cut."""
        return
