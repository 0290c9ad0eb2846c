"""The training loop. Stopped at any point, it resumes from its last checkpoint."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from ..errors import writing
from ..models.dinov2 import best_device
from ..progress import progress_bar
from .batches import Sample
from .objective import Objective

_SET_RATE = 1e-2  # for each data set's own sharpness and prior
_CHECKPOINT_STEPS = 250

Batches = Callable[[np.random.Generator], Sequence[Sample]]


class Schedule(NamedTuple):
    steps: int
    head_rate: float
    body_rate: float = 0.0
    weight_decay: float = 0.05


def optimise(
    objective: Objective,
    prepare: Callable[[], Batches],
    schedule: Schedule,
    seed: int,
    checkpoint: Path,
    progress: bool,
) -> None:
    """Train in place. `prepare` is called only if there are steps left to take."""
    objective.to(best_device(), memory_format=torch.channels_last).train()
    named = {n: p for n, p in objective.backend.named_parameters() if p.requires_grad}
    head = [p for name, p in named.items() if "head" in name] + [*objective.projector.parameters()]
    groups = [
        {"params": head, "peak": schedule.head_rate},
        {"params": [p for n, p in named.items() if "head" not in n], "peak": schedule.body_rate},
        {"params": [objective.log_sharpness, objective.biases], "peak": _SET_RATE},
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)
    done = _resume(objective, optimiser, checkpoint)
    if done == schedule.steps:
        return
    batches = prepare()
    torch.set_flush_denormal(True)  # Decaying weights would otherwise slow each step severalfold.
    try:
        steps = range(done, schedule.steps)
        for step in progress_bar(progress, "training", steps, initial=done, total=schedule.steps):
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * _rise_and_fall(step / schedule.steps)
            optimiser.zero_grad()
            # Each step has its own seed, so that a resumed run equals an unbroken one.
            objective(batches(np.random.default_rng([seed, step]))).backward()
            nn.utils.clip_grad_norm_(named.values(), 2)
            optimiser.step()
            if (step + 1) % _CHECKPOINT_STEPS == 0 or step + 1 == schedule.steps:
                with writing(checkpoint):
                    partial = checkpoint.with_suffix(".partial")
                    torch.save((step + 1, objective.state_dict(), optimiser.state_dict()), partial)
                    partial.replace(checkpoint)
    finally:
        torch.set_flush_denormal(False)


def _resume(objective: Objective, optimiser: torch.optim.Optimizer, checkpoint: Path) -> int:
    if not checkpoint.exists():
        return 0
    done, parameters, moments = torch.load(checkpoint, best_device(), weights_only=True)
    objective.load_state_dict(parameters)
    optimiser.load_state_dict(moments)
    return done


def _rise_and_fall(done: float) -> float:
    return min(0.04 + done / 0.05, (1 + math.cos(math.pi * done)) / 2)
