"""An input's maps over time, in bounded memory. The page gets the very same numbers."""

import zlib
from base64 import b64encode
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, Point, Saliency, Size
from ..libraries.opencv import cv2

MAX_SAMPLES = 1200
FOCUS_AREA = 0.05
_TICKS = 1_000_000  # in a second; whole numbers keep the samples' edges exact
_FINEST_STEP = _TICKS // 10
_MAX_CELLS = 128 * 128  # of a video's map; a user's own model may return any size
# A photograph has one map, and a video has hundreds, over which the rounding averages out.
_STILL_LEVELS, _VIDEO_LEVELS = 4095, 255


@dataclass(frozen=True, eq=False)
class Maps:
    """Maps as they are stored: fourth roots in whole levels, which keeps faint places accurate."""

    levels: NDArray[np.uint16]  # maps x rows x columns

    @classmethod
    def of(cls, maps: Iterable[Floats], top: int = _STILL_LEVELS) -> "Maps":
        roots = (np.sqrt(np.sqrt(each / (each.max() or 1))) for each in maps)
        return cls(np.array([np.rint(top * each).astype(np.uint16) for each in roots]))

    @cached_property
    def values(self) -> Floats:
        """Each sums to 1, or is all zeros."""
        values = self.levels.astype(np.float32)
        for _ in range(2):
            values *= values
        values /= np.maximum(values.sum(axis=(1, 2), keepdims=True), 1)
        return values

    def as_data(self) -> dict[str, object]:
        """Differences down and then across, their low bytes before their high ones, deflated."""
        steps = self.levels.astype("<u2")
        steps[:, 1:] -= self.levels[:, :-1]
        steps[:, :, 1:] -= steps[:, :, :-1].copy()
        steps += 128  # so that small steps of either sign have no high byte
        deflater = zlib.compressobj(strategy=zlib.Z_RLE)
        data = steps.view(np.uint8).reshape(-1, 2).T.tobytes()
        packed = deflater.compress(data) + deflater.flush()
        return {"shape": self.levels.shape, "packed": b64encode(packed).decode()}


@dataclass(frozen=True, eq=False)
class Attention:
    """Samples in time, each the mean of its frames that are not blank. A photograph is one."""

    size: Size
    maps: Maps
    prior: Maps  # one map, in which only place counts
    edges: list[float]  # seconds; one more than there are samples
    shown: list[float]  # the part of each sample that is not blank, from 0 to 1
    focus: list[float]
    tops: list[tuple[float, float] | None]  # the top point as each sample begins
    step: float = 1.0

    @classmethod
    def of_photograph(cls, saliency: Saliency, prior: Saliency) -> "Attention":
        maps = Maps.of([saliency.map]), Maps.of([prior.map])
        shown, top = float(bool(saliency.top)), _place(saliency.top)
        return cls(saliency.size, *maps, [0, 1], [shown], [focus_of(saliency)], [top])

    def mean_focus(self) -> float:
        seconds = np.diff(self.edges) * self.shown
        return float(seconds @ self.focus / (seconds.sum() or 1))

    def as_data(self) -> dict[str, object]:
        """As `page/attention.js` reads it."""
        return vars(self) | {"maps": self.maps.as_data(), "prior": self.prior.as_data()}


def focus_of(saliency: Saliency) -> float:
    """The share of attention in the hottest 5% of the picture. A blank picture has none."""
    if not saliency.top:
        return 0.0
    count = max(round(FOCUS_AREA * saliency.map.size), 1)
    return min(float(np.partition(saliency.map, -count, axis=None)[-count:].sum()), 1.0)


@dataclass
class _Sample:
    """Sums over frames, each weighted by its ticks."""

    end: int
    map: Floats
    shown: int = 0
    focus: float = 0.0
    top: Point | None = None

    def absorb(self, later: "_Sample") -> None:
        self.map += later.map
        self.end, self.top = later.end, self.top or later.top
        self.shown += later.shown
        self.focus += later.focus


class Sampler:
    """Sums frames into samples of 0.1 s, which merge into longer ones as the video goes on.

    Samples also part at `times`, so a region's numbers are exact however long the video is.
    """

    def __init__(self, times: Iterable[float] = ()) -> None:
        self._breaks = sorted({round(time * _TICKS) for time in times})
        self._samples: list[_Sample] = []
        self._step, self._now = _FINEST_STEP, 0

    def add(self, saliency: Saliency, focus: float, until: float) -> None:
        """The next frame, which is on the screen until this many seconds."""
        end, values = max(round(until * _TICKS), self._now + 1), self._on_grid(saliency.map)
        while end > MAX_SAMPLES * self._step:
            self._thin()
        while self._now < end:
            if not self._samples or self._samples[-1].end == self._now:
                self._samples.append(_Sample(self._edge_from(self._now + 1), np.zeros_like(values)))
            sample = self._samples[-1]
            ticks = min(sample.end, end) - self._now
            self._now += ticks
            if saliency.top:
                sample.absorb(
                    _Sample(sample.end, ticks * values, ticks, ticks * focus, saliency.top)
                )

    def attention(self, size: Size, prior: Saliency) -> Attention:
        samples = self._samples
        edges = np.array([0, *(min(each.end, self._now) for each in samples)])
        return Attention(
            size,
            Maps.of((each.map for each in samples), _VIDEO_LEVELS),
            Maps.of([prior.map]),
            (edges / _TICKS).tolist(),
            ([each.shown for each in samples] / np.diff(edges)).round(6).tolist(),
            [round(each.focus / (each.shown or 1), 4) for each in samples],
            [_place(each.top) for each in samples],
            self._step / _TICKS,
        )

    def _on_grid(self, values: Floats) -> Floats:
        """At the size of the first map."""
        if self._samples:
            rows, columns = self._samples[0].map.shape
        else:
            scale = min((_MAX_CELLS / values.size) ** 0.5, 1)
            rows, columns = (max(int(side * scale), 1) for side in values.shape)
        if values.shape == (rows, columns):
            return values
        values = cv2.resize(values, (columns, rows), interpolation=cv2.INTER_AREA)
        return values / values.sum()

    def _edge_from(self, tick: int) -> int:
        """The first place, here or later, at which samples part."""
        later = bisect_left(self._breaks, tick)
        return min([tick + -tick % self._step, *self._breaks[later : later + 1]])

    def _thin(self) -> None:
        """Steps of 0.1, 0.5, 1, 2, 4 s and so on: each holds whole ones of the last."""
        self._step *= 5 if self._step == _FINEST_STEP else 2
        merged = self._samples[:1]
        for sample in self._samples[1:]:
            if self._edge_from(merged[-1].end) > merged[-1].end:
                merged[-1].absorb(sample)
            else:
                merged.append(sample)
        for last in merged[-1:]:
            last.end = self._edge_from(last.end)
        self._samples = merged


def _place(point: Point | None) -> tuple[float, float] | None:
    return (round(float(point.x), 1), round(float(point.y), 1)) if point else None
