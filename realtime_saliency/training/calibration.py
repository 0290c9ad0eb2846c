"""Fitting the sharpness and the prior by likelihood, on gaze that the network has not seen."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from ..evaluation.metrics import cells_of
from ..models.calibration import Calibration
from ..models.gaze import GazeModel, Output
from ..pictures.shrink import fit
from ..progress import progress_bar
from .examples import Stimuli, examples_of, selected

_GRID = 64  # cells on the long side
_MAX_MAPS = 150  # of each data set
# The likelihood has two local maxima: much roaming and broad, or little and close to the middle.
_STARTS = (
    Calibration(1, 0.5, 0.5, 0.35, 1, 1, 0.2, 0.7),
    Calibration(1, 0.5, 0.5, 0.35, 6, 6, 0.05, 0.2),
)
_BOUNDS = [(0.2, 3), (0, 3), (0, 3), (0, 1), (0, 8), (0, 8), (0.01, 1), (0.01, 1)]


class Prediction(NamedTuple):
    output: Output
    cells: NDArray[np.intp]  # of the fixations
    weight: float


def calibrations(
    model: GazeModel, sets: Sequence[Stimuli], progress: bool
) -> dict[str, Calibration]:
    """One for photographs and one for video. A kind that has no gaze takes the other's."""
    found = {
        kind: fit_calibration(predicted)
        for kind in ("still", "video")
        if (predicted := list(predictions(model, sets, kind == "still", progress)))
    }
    either = next(iter(found.values()))
    return {f"{kind}_calibration": found.get(kind, either) for kind in ("still", "video")}


def predictions(
    model: GazeModel, sets: Sequence[Stimuli], still: bool, progress: bool = False
) -> Iterator[Prediction]:
    """The model's logits on the photographs or the videos. Each data set weighs the same."""
    for one in selected(sets, lambda _, first: first.is_still == still):
        examples = examples_of([one])
        examples = examples[:: -(-len(examples) // _MAX_MAPS)]
        for view, fixations, *_ in progress_bar(progress, "calibrating", examples):
            size = fit((view.image.shape[1], view.image.shape[0]), _GRID)
            cells = cells_of(np.minimum(fixations, 1 - 1e-6) * size, size[::-1])
            yield Prediction(model.ensemble(view, size, still), cells, 1 / len(examples))


def fit_calibration(predicted: Sequence[Prediction]) -> Calibration:
    weights = [each.weight for each in predicted]

    def surprise(values: NDArray[np.float64]) -> float:
        density = Calibration(*values.tolist()).density
        at_gaze = (density(*output).take(cells) for output, cells, _ in predicted)
        return -np.average([np.log(each, dtype=float).mean() for each in at_gaze], weights=weights)

    # Maps are float32, so the steps of the numerical gradient must be coarse.
    options = {"eps": 1e-3, "ftol": 1e-6}
    found = (minimize(surprise, start, bounds=_BOUNDS, options=options) for start in _STARTS)
    return Calibration(*min(found, key=lambda each: each.fun).x.tolist())
