"""Stimuli with the places where people looked."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core import Size
from ..progress import progress_bar
from ..sources.base import Source

_T = TypeVar("_T")

OUTSIDE = "fixations outside the picture"


class Stimulus(NamedTuple):
    """A frame source with gaze attached."""

    name: str
    source: Source
    size: Size  # of the picture on which the gaze was recorded
    fixations: NDArray[np.float32]  # fixations x (x, y), as shares of the width and the height
    spans: NDArray[np.float64]  # fixations x (start, end): seconds, or frames if `by_frame`
    by_frame: bool = False

    @property
    def aspect(self) -> float:
        return self.size[0] / self.size[1]

    def during(self, time: float, index: int) -> NDArray[np.bool_]:
        """Which fixations count for a frame."""
        now = index if self.by_frame else time + 1e-9  # 3/30 must not fall short of 100 ms.
        return (self.spans[:, 0] <= now) & (now < self.spans[:, 1])


@dataclass
class Dataset:
    patterns: Sequence[str] = ()
    """If there are any, only the stimuli that match one are read."""
    progress: bool = False
    stimuli: list[Stimulus] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    """How many things were left out, by reason."""
    _used_patterns: set[str] = field(default_factory=set)

    def takes(self, name: str) -> bool:
        matching = {pattern for pattern in self.patterns if _matches(name, pattern)}
        self._used_patterns |= matching
        return bool(matching) or not self.patterns

    def unused_patterns(self) -> list[str]:
        return [pattern for pattern in self.patterns if pattern not in self._used_patterns]

    def reading(self, items: Sequence[_T]) -> Iterable[_T]:
        return progress_bar(self.progress, "reading gaze", items)

    def add(
        self,
        name: str,
        source: Source,
        pixels: ArrayLike,
        spans: ArrayLike | None = None,
        *,
        by_frame: bool = False,
        size: Size | None = None,
    ) -> None:
        """Attach fixations, given in pixels of `size`, which by default is the source's."""
        size = size or source.size()
        points = np.asarray(pixels, np.float64).reshape(-1, 2)
        times = np.broadcast_to((0, np.inf) if spans is None else spans, points.shape)
        kept = np.ones(len(points), bool)
        for reason, is_bad in {
            "rows with an empty cell": np.isnan(np.c_[points, times]).any(axis=1),
            "rows of lost gaze (0,0)": ~points.any(axis=1),  # as trackers mark a blink
            OUTSIDE: ((points < 0) | (points >= size)).any(axis=1),
        }.items():
            self.skip(reason, int((kept & is_bad).sum()))
            kept &= ~is_bad
        if kept.any():
            shares = (points[kept] / size).astype(np.float32)
            self.stimuli.append(Stimulus(name, source, size, shares, times[kept], by_frame))
        else:
            self.skip("stimuli with no fixations")

    def skip(self, reason: str, count: int = 1) -> None:
        if count:
            self.skipped[reason] += count


def _matches(name: str, pattern: str) -> bool:
    """Whether a name, with or without its folder and suffix, fits a glob or a range like 1-9."""
    path, pattern = PurePosixPath(name.casefold()), pattern.casefold()
    if (ends := re.fullmatch(r"([0-9]+)-([0-9]+)", pattern)) and path.stem.isdecimal():
        return int(ends[1]) <= int(path.stem) <= int(ends[2])
    forms = str(path), str(path.parent / path.stem), path.name, path.stem
    return any(form == pattern or fnmatchcase(form, pattern) for form in forms)
