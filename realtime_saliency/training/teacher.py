"""A large network's features, which the small one learns to imitate while it learns gaze.

A few thousand pictures with fixations are too few to teach what a face or a sign is. DINOv2
(Oquab et al. 2023) knows, at a hundred times the cost. It is used in training only.
"""

import numpy as np
import torch
from torch.nn import functional

from ..core import Floats, Image
from ..errors import InputError
from ..libraries.opencv import cv2
from ..pictures.shrink import fit
from ..progress import progress_bar
from .examples import Example

TEACHER = "facebook/dinov2-small"
FEATURES = 64  # principal components that are kept
_PATCH, _PATCHES = 14, 26  # pixels a patch, and patches on the long side
_LAYERS = (9, 12)
_EVERY = 3  # Neighbouring frames of a video teach the same.
_MAX_PICTURES = 2400
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def with_features(groups: list[list[Example]], progress: bool) -> list[list[Example]]:
    """Attach the teacher's features to as many examples as time allows."""
    places = [(g, e) for g, group in enumerate(groups) for e in range(0, len(group), _EVERY)]
    places = places[:: -(-len(places) // _MAX_PICTURES)]
    teacher = _load()
    described = [
        _describe(teacher, groups[g][e].image) for g, e in progress_bar(progress, "teacher", places)
    ]
    taught = [list(group) for group in groups]
    for (g, e), features in zip(places, _compressed(described), strict=True):
        taught[g][e] = groups[g][e]._replace(features=features)
    return taught


def _load() -> torch.nn.Module:
    from transformers import AutoModel, logging

    logging.disable_progress_bar()
    try:
        return AutoModel.from_pretrained(TEACHER).eval()
    except OSError as error:
        raise InputError(f"cannot download {TEACHER} from Hugging Face: {error}") from error


@torch.no_grad()
def _describe(teacher: torch.nn.Module, image: Image) -> torch.Tensor:
    """Features of rows x columns of patches."""
    size = fit((image.shape[1], image.shape[0]), _PATCH * _PATCHES)
    columns, rows = (round(side / _PATCH) for side in size)
    rgb = cv2.resize(image, (columns * _PATCH, rows * _PATCH), interpolation=cv2.INTER_AREA)[
        ..., ::-1
    ]
    pixels = torch.from_numpy((rgb / 255 - _MEAN) / _DEVIATION).float().permute(2, 0, 1)[None]
    # bfloat16 is three times as fast where the processor has it, and far slower elsewhere.
    with torch.autocast("cpu", enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
        states = teacher(pixels, output_hidden_states=True).hidden_states
    patches = [functional.layer_norm(states[n][0, 1:], states[n].shape[-1:]) for n in _LAYERS]
    return torch.cat(patches, dim=1).reshape(rows, columns, -1).half()


def _compressed(described: list[torch.Tensor]) -> list[Floats]:
    """The first principal components, half whitened so that the minor ones count too."""
    sample = torch.cat([each[::3, ::3].flatten(0, 1) for each in described]).float()
    variances, vectors = torch.linalg.eigh(sample.T.cov())
    deviations = variances[-FEATURES:].clamp(min=1e-3).sqrt()
    mean, basis = (
        sample.mean(dim=0),
        vectors[:, -FEATURES:] / (deviations * deviations.mean()).sqrt(),
    )
    return [np.asarray((each.float() - mean) @ basis) for each in described]
