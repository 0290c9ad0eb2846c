"""The accurate model: a small head over a frozen DINOv2.

    log p = sharpness * head(DINOv2(picture), PCT, SUN, motion) + log p(location)

A scale is a number of DINOv2's patches.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..core import Floats, Image, PathLike
from ..libraries.extras import MODEL_EXTRAS, require_extra
from .cues import Cues, cues_of
from .gaze import GazeModel
from .readouts import DinoReadout
from .view import View

_PIXELS_A_PATCH = 16  # in the picture from which the cues are taken
SIDE = 512

Describe = Callable[[Image, int], Floats]


class Dino(GazeModel):
    """`backbone` is a folder that holds DINOv2. With none, it is downloaded once."""

    name = "dino"
    network = DinoReadout()

    def __init__(
        self,
        weights: PathLike | Mapping[str, Any] | None = None,
        backbone: PathLike | Describe | None = None,
    ) -> None:
        super().__init__(weights)
        self._describe = backbone if callable(backbone) else load_backbone(backbone)

    def side_for(self, scales: tuple[int, ...]) -> int:
        return SIDE

    def inputs(self, view: View, scale: int) -> tuple[Floats, Cues]:
        features = np.asarray(self._describe(view.image, scale), np.float32)
        return features, cues_for(features, view)


def cues_for(features: Floats, view: View) -> Cues:
    rows, columns = features.shape[:2]
    return cues_of(*view.resized((columns * _PIXELS_A_PATCH, rows * _PIXELS_A_PATCH)))


def load_backbone(folder: PathLike | None) -> Describe:
    require_extra("dino", *MODEL_EXTRAS["dino"])
    from .dinov2 import Dinov2, load

    return Dinov2(load(None if folder is None else Path(folder).resolve()))
