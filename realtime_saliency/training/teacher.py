"""Distillation (Hinton et al. 2015): `dino` labels pictures for `fused` to learn from.

A few thousand pictures with fixations are too few to teach what a face or a sign is. DINOv2
knows, at three hundred times the cost, so the student learns its maps and its features too.
"""

from collections.abc import Sequence
from typing import Any

import torch

from ..core import Floats
from ..models.calibration import Calibration
from ..models.dino import Dino
from ..progress import progress_bar
from .cache import Cache
from .dino import features_of, patches_for
from .examples import Example, Stimuli, examples_of

FEATURES = 64  # principal components that are kept
_PICTURES_FOR_COMPONENTS = 600


class Components:
    """The first principal components of DINOv2's features, half whitened so that all count."""

    def __init__(self, sets: Sequence[Stimuli], cache: Cache) -> None:
        examples = examples_of(sets)
        some = examples[:: len(examples) // _PICTURES_FOR_COMPONENTS + 1]
        grids = (features_of(each, cache) for each in some)
        sample = torch.cat([torch.tensor(grid[::3, ::3]).flatten(0, 1) for grid in grids]).float()
        variances, vectors = torch.linalg.eigh(sample.T.cov())
        spreads = variances[-FEATURES:].clamp(min=1e-3).sqrt()
        self._mean = sample.mean(dim=0)
        self._basis = vectors[:, -FEATURES:] / (spreads * spreads.mean()).sqrt()

    def __call__(self, features: Floats) -> Floats:
        return ((torch.tensor(features).float() - self._mean) @ self._basis).numpy()


def labelled(
    sets: Sequence[Stimuli],
    head: dict[str, Any],
    components: Components,
    cache: Cache,
    progress: bool,
) -> list[Stimuli]:
    """The same sets, with the maps of a `dino` that has this head, and its features."""
    teacher = Dino(head, cache.features)

    def label(example: Example) -> Example:
        features = features_of(example, cache)
        logits = teacher.run(*teacher.inputs(example.view, patches_for(example)))
        return example._replace(
            soft_target=Calibration().density(logits), features=components(features)
        )

    return [
        {
            name: list(map(label, each))
            for name, each in progress_bar(progress, "teacher", one.items())
        }
        for one in sets
    ]
