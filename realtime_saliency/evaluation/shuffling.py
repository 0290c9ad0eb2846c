"""The SUN paper's shuffled KL, gathered one map at a time so that no map need be kept."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels.jit import kernel

BINS = 10  # over each map's own range
SHUFFLES = 100


class Shuffles:
    """`cells` holds each stimulus's fixations as flat indices, and `weights` their durations."""

    def __init__(
        self,
        cells: Sequence[NDArray[np.intp]],
        weights: Sequence[NDArray[np.float64]],
        map_size: int,
        seed: int = 0,
    ) -> None:
        self._cells = cells
        self._weights = [each * len(each) / (each.sum() or 1) for each in weights]
        # Each shuffle is a random cycle, so that no stimulus meets its own map.
        count, random = len(cells), np.random.default_rng(seed)
        self._partners = np.empty((SHUFFLES, count), np.intp)
        for partners in self._partners:
            order = random.permutation(count)
            partners[order] = np.roll(order, 1)
        self._real = np.zeros((count, BINS))
        self._shuffled = np.zeros((SHUFFLES, count, BINS))
        self._is_paired = np.zeros((SHUFFLES, count), bool)
        self._by_cell = np.zeros((map_size, BINS), np.float32)  # over the current stimulus's frames
        self._at_fixations = np.zeros(BINS)

    def add(self, values: NDArray[Any], cells: NDArray[np.intp]) -> None:
        """Take one frame's map and the fixations on it."""
        low, span = float(values.min()), float(np.ptp(values))
        flat = values.reshape(-1)
        _count(flat, low, BINS / span if span else 0.0, cells, self._by_cell, self._at_fixations)

    def finish(self, stimulus: int) -> None:
        if frames := self._by_cell[0].sum():
            shares = self._at_fixations / self._at_fixations.sum()
            self._real[stimulus] = shares * len(self._cells[stimulus])
            partners = self._partners[:, stimulus]
            for partner in np.unique(partners):
                seen = self._weights[partner] @ self._by_cell[self._cells[partner]]
                self._shuffled[partners == partner, partner] = seen / frames
            self._is_paired[np.arange(SHUFFLES), partners] = True
        self._by_cell.fill(0)
        self._at_fixations.fill(0)

    def divergence(self, counts: NDArray[Any] | None = None) -> tuple[float, float]:
        """The mean and the standard error, with each stimulus taken `counts` times."""
        if np.count_nonzero(self._real.any(axis=1)) < 2:
            return np.nan, np.nan
        counts = np.ones(len(self._real)) if counts is None else counts
        # A pair counts only if both of its stimuli had a frame scored.
        weights = self._is_paired * (counts * self._real.any(axis=1))
        real = weights @ self._real
        shuffled = np.matmul(weights[:, None], self._shuffled)[:, 0]
        # Half a fixation in each bin keeps an empty one from making the divergence infinite.
        p, q = ((h + 0.5) / (h + 0.5).sum(axis=-1, keepdims=True) for h in (real, shuffled))
        divergences = np.maximum((p * np.log(p / q)).sum(axis=1), 0)
        # As in the paper, the error is the spread over shuffles.
        return float(divergences.mean()), float(divergences.std(ddof=1))


@kernel
def _count(
    values: NDArray[Any],
    low: float,
    scale: float,
    cells: NDArray[np.intp],
    by_cell: NDArray[np.float32],
    at_fixations: NDArray[np.float64],
) -> None:
    for cell in range(len(values)):
        by_cell[cell, min(int((values[cell] - low) * scale), BINS - 1)] += 1
    for cell in cells:
        at_fixations[min(int((values[cell] - low) * scale), BINS - 1)] += 1
