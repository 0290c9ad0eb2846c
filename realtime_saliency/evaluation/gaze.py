"""Stimuli with the places where people looked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..sources.base import Source


class Stimulus(NamedTuple):
    """A frame source with gaze attached."""

    name: str
    source: Source
    aspect: float  # width over height
    places: NDArray[np.float32]  # fixations x (x, y), as shares of the width and the height
    spans: NDArray[np.float64]  # fixations x (start, end): seconds, or frames if `by_frame`
    by_frame: bool = False

    def during(self, time: float, index: int) -> NDArray[np.bool_]:
        """Which fixations count for a frame."""
        now = index if self.by_frame else time + 1e-9  # 3/30 must not fall short of 100 ms.
        return (self.spans[:, 0] <= now) & (now < self.spans[:, 1])


@dataclass
class Dataset:
    stimuli: list[Stimulus] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    """How many things were left out, by reason."""
    largest_coordinate: float = 0

    def add(
        self,
        name: str,
        source: Source,
        pixels: ArrayLike,
        spans: ArrayLike | None = None,
        *,
        by_frame: bool = False,
        size: Sequence[int] | None = None,
    ) -> None:
        """Attach fixations, given in pixels of `size`, which by default is the source's."""
        width, height = size or source.size()
        points = np.asarray(pixels, np.float64).reshape(-1, 2)
        inside = ((points >= 0) & (points < (width, height))).all(axis=1)
        self.skip("fixations outside the picture", int((~inside).sum()))
        if not inside.any():
            return self.skip("stimuli with no fixations")
        times = np.broadcast_to((0, np.inf) if spans is None else spans, points.shape)[inside]
        self.largest_coordinate = max(self.largest_coordinate, points[inside].max())
        places = (points[inside] / (width, height)).astype(np.float32)
        return self.stimuli.append(Stimulus(name, source, width / height, places, times, by_frame))

    def skip(self, reason: str, count: int = 1) -> None:
        if count:
            self.skipped[reason] += count
