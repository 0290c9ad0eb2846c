"""Random views of the examples, as the network's inputs and targets."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, Size
from ..models.fused import SIDE, Inputs
from ..models.motion import LAG
from ..models.network import STRIDE
from .augment import cropped, recoloured, with_made_motion
from .examples import Example
from .patterns import search_display

BATCH = 16
_SIZES = [(SIDE, SIDE * 9 // 16)] * 8 + [(SIDE, SIDE * 3 // 4), (SIDE * 9 // 16, SIDE)]
_PATTERN_SHARE = 0.07
_GAZE_BLUR = 0.018 * SIDE / STRIDE  # in cells


class Batch(NamedTuple):
    pictures: Floats
    cues: Floats
    gaze: Floats
    is_photograph: NDArray[np.bool_]
    is_pattern: NDArray[np.bool_]
    is_taught: NDArray[np.bool_]
    features: Floats  # of those that are taught


class Batches:
    def __init__(self, groups: list[list[Example]], seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._groups = groups
        # A clip counts for less than its frames, or the network learns it by heart.
        weights = np.array([len(group) for group in groups]) ** 0.75
        self._chances = weights / weights.sum()
        self._inputs = Inputs()

    def __next__(self) -> Batch:
        size = _SIZES[self._random.integers(len(_SIZES))]
        *parts, features = zip(*(self._sample(size) for _ in range(BATCH)), strict=True)
        taught = [each for each in features if each is not None]
        is_taught = [each is not None for each in features]
        return Batch(*map(np.array, (*parts, is_taught, taught)))

    def _sample(self, size: Size) -> tuple[Floats, Floats, Floats, bool, bool, Floats | None]:
        random = self._random
        is_pattern, is_photograph = random.random() < _PATTERN_SHARE, False
        if is_pattern:
            view = cropped(search_display(random, size), size, 1, random)
        else:
            group = self._groups[random.choice(len(self._groups), p=self._chances)]
            example = group[random.integers(len(group))]
            is_photograph = example.earlier is None
            zoom = min(random.uniform(0.6 if is_photograph else 0.7, 1.1), 1)
            view = recoloured(cropped(example, size, zoom, random), random)
            view = with_made_motion(view, random) if is_photograph else view
        self._inputs.reset()
        if view.earlier is not None:
            self._inputs.remember(view.earlier, 0.0)
        gaze = _density(view.places, size)
        return *self._inputs(view.image, LAG), gaze, is_photograph, is_pattern, view.features


def _density(places: Floats, size: Size) -> Floats:
    columns, rows = size[0] // STRIDE, size[1] // STRIDE
    across = np.arange(columns) + 0.5 - places[:, :1] * columns
    down = np.arange(rows) + 0.5 - places[:, 1:] * rows
    density = np.einsum(
        "ny,nx->yx", *(np.exp(-0.5 * (d / _GAZE_BLUR) ** 2) for d in (down, across))
    )
    return (density / density.sum()).astype(np.float32)
