"""Fitting `fused` to gaze, and to a `dino` that was fitted to the same gaze.

Gaze on video comes last, in a short stage of its own: there are few clips, and a long one would
learn them by heart. Runs that differ only in their clips therefore share the first stage.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from ..core import Size
from ..models.fused import STRIDE, Fused, inputs_of
from ..models.gaze import Settings
from .augment import recoloured, with_made_motion
from .backend import TorchBackend
from .batches import BATCH, PATTERNS, Sample, Sampler, best_window, gaze_in, sampled
from .cache import Cache
from .calibration import calibrations
from .dino import fit_head, usual_steps
from .examples import Example, Stimuli, gaze_for, load_unlabelled, selected
from .job import Job
from .objective import Objective
from .optimiser import Batches, Schedule, optimise
from .patterns import search_display
from .teacher import FEATURES, Components, labelled

SETTINGS = Settings((288, 384, 512, 640), (352,), interval=0.2, capture=2.0)
_STEPS_PER_STIMULUS, _MIN_STEPS, _MAX_STEPS = 2.5, 2000, 20_000
_VIDEO_SHARE = 0.12  # of the steps
_FIRST_RATES, _LAST_RATES = (3e-3, 1.5e-3), (1e-3, 3e-4)  # of the head and of the body
_SIZES = [(288, 160)] * 5 + [(256, 192)] * 2 + [(176, 256)]  # of a view
_SCALES = (272, 496)  # the least and the most that the whole picture's long side is taken to


def train_fused(job: Job) -> dict[str, Any]:
    gaze, validation = gaze_for(job)
    unlabelled = [load_unlabelled(folder, job.progress) for folder in job.unlabelled]
    stimuli = sum(map(len, gaze + unlabelled))
    steps = job.steps or min(max(round(_STEPS_PER_STIMULUS * stimuli), _MIN_STEPS), _MAX_STEPS)
    stages = [(gaze, Schedule(steps, *_FIRST_RATES))]
    photographs = selected(gaze, lambda _, first: first.is_still)
    last = round(_VIDEO_SHARE * steps)
    if last and 0 < sum(map(len, photographs)) < sum(map(len, gaze)):
        stages = [(photographs, Schedule(steps - last, *_FIRST_RATES))]
        stages.append((gaze, Schedule(last, *_LAST_RATES)))

    torch.manual_seed(job.seed)
    backend = TorchBackend(Fused.network)
    backend.load_pretrained()
    inputs = Fused.network.context.outputs
    projector = nn.Sequential(
        nn.Conv2d(inputs, 128, 1), nn.Hardswish(), nn.Conv2d(128, FEATURES, 1)
    )
    cache = Cache(job.cache, job.backbone)
    components = Components(stages[0][0] + unlabelled, cache)

    def taught_batches(sets: list[Stimuli]) -> Batches:
        head = fit_head(sets, cache, job.seed, min(steps, usual_steps(sets)), job.progress)
        taught = labelled(sets + unlabelled, head, components, cache, job.progress)
        return partial(_batch, Sampler(taught))

    for sets, schedule in stages:
        checkpoint = cache.checkpoint(sets + unlabelled, "fused", job.seed, steps, schedule)
        objective = Objective(backend, len(sets + unlabelled), projector)
        batches = partial(taught_batches, sets)
        optimise(objective, batches, schedule, job.seed, checkpoint, job.progress)
    arrays = backend.export() | SETTINGS._asdict()
    return arrays | calibrations(Fused(arrays), validation, job.progress)


def _batch(sampler: Sampler, random: np.random.Generator) -> Sequence[Sample]:
    size = _SIZES[random.integers(len(_SIZES))]
    return [sample_of(*sampler(random), size, random) for _ in range(BATCH)]


def sample_of(
    data_set: int, example: Example | None, size: Size, random: np.random.Generator
) -> Sample:
    """A window of the example at a random scale, mirrored half the time."""
    example = example or search_display(random, (2 * size[0], 2 * size[1]))
    whole = np.array(example.view.image.shape[1::-1])
    scale = np.exp(random.uniform(*np.log(_SCALES)))
    zoom = min(whole.max() / scale, *(whole / size)) if data_set != PATTERNS else 2
    extent = np.maximum(np.multiply(size, zoom), 1).astype(int)
    left, top, right, bottom = pixels = best_window(example, whole, extent, random)
    view = example.view.within((slice(top, bottom), slice(left, right))).resized(size)
    window = pixels / np.tile(whole, 2)
    if random.random() < 0.5:
        view, window = view.mirrored(), window[[2, 1, 0, 3]]
    shape = size[1] // STRIDE, size[0] // STRIDE
    gaze, features = gaze_in(example, window, shape), example.features
    if data_set != PATTERNS:
        view = recoloured(view, random)
    if example.is_still:
        view, gaze = with_made_motion(view.image, gaze, random)
    if features is not None:
        features = sampled(features, window, (shape[0] // 2, shape[1] // 2))
    picture, cues = inputs_of(view)
    return Sample(picture, cues.maps, gaze, window, data_set, features)
