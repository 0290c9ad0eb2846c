"""The values that pass through the loop, and the protocols that plug into it."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import OptionError

if TYPE_CHECKING:
    import PIL.Image

    from .pictures.frame import Frame

Image: TypeAlias = NDArray[np.uint8]
ImageLike: TypeAlias = "Image | PIL.Image.Image"
Floats: TypeAlias = NDArray[np.float32]
Size: TypeAlias = tuple[int, int]  # width, height
PathLike: TypeAlias = str | os.PathLike[str]

ASSUMED_FPS = 30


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
    `points` is ranked, and empty when nothing stands out. `size` is the picture's width and height,
    by default the map's own. `is_cut` says that the picture starts a shot, as a first frame does.
    """

    map: Floats
    points: tuple[Point, ...]
    size: Size = (0, 0)
    is_cut: bool = False

    def __post_init__(self) -> None:
        if not any(self.size):
            object.__setattr__(self, "size", self.map.shape[::-1])

    @property
    def top(self) -> Point | None:
        return self.points[0] if self.points else None

    def resized(self) -> Floats:
        """The map at the picture's size, interpolated bilinearly and still summing to 1."""
        width, height = self.size
        return self._integrate(np.arange(width + 1), np.arange(height + 1))

    def share(self, region: ArrayLike) -> float:
        """The share of attention in a region, from 0 to 1: the sum of `resized()` over it.

        The region is a box (x, y, width, height) in the picture's pixels, which may be fractional
        and may overhang, or a mask of the picture's size that is not zero inside.
        """
        region = np.asarray(region)
        is_numeric = region.dtype.kind in "biuf" and np.isfinite(region).all()
        if is_numeric and region.shape == self.size[::-1]:
            total = self.resized().sum(where=region != 0, dtype=np.float64)
        elif is_numeric and region.shape == (4,) and region[2:].min() >= 0:
            x, y, width, height = region.tolist()
            total = self._integrate((x, x + width), (y, y + height)).sum()
        else:
            got = tuple(region.tolist()) if region.shape == (4,) else f"shape {region.shape}"
            raise OptionError(
                f"expected a box (x, y, width, height) or a mask of shape {self.size[::-1]}; "
                f"got {got}"
            )
        return min(float(total), 1.0)

    def for_size(self, size: Size) -> "Saliency":
        """The same, for the picture stretched to another size."""
        x, y = size[0] / self.size[0], size[1] / self.size[1]
        points = tuple(Point(p.x * x, p.y * y, p.strength) for p in self.points)
        return replace(self, points=points, size=size)

    def _integrate(self, xs: ArrayLike, ys: ArrayLike) -> Floats:
        """The map's mass in each rectangle of a grid whose lines are at these pixels."""
        rows, columns = self.map.shape
        across = cell_shares(np.divide(xs, self.size[0]), columns)
        return cell_shares(np.divide(ys, self.size[1]), rows) @ self.map @ across.T


def cell_shares(edges: NDArray[np.float64], cells: int) -> Floats:
    """Intervals x cells: how much of each cell lies between consecutive edges, given from 0 to 1.

    Linear interpolation spreads a cell as a tent that reaches its neighbours' centres. What the
    outer cells would spread beyond the picture is mirrored back in.
    """

    def tent_up_to(offset: NDArray[np.float64]) -> NDArray[np.float64]:
        offset = offset.clip(-1, 1)
        return offset - offset * np.abs(offset) / 2

    at, centres = cells * edges.clip(0, 1)[:, None], np.arange(cells) + 0.5
    mass = sum(tent_up_to(at - each) for each in (centres, -centres, 2 * cells - centres))
    return np.diff(mass, axis=0).clip(0).astype(np.float32)


FrameSource: TypeAlias = Iterable["Frame"]


class FrameSink(Protocol):
    """Receives every frame with its saliency, between `__enter__` and `__exit__`."""

    def __enter__(self) -> object: ...

    def __exit__(self, kind: Any, error: Any, traceback: Any, /) -> object: ...

    def write(self, frame: "Frame", saliency: Saliency, /) -> None: ...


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
