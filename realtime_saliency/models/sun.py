"""SUN's bottom-up term (Zhang, Tong, Marks, Shan and Cottrell, Journal of Vision 8(7), 2008).

    -log p(F) = sum over features f of |f / sigma|^theta + a constant

Each feature's sigma and theta are fitted beforehand to natural images, never to the picture at
hand. The two models differ only in their features.
"""

from collections.abc import Mapping

import numpy as np

from ..core import Floats, Image, PathLike, SaliencyModel, Size
from ..errors import InputError
from ..kernels.convolution import aligned, convolve
from ..kernels.jit import kernel
from ..kernels.power import power
from ..kernels.separable import blur, differences_of_gaussians
from ..libraries.opencv import cv2
from .channels import opponent_channels
from .weights import Weights, load_weights

DOG_SCALES = (4 / 681, 8 / 681, 16 / 681, 32 / 681)  # of the long side
DOG_FEATURES = 3 * len(DOG_SCALES)
DOG_BLUR = 0.03  # of the long side
ICA_BLUR = 0.02  # hides the patches' square outline
PATCH = 11
ICA_FEATURES = PATCH * PATCH * 3 - 1
_MIN_DEVIATION = 8.0  # grey levels; dividing by less would amplify dark noise
_BAND = 4  # Rows filtered at a time, so that the responses stay in the cache.


class SunDog(SaliencyModel):
    """Differences of Gaussians at four scales, on intensity and two opponent colours."""

    size: int | Size = 85

    def __init__(self, weights: PathLike | None = None) -> None:
        self._statistics = load_statistics("sun-dog", weights, {}, DOG_FEATURES)

    def __call__(self, image: Image, time: float) -> Floats:
        return blur(self.rarity(image), DOG_BLUR * max(image.shape[:2]))

    def rarity(self, image: Image) -> Floats:
        out = np.zeros(image.shape[:2], np.float32)
        sigma, theta = self._statistics["sigma"], self._statistics["theta"]
        _add_rarity_of_planes(dog_features(image), np.reciprocal(sigma), theta, out)
        return out


class SunIca(SaliencyModel):
    """All 362 independent components of 11x11 colour patches. The paper's `size` is 170."""

    def __init__(self, weights: PathLike | None = None, size: int = 85) -> None:
        self.size = size
        shapes = {"filters": (PATCH * PATCH * 3, ICA_FEATURES)}
        statistics = load_statistics("sun-ica", weights, shapes, ICA_FEATURES)
        self._filters = aligned(statistics["filters"] / statistics["sigma"])
        self._theta = statistics["theta"]

    def __call__(self, image: Image, time: float) -> Floats:
        padded = cv2.copyMakeBorder(standardised(image), *[PATCH // 2] * 4, cv2.BORDER_REFLECT)
        out = np.empty(image.shape[:2], np.float32)
        for top in range(0, len(out), _BAND):
            responses = convolve(
                padded[top : top + _BAND + PATCH - 1], self._filters, kernel_size=PATCH
            )
            _rarity_of_pixels(responses, self._theta, out[top : top + _BAND])
        return blur(out, ICA_BLUR * max(out.shape))


def dog_features(image: Image) -> Floats:
    """The responses, height x (scale, channel) x width, to exp(-d²/s²)/s² less that at 1.6 s."""
    deviations = [scale * max(image.shape[:2]) / 2**0.5 for scale in DOG_SCALES]
    return differences_of_gaussians(
        opponent_channels(image), tuple((d, 1.6 * d) for d in deviations)
    )


def standardised(image: Image) -> Floats:
    values = image.astype(np.float32)
    return (values - values.mean()) / max(float(values.std()), _MIN_DEVIATION)


def load_statistics(
    model: str, path: PathLike | None, shapes: Mapping[str, tuple[int, ...]], count: int
) -> Weights:
    arrays = load_weights(model, path, {"sigma": (count,), "theta": (count,), **shapes})
    if any(array.min() <= 0 for name, array in arrays.items() if name.endswith(("sigma", "theta"))):
        raise InputError(f"{path} is damaged: every sigma and theta must be positive")
    return arrays


@kernel
def _add_rarity_of_planes(features: Floats, gain: Floats, theta: Floats, out: Floats) -> None:
    height, count, width = features.shape
    for y in range(height):
        for index in range(count):
            scale, shape = gain[index], theta[index]
            for x in range(width):
                out[y, x] += power(features[y, index, x] * scale, shape)


@kernel
def _rarity_of_pixels(features: Floats, theta: Floats, out: Floats) -> None:
    height, width, count = features.shape
    for y in range(height):
        for x in range(width):
            total = np.float32(0)
            for index in range(count):
                total += power(features[y, x, index], theta[index])
            out[y, x] = total
