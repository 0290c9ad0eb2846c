"""The options that commands and functions share. Importing this loads nothing heavy."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, TypeAlias, TypedDict, get_args

from .core import ImageLike, PathLike

View: TypeAlias = Literal["overlay", "heatmap", "side-by-side"]
Quality: TypeAlias = Literal["low", "normal", "high"]

VIEWS: tuple[View, ...] = get_args(View)
QUALITIES: tuple[Quality, ...] = get_args(Quality)
GAZE_UNITS = ("pixel", "fraction", "percent")
DEFAULT_SMOOTHING = 0.25  # seconds
DEFAULT_OPACITY = 0.6
DEFAULT_RANKED = 5  # points, in a report
DEFAULT_GAZE_BLUR = 0.03  # of the picture's width
STANDARD_OUTPUT = "-"
FILE_OPTIONS = ("weights", "prior", "target")
MAX_POINTS, MAX_JOBS = 100, 256


class PredictorOptions(TypedDict, total=False):
    """What is passed on to `Predictor`, which describes each."""

    weights: PathLike | None
    backbone: PathLike | None
    smoothing: float
    center_bias: float
    prior: "PathLike | ImageLike | None"
    target: "PathLike | ImageLike | None"
    top: int


def files_named(options: Mapping[str, object]) -> list[Path]:
    """The files that a predictor with these options reads."""
    values = map(options.get, FILE_OPTIONS)
    return [Path(value) for value in values if isinstance(value, str | os.PathLike)]
