"""SUN's search model: the pointwise mutual information of the paper's section 3.

    log s = log p(F | target) - log p(F)

F is a pixel's colour in SUN's three channels. Unlike a filter's response, it does not depend on
the size or the pose that the target has in the example.
"""

import os

import numpy as np

from ..core import Floats, Image, PathLike, SaliencyModel, Size
from ..errors import InputError
from ..kernels.jit import kernel
from ..kernels.separable import blur
from ..libraries.opencv import cv2
from ..pictures.planes import checked, packed
from ..pictures.stills import read_still
from .center import location_prior
from .channels import opponent_channels
from .sun import DOG_FEATURES, load_statistics

_BINS = 32  # per channel of the table of colours
_SPREAD = 1.2  # bins: how far the target's colours may stray from the example's
_UNRELATED = -4.0  # nats: the least evidence that one pixel can give
_RANGE = 6.0  # nats from the worst colour to the best; more would give one cell the whole map
_NEIGHBOURHOOD = 1.2  # pixels over which the evidence is averaged
_RIM_PENALTY = 1.1  # A colour nearly as common on the rim as inside is background.
_LEAST_SHARE = 0.02  # If less of the box is left, it holds nothing but the thing.
_EXAMPLE_SIDE = 128


class Search(SaliencyModel):
    """Maps where the thing in `target` is. Transparent parts of the example are left out."""

    name = "search"
    size: int | Size = 160

    def __init__(self, target: PathLike | Image, weights: PathLike | None = None) -> None:
        if isinstance(target, str | os.PathLike):
            target = read_still(target, keep_alpha=True)
        likelihood = np.log(_target_density(checked(target)) + 1e-30)
        information = np.maximum(likelihood - _natural_log_density(weights), _UNRELATED)
        # A colour that the example never shows is no evidence, however rare it is in nature.
        information[likelihood < likelihood.max() - _RANGE] = _UNRELATED
        scale = _RANGE / max(information.max() - _UNRELATED, _RANGE)
        self._table = ((information - information.max()) * scale).astype(np.float32)

    def __call__(self, image: Image, time: float) -> Floats:
        evidence = np.empty(image.shape[:2], np.float32)
        _look_up(image, self._table, evidence)
        return blur(np.exp(blur(evidence, _NEIGHBOURHOOD)), _NEIGHBOURHOOD)


def _natural_log_density(weights: PathLike | None) -> Floats:
    shapes: dict[str, tuple[int, ...]] = {f"colour_{n}": (3,) for n in ("mean", "sigma", "theta")}
    statistics = load_statistics("sun-dog", weights, shapes, DOG_FEATURES)
    mean, sigma, theta = (statistics[name][:, None] for name in shapes)
    levels = ((np.arange(_BINS) + 0.5) * 256 / _BINS).astype(np.uint8)
    colours = np.stack(np.meshgrid(levels, levels, levels, indexing="ij"), axis=-1)
    features = opponent_channels(colours.reshape(1, -1, 3))[0]
    log_density = -(np.abs((features - mean) / sigma) ** theta).sum(axis=0)
    return (log_density - np.logaddexp.reduce(log_density)).reshape(_BINS, _BINS, _BINS)


def _target_density(example: Image) -> Floats:
    step = -(-max(example.shape[:2]) // _EXAMPLE_SIDE)
    example = packed(example[::step, ::step])
    colours = (
        cv2.cvtColor(example, cv2.COLOR_GRAY2BGR) if example.shape[2] == 1 else example[..., :3]
    )
    bins = colours // (256 // _BINS)
    if example.shape[2] == 4 and example[..., 3].min() < 255:
        if not example[..., 3].any():
            raise InputError("the target is wholly transparent")
        return _density(bins, example[..., 3].astype(np.float32))
    # A box holds background too: favour its middle, and colours that its rim does not share.
    middle = location_prior((bins.shape[1], bins.shape[0]), 1)
    rim = np.ones_like(middle)
    rim[1:-1, 1:-1] = 0
    at = tuple(bins.transpose(2, 0, 1))
    inside, outside = _density(bins, middle)[at], _density(bins, rim)[at]
    own = middle * np.maximum(1 - _RIM_PENALTY * outside / inside, 0)
    return _density(bins, own if own.sum() > _LEAST_SHARE * middle.sum() else middle)


def _density(bins: Image, weights: Floats) -> Floats:
    counts = np.zeros((_BINS,) * 3)
    np.add.at(counts, tuple(bins.transpose(2, 0, 1)), weights)
    near = np.exp(-0.5 * (np.subtract.outer(*[np.arange(_BINS)] * 2) / _SPREAD) ** 2)
    density = np.einsum("bgr,bi,gj,rk->ijk", counts, near, near, near, optimize=True)
    return density / density.sum()


@kernel
def _look_up(image: Image, table: Floats, out: Floats) -> None:
    width = 256 // _BINS
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            b, g, r = image[y, x, 0], image[y, x, 1], image[y, x, 2]
            out[y, x] = table[b // width, g // width, r // width]
