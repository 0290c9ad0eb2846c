"""Random views of the examples, as a network's inputs and targets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core import Floats
from .examples import Example, Stimuli

BATCH = 16
PATTERNS = -1  # in place of a data set's number, for a generated search display
_PATTERN_SHARE = 0.06
_GAZE_SIGMA = 0.012  # of the picture's long side
_TEACHER_SHARE = 0.35  # of the target, where there are fixations too
_LEAST_GAZE = 0.6  # that a window should hold
_COARSE = 40  # cells on a side, on which that is judged
WHOLE = np.array([0.0, 0, 1, 1])


class Sample(NamedTuple):
    picture: Floats
    cues: Floats
    gaze: Floats  # on the grid of the logits, at any scale
    window: NDArray[np.float64]  # left, top, right and bottom, as shares of the whole picture
    data_set: int
    features: Floats | None = None  # the teacher's


class Sampler:
    """Draws examples so that no large set, and no long clip, crowds out the rest."""

    def __init__(self, sets: Sequence[Stimuli]) -> None:
        self._stimuli = [(n, each) for n, one in enumerate(sets) for each in one.values()]
        # A clip counts for less than its frames, or the network learns it by heart.
        weights = [np.array([len(each) for each in one.values()]) ** 0.65 for one in sets]
        chances = np.concatenate([each / each.sum() ** 0.5 for each in weights])
        self._cumulative = np.cumsum(chances / chances.sum())

    def __call__(self, random: np.random.Generator) -> tuple[int, Example | None]:
        """A data set's number and one of its examples, or `PATTERNS` and None."""
        if random.random() < _PATTERN_SHARE:
            return PATTERNS, None
        number, examples = self._stimuli[np.searchsorted(self._cumulative[:-1], random.random())]
        return number, examples[random.integers(len(examples))]


def gaze_in(example: Example, window: NDArray[np.float64], shape: tuple[int, ...]) -> Floats:
    """The probability of gaze in each cell of a grid over a window of the picture."""
    across, down = _centres(window, shape)
    parts = []
    if len(example.fixations):
        size = example.view.image.shape[1::-1]
        x, y = (
            _normal(centres - at[:, None], _GAZE_SIGMA * max(size) / side)
            for centres, at, side in zip((across, down), example.fixations.T, size, strict=True)
        )
        parts.append((y.T @ x / len(x), 1 - _TEACHER_SHARE))
    if example.soft_target is not None:
        taught = sampled(example.soft_target, window, shape) * example.soft_target.size
        parts.append((taught, _TEACHER_SHARE))
    density = sum(each * share for each, share in parts) / sum(share for _, share in parts)
    area = abs(np.prod(window[2:] - window[:2])) / np.prod(shape)
    return np.asarray(density * area + 1e-9, np.float32)


def best_window(
    example: Example,
    whole: NDArray[np.int_],
    extent: NDArray[np.int_],
    random: np.random.Generator,
) -> NDArray[np.int_]:
    """A random window of `extent` on a grid of `whole`, which should hold most of the gaze."""
    gaze = gaze_in(example, WHOLE, (_COARSE, _COARSE))
    for _ in range(4):
        corner = random.integers(whole - extent + 1)
        window = np.concatenate([corner, corner + extent])
        (left, top), (right, bottom) = window.reshape(2, 2) * _COARSE // whole
        if gaze[top:bottom, left:right].sum() > _LEAST_GAZE:
            break
    return window


def sampled(grid: Floats, window: NDArray[np.float64], shape: tuple[int, ...]) -> Floats:
    """A window of a grid, with or without channels, interpolated at the cells of another."""
    for axis, centres in zip((1, 0), _centres(window, shape), strict=True):
        length = grid.shape[axis]
        at = (centres * length - 0.5).clip(0, length - 1)
        shares = np.maximum(1 - np.abs(at[:, None] - np.arange(length)), 0).astype(np.float32)
        grid = np.tensordot(shares, grid, (1, axis)).swapaxes(0, axis)
    return grid


def _centres(window: NDArray[np.float64], shape: tuple[int, ...]) -> list[NDArray[np.float64]]:
    ends = zip(window[:2], window[2:], shape[::-1], strict=True)
    return [low + (high - low) * (np.arange(count) + 0.5) / count for low, high, count in ends]


def _normal(distance: NDArray[np.float64], sigma: float) -> Floats:
    exponent = np.maximum(-0.5 * (distance / sigma) ** 2, -30).astype(np.float32)
    return np.exp(exponent - np.log(sigma * (2 * np.pi) ** 0.5), dtype=np.float32)
