"""What training minimises."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..models.center import PRIOR_SIGMA
from .backend import TorchBackend
from .batches import PATTERNS, Sample

_PATTERN_BIAS = 1.5  # Pop-out must outweigh the strongest prior that calibration may find.
_CORRELATION, _DISTILLATION = 1.0, 3.0  # beside the likelihood


class Objective(nn.Module):
    """The likelihood of the gaze, its correlation with the map, and feature distillation.

    Laboratories differ in how sharp and how central their gaze is. Each data set has those as
    parameters of its own, so that the network learns only what they share.
    """

    def __init__(self, backend: TorchBackend, sets: int, projector: nn.Module) -> None:
        super().__init__()
        self.backend, self.projector = backend, projector
        self.log_sharpness = nn.Parameter(torch.zeros(sets + 1))
        self.biases = nn.Parameter(torch.full((sets + 1, 2), 0.5))

    def forward(self, batch: Sequence[Sample]) -> Tensor:
        *parts, targets = zip(*batch, strict=True)
        pictures, cues, gaze, windows, sets = map(self._stacked, parts)
        logits, features = self.backend(pictures, cues)
        is_pattern = sets == PATTERNS
        sharpness = torch.where(is_pattern, 0.8, self.log_sharpness[sets].exp())
        biases = torch.where(is_pattern[:, None], _PATTERN_BIAS, self.biases[sets])
        logits = sharpness[:, None, None] * logits + _log_prior(biases, windows, logits.shape[1:])

        log_map, gaze = logits.flatten(1).log_softmax(dim=1), gaze.flatten(1)
        held = gaze.sum(dim=1)  # A window that misses the gaze says little.
        gaze, uniform = gaze / held[:, None], 1 / gaze.shape[1]
        correlation = functional.cosine_similarity(log_map.exp() - uniform, gaze - uniform)
        fit = (gaze * log_map).sum(dim=1) + _CORRELATION * correlation
        loss = -(fit * held.clamp(max=1)).sum() / held.clamp(max=1).sum()
        if distilled := [index for index, each in enumerate(targets) if each is not None]:
            projected = self.projector(features[distilled]).permute(0, 2, 3, 1)
            wanted = self._stacked([targets[index] for index in distilled])
            loss = loss + _DISTILLATION * functional.mse_loss(projected, wanted)
        return loss

    def _stacked(self, arrays: Sequence[np.ndarray]) -> Tensor:
        values = torch.from_numpy(np.array(arrays))
        return (values.float() if values.is_floating_point() else values).to(self.biases.device)


def _log_prior(biases: Tensor, windows: Tensor, shape: Sequence[int]) -> Tensor:
    """The part of the whole picture's central Gaussian that each window shows."""
    terms = []
    for axis, count in enumerate(shape[::-1]):
        along = (torch.arange(count, device=windows.device) + 0.5) / count
        place = torch.lerp(windows[:, axis, None], windows[:, axis + 2, None], along)
        terms.append(-0.5 * biases[:, axis, None] * ((place - 0.5) / PRIOR_SIGMA) ** 2)
    return terms[0][:, None, :] + terms[1][:, :, None]
