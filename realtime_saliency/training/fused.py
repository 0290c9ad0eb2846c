"""Fitting the readout network to gaze."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..errors import check_count
from ..models.center import location_prior
from ..models.fused import CENTER_BIAS
from ..models.network import MEANING_CHANNELS
from ..progress import progress_bar
from .backend import Readout
from .batches import Batch, Batches
from .examples import Example, load_examples
from .teacher import FEATURES, with_features

_STEPS_PER_STIMULUS, _MIN_STEPS, _MAX_STEPS = 1.5, 2000, 10_000
_HEAD_RATE, _BODY_RATE, _SHARPNESS_RATE = 3e-3, 1e-3, 1e-2
_WEIGHT_DECAY = 0.05
_IMITATION = 4.0


def fit_fused(
    folders: Sequence[Path], seed: int, steps: int | None, leave_out: Sequence[str], progress: bool
) -> dict[str, Any]:
    if steps is not None:
        check_count("steps", steps, 10**7)
    torch.manual_seed(seed)
    readout = Readout()
    readout.load_pretrained()
    groups = with_features(load_examples(folders, leave_out, progress), progress)
    usual = min(max(round(_STEPS_PER_STIMULUS * len(groups)), _MIN_STEPS), _MAX_STEPS)
    optimise(readout, groups, seed, steps or usual, progress)
    return readout.export()


def optimise(
    readout: Readout, groups: list[list[Example]], seed: int, steps: int, progress: bool
) -> None:
    objective = _Objective(readout).to(memory_format=torch.channels_last)
    named = dict(readout.named_parameters())
    head = [value for name, value in named.items() if "head" in name]
    body = [value for name, value in named.items() if "head" not in name]
    optimiser = torch.optim.AdamW(
        [
            {"params": [*head, *objective.imitator.parameters()], "lr": _HEAD_RATE},
            {"params": body, "lr": _BODY_RATE},
            {"params": [objective.photograph_sharpness], "lr": _SHARPNESS_RATE},
        ],
        weight_decay=_WEIGHT_DECAY,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: _rise_and_fall(step / steps)
    )
    batches = Batches(groups, seed)
    torch.set_flush_denormal(True)  # Decaying weights would otherwise slow each step severalfold.
    try:
        for _ in progress_bar(progress, "training", range(steps)):
            optimiser.zero_grad()
            objective(next(batches)).backward()
            nn.utils.clip_grad_norm_(readout.parameters(), 2)
            optimiser.step()
            schedule.step()
    finally:
        torch.set_flush_denormal(False)


def _rise_and_fall(done: float) -> float:
    return min(0.04 + done / 0.1, (1 + math.cos(math.pi * done)) / 2)


class _Objective(nn.Module):
    """The likelihood of the gaze, its correlation with the map, and imitation of the teacher."""

    def __init__(self, readout: Readout) -> None:
        super().__init__()
        self.readout = readout
        self.imitator = nn.Sequential(
            nn.Conv2d(MEANING_CHANNELS, 128, 1), nn.Hardswish(), nn.Conv2d(128, FEATURES, 1)
        )
        # Three seconds of gaze on a photograph spread further than one instant's on video.
        self.photograph_sharpness = nn.Parameter(torch.zeros(()))

    def forward(self, batch: Batch) -> Tensor:
        pictures, cues, gaze, is_photograph, is_pattern, is_taught, features = map(
            torch.from_numpy, batch
        )
        logits, meaning = self.readout(pictures, cues)
        logits = logits * (1 + is_photograph[:, None, None] * self.photograph_sharpness)
        # Crops hide how central real gaze is, so prediction adds a prior. Pop-out must outweigh it.
        prior = location_prior(gaze.shape[:0:-1], CENTER_BIAS)
        logits = logits + is_pattern[:, None, None] * torch.from_numpy(prior).log()

        log_map, gaze = logits.flatten(1).log_softmax(dim=1), gaze.flatten(1)
        uniform = 1 / gaze.shape[1]
        correlation = functional.cosine_similarity(log_map.exp() - uniform, gaze - uniform)
        loss = -((gaze * log_map).sum(dim=1) + correlation).mean()
        if is_taught.any():
            imitation = self.imitator(meaning[is_taught]).permute(0, 2, 3, 1)
            loss = loss + _IMITATION * functional.mse_loss(imitation, features)
        return loss
