"""Scoring maps as they stream past."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, Image, Point, Saliency
from ..kernels.jit import kernel
from ..models.center import central_gaussian
from ..pictures.frame import Frame
from ..pictures.shrink import shrink_to_fit
from . import metrics
from .gaze import Stimulus
from .shuffling import Shuffles

GRID = (160, 120)  # Every map is scored at this size.
SHAPE = GRID[::-1]
PER_FRAME = ("auc", "sauc", "nss", "cc", "sim", "kl", "ig", "hit", "bits")
BASELINE = central_gaussian(GRID)
_CENTER = Saliency(BASELINE, (Point(GRID[0] / 2, GRID[1] / 2, 1),))
_SAMPLES, _SAMPLE_FRAME, _SAMPLE_SIDE = 6, 60, 320


class Sample(NamedTuple):
    """One frame, for the sheet that `--plot` draws."""

    image: Image
    fixations: Floats
    maps: dict[str, Floats]


class Scorer:
    """Takes one stimulus after another, and each frame with every model's result for it."""

    def __init__(
        self, stimuli: list[Stimulus], models: Iterable[str], blur: float, min_fixations: int
    ) -> None:
        self._stimuli, self._blur, self._min_fixations = stimuli, blur, min_fixations
        self._cells = [metrics.cells_of(_on_grid(each), SHAPE) for each in stimuli]
        self._all_counts = _counts(np.concatenate(self._cells))
        lengths = [np.nan_to_num(np.diff(each.spans)[:, 0], posinf=1).clip(0) for each in stimuli]
        names = [*models, "center"]
        self.shuffles = {name: Shuffles(self._cells, lengths, BASELINE.size) for name in names}
        self.sums = {name: np.zeros((len(stimuli), len(PER_FRAME))) for name in names}
        self.frames = np.zeros(len(stimuli), int)
        self.samples: dict[int, Sample] = {}

    def begin(self, index: int) -> None:
        self._index, self._stimulus = index, self._stimuli[index]
        self._fixations = _on_grid(self._stimulus)
        others = self._all_counts - _counts(self._cells[index])
        cells = np.flatnonzero(others)
        self._others = np.column_stack(np.divmod(cells, GRID[0])[::-1])
        self._other_counts = others[cells].astype(np.float32)
        self.counted = np.zeros(len(self._fixations), bool)

    def finish(self) -> None:
        for shuffles in self.shuffles.values():
            shuffles.finish(self._index)

    def add(self, frame: Frame, results: Mapping[str, Saliency]) -> None:
        results = {**results, "center": _CENTER}
        active = self._stimulus.during(frame.time, frame.index)
        if np.count_nonzero(active) >= self._min_fixations:
            self.counted |= active
            self._score(results, self._fixations[active])
            self._keep_sample(frame, {name: each.map for name, each in results.items()}, active)

    def _score(self, results: Mapping[str, Saliency], fixations: NDArray[np.float64]) -> None:
        aspect, cells = self._stimulus.aspect, metrics.cells_of(fixations, SHAPE)
        blur = self._blur * GRID[0], self._blur * GRID[1] * aspect
        density = metrics.fixation_density(fixations, SHAPE, blur)
        self.frames[self._index] += 1
        for name, saliency in results.items():
            values = saliency.map if saliency.map.shape == SHAPE else resized(saliency.map)
            top = saliency.for_size(GRID).top
            self.sums[name][self._index] += (
                metrics.auc(values, fixations),
                metrics.sauc(values, fixations, self._others, self._other_counts),
                metrics.nss(values, fixations),
                metrics.cc(values, density),
                metrics.sim(values, density),
                metrics.kl(values, density),
                metrics.ig(values, fixations, BASELINE),
                metrics.hit(values, fixations, aspect, (top.x, top.y)) if top else 0.0,
                metrics.bits(values, fixations),
            )
            self.shuffles[name].add(values, cells)

    def _keep_sample(
        self, frame: Frame, maps: dict[str, Floats], active: NDArray[np.bool_]
    ) -> None:
        """From a few evenly spaced stimuli, keep a frame some way in."""
        slot = self._index * _SAMPLES // len(self._stimuli)
        if self.frames[self._index] == (_SAMPLE_FRAME if slot in self.samples else 1):
            image = shrink_to_fit(frame.picture, _SAMPLE_SIDE)
            self.samples[slot] = Sample(image, self._stimulus.fixations[active], maps)


def _on_grid(stimulus: Stimulus) -> NDArray[np.float64]:
    return np.minimum(stimulus.fixations * GRID, np.subtract(GRID, 1e-6))


def _counts(cells: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.bincount(cells, minlength=BASELINE.size)


def resized(values: Floats) -> Floats:
    """Bilinear. OpenCV's rounding would break the ties in a flat region, and so move the AUC."""
    wide = np.empty((GRID[0], len(values)), np.float32)
    _stretch_rows(values.T.copy(), wide)
    out = np.empty(SHAPE, np.float32)
    _stretch_rows(wide.T.copy(), out)
    return out


@kernel
def _stretch_rows(values: Floats, out: Floats) -> None:
    for row in range(len(out)):
        position = max((row + 0.5) * len(values) / len(out) - 0.5, 0.0)
        above, below = values[int(position)], values[min(int(position) + 1, len(values) - 1)]
        share = np.float32(position - int(position))
        for column in range(out.shape[1]):
            step = below[column] - above[column]
            out[row, column] = above[column] + share * step if step else above[column]
