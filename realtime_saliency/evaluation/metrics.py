"""How well a map predicts gaze, as functions of arrays.

`values` is a 2-D map. `fixations` is n x (x, y) in that map's pixels, and repeats count.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..kernels.convolution import MIN_CHANNELS, matmul
from ..kernels.jit import kernel
from .shuffling import Shuffles

Map: TypeAlias = NDArray[np.floating[Any]]

EPSILON = 2.2204e-16
HIT_RADIUS = 0.08  # of the width


def auc(values: Map, fixations: ArrayLike) -> float:
    """The exact ROC area of the values at fixations against all pixels. Ties count a half."""
    return roc_area(_at(values, fixations), _floats(values).reshape(-1))


def sauc(values: Map, fixations: ArrayLike, others: ArrayLike, counts: Map | None = None) -> float:
    """The same against the fixations on other stimuli, so that a centre bias scores 0.5.

    Each of the `others` may stand for `counts` fixations.
    """
    return roc_area(_at(values, fixations), _at(values, others), counts)


def nss(values: Map, fixations: ArrayLike) -> float:
    """The mean z-score at fixations, or 0 for a constant map."""
    centred, norm = _centred(values)
    return float(_at(centred, fixations).mean() * centred.size**0.5 / norm) if norm else 0.0


def cc(values: Map, density: Map) -> float:
    """Pearson's r with the blurred fixations, or 0 if either is constant."""
    (p, p_norm), (q, q_norm) = _centred(values), _centred(density)
    return _dot(p, q) / (p_norm * q_norm) if p_norm and q_norm else 0.0


def sim(values: Map, density: Map) -> float:
    """The sum of the minima of the two distributions."""
    return float(np.minimum(_distribution(values), _distribution(density)).sum())


def kl(values: Map, density: Map) -> float:
    """The divergence of the map from the blurred fixations, in nats. Lower is better."""
    p, q = _distribution(values), _distribution(density)
    return _dot(q, np.log(EPSILON + q / (p + EPSILON)))


def ig(values: Map, fixations: ArrayLike, baseline: Map) -> float:
    """The information gain over a baseline, in bits per fixation."""
    p, b = (_at(_distribution(each), fixations) + EPSILON for each in (values, baseline))
    return float(np.log2(p / b).mean())


def bits(values: Map, fixations: ArrayLike) -> float:
    """The log-likelihood of the gaze over that of a uniform map, in bits per fixation."""
    at_fixations = _at(_distribution(values), fixations) + EPSILON
    return float(np.log2(at_fixations * np.size(values)).mean())


def hit(
    values: Map,
    fixations: ArrayLike,
    aspect: float | None = None,
    point: tuple[float, float] | None = None,
) -> float:
    """The share of fixations within 8% of the width of a point, by default the map's peak.

    A constant map has no peak. `aspect` is the picture's width over its height, if the map is
    stretched.
    """
    height, width = values.shape
    if point is None:
        row, column = divmod(int(values.argmax()), width)
        if values[row, column] == values.min():
            return 0.0
        point = column + 0.5, row + 0.5
    x, y = (np.asarray(fixations).reshape(-1, 2) - point).T
    down = y / height / (aspect or width / height)
    return float((np.hypot(x / width, down) <= HIT_RADIUS).mean())


def shuffled_kl(
    maps: Sequence[Map], fixations: Sequence[ArrayLike], seed: int = 0
) -> tuple[float, float]:
    """The SUN paper's measure (5.1.4) and its standard error, for maps of one size.

    It is the KL divergence between the histograms of the values at real fixations and at the same
    places in another stimulus's map, over 100 shuffles. Higher is better.
    """
    cells = [cells_of(each, maps[0].shape) for each in fixations]
    shuffles = Shuffles(cells, [np.ones(len(each)) for each in cells], maps[0].size, seed)
    for index, values in enumerate(maps):
        shuffles.add(_floats(values), cells[index])
        shuffles.finish(index)
    return shuffles.divergence()


def fixation_density(
    fixations: ArrayLike, shape: tuple[int, int], blur: tuple[float, float]
) -> Map:
    """The fixations blurred by a Gaussian whose sigmas, across and down, are `blur` pixels."""
    rows, columns = np.divmod(cells_of(fixations, shape), shape[1])
    # Our own product: BLAS would wake its threads for every frame, and fight the decoder's.
    across = _gaussians(max(shape[1], MIN_CHANNELS), blur[0])[columns]
    return matmul(_gaussians(shape[0], blur[1])[rows].T.copy(), across)[:, : shape[1]]


def cells_of(fixations: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.intp]:
    """Each fixation's index into the flattened map."""
    places = np.asarray(fixations)
    whole = places if places.dtype == np.intp else np.floor(places).astype(np.intp)
    x, y = whole.reshape(-1, 2).T
    try:
        return np.asarray(np.ravel_multi_index((y, x), shape))
    except ValueError:
        raise InputError(f"fixations must be (x, y) inside the map of shape {shape}") from None


def roc_area(positives: Map, negatives: Map, weights: Map | None = None) -> float:
    """The chance that a positive beats a negative, which may each stand for `weights` of them."""
    weights = np.ones_like(negatives) if weights is None else weights
    pairs = len(positives) * float(weights.sum())
    return _wins(positives, negatives, weights) / pairs if pairs else np.nan


@kernel
def _wins(positives: Map, negatives: Map, weights: Map) -> float:
    total = 0.0
    for positive in positives:
        doubled = weights[0] * np.float32(0)  # a zero of the arrays' own type
        for index in range(len(negatives)):
            negative, weight = negatives[index], weights[index]
            doubled += weight * (np.float32(negative < positive) + np.float32(negative <= positive))
        total += doubled / 2
    return total


def _floats(values: ArrayLike) -> Map:
    array = np.asarray(values)
    return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)


def _at(values: Map, fixations: ArrayLike) -> Map:
    return _floats(values).take(cells_of(fixations, np.shape(values)))


def _dot(a: Map, b: Map) -> float:
    return float(np.einsum("ij,ij", a, b))  # BLAS would wake its threads for this.


def _centred(values: Map) -> tuple[Map, float]:
    values = _floats(values)
    centred = values - values.flat[0]  # exactly 0 for a constant map, which its mean may not give
    centred -= centred.sum() / centred.size
    return centred, _dot(centred, centred) ** 0.5


def _distribution(values: Map) -> Map:
    values = _floats(values)
    total = values.sum()
    return values * (1 / total) if total else np.full_like(values, 1 / values.size)


@lru_cache(maxsize=16)
def _gaussians(length: int, sigma: float) -> Map:
    distance = np.subtract.outer(np.arange(length), np.arange(length)) / sigma
    return (np.exp(-0.5 * distance**2) * (np.abs(distance) <= 5)).astype(np.float32)
