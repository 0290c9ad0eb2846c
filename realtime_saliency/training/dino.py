"""Fitting `dino`'s head to gaze. DINOv2 is frozen, so it sees each picture only once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from ..core import Floats
from ..models.dino import Dino, cues_for
from ..models.gaze import Settings
from ..progress import progress_bar
from .augment import with_made_motion
from .backend import TorchBackend
from .batches import BATCH, PATTERNS, WHOLE, Sample, Sampler, best_window, gaze_in
from .cache import Cache
from .calibration import calibrations
from .examples import Example, Stimuli, examples_of, gaze_for
from .job import Job
from .objective import Objective
from .optimiser import Schedule, optimise
from .patterns import search_display

STILL_PATCHES, VIDEO_PATCHES = 588, 448
SETTINGS = Settings((STILL_PATCHES,) * 2, (VIDEO_PATCHES,), interval=0.4, capture=2.0)
_STEPS_PER_STIMULUS, _MIN_STEPS, _MAX_STEPS = 0.8, 400, 5000
_RATE, _WEIGHT_DECAY, _DROPOUT = 3e-3, 0.2, 0.25
_DISPLAYS_PER_STEP, _MAX_DISPLAYS, _DISPLAY_SIZE = 0.2, 200, (512, 384)


def patches_for(example: Example) -> int:
    """Pictures with no gaze are many, and get the cheaper scale."""
    return STILL_PATCHES if example.is_still and len(example.fixations) else VIDEO_PATCHES


def features_of(example: Example, cache: Cache) -> Floats:
    return cache.features(example.view.image, patches_for(example))


def train_dino(job: Job) -> dict[str, Any]:
    sets, validation = gaze_for(job)
    cache = Cache(job.cache, job.backbone)
    head = fit_head(sets, cache, job.seed, job.steps, job.progress)
    return head | calibrations(Dino(head, cache.features), validation, job.progress)


def usual_steps(sets: Sequence[Stimuli]) -> int:
    return min(max(round(_STEPS_PER_STIMULUS * sum(map(len, sets))), _MIN_STEPS), _MAX_STEPS)


def fit_head(
    sets: Sequence[Stimuli], cache: Cache, seed: int, steps: int | None, progress: bool
) -> dict[str, Any]:
    steps = steps or usual_steps(sets)
    random = np.random.default_rng(0)
    count = min(int(_DISPLAYS_PER_STEP * steps) + 1, _MAX_DISPLAYS)
    displays = [search_display(random, _DISPLAY_SIZE) for _ in range(count)]
    for example in progress_bar(progress, "DINOv2", examples_of(sets) + displays):
        features_of(example, cache)

    sampler = Sampler(sets)

    def batch(random: np.random.Generator) -> list[Sample]:
        drawn = [sampler(random) for _ in range(BATCH)]
        examples = [each or displays[random.integers(count)] for _, each in drawn]
        grids = [features_of(each, cache) for each in examples]
        # Windows of one size stack into a batch, and vary what each picture teaches.
        extent = np.min([grid.shape[1::-1] for grid in grids], axis=0) - random.integers(3, size=2)
        return [
            _sample(example, grid, extent, number, random)
            for example, grid, (number, _) in zip(examples, grids, drawn, strict=True)
        ]

    torch.manual_seed(seed)
    objective = Objective(TorchBackend(Dino.network), len(sets), nn.Identity())
    schedule = Schedule(steps, _RATE, weight_decay=_WEIGHT_DECAY)
    checkpoint = cache.checkpoint(sets, "dino", seed, schedule)
    optimise(objective, lambda: batch, schedule, seed, checkpoint, progress)
    return objective.backend.export() | SETTINGS._asdict()


def _sample(
    example: Example, grid: Floats, extent: np.ndarray, number: int, random: np.random.Generator
) -> Sample:
    whole = np.array(grid.shape[1::-1])
    view, gaze = example.view, gaze_in(example, WHOLE, tuple(2 * whole[::-1]))
    if example.is_still and number != PATTERNS:
        view, gaze = with_made_motion(view.image, gaze, random)
    left, top, right, bottom = window = best_window(example, whole, extent, random)

    def cut(values: Floats) -> Floats:
        cells = len(values) // whole[1]
        return values[cells * top : cells * bottom, cells * left : cells * right]

    # Dropping whole channels keeps the head from leaning on any few.
    kept = (random.random(grid.shape[2]) >= _DROPOUT) / np.float32(1 - _DROPOUT)
    features = (torch.tensor(cut(grid)) * torch.from_numpy(kept)).numpy()
    return Sample(
        features, cut(cues_for(grid, view).maps), cut(gaze), window / np.tile(whole, 2), number
    )
