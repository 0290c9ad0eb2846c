"""SUN's whole formula, learned from gaze: bottom-up cues, a top-down term and a location prior."""

from functools import cache, lru_cache

import numpy as np

from ..core import Floats, Image, PathLike, SaliencyModel, Size
from ..kernels.channelwise import channel_means, scale_channels
from ..kernels.convolution import aligned, convolve
from ..libraries.opencv import cv2
from ..pictures.letterbox import Letterbox
from ..pictures.shrink import fit, halved
from . import network
from .center import location_prior
from .channels import broad_channels
from .motion import Motion
from .pct import Pct, spread, squared_sum
from .sun import SunDog
from .weights import Weights, load_weights

SIDE = 256
# The location prior and the sharpening were chosen by cross-validation on video.
CENTER_BIAS = 1.5
_RESTING_SHARE, _RESTING_BIAS = 0.05, 4.0  # Some gaze rests near the middle, whatever is there.
_SHARPENING = 1.2
_MEAN, _DEVIATION = 114.0, 58.0  # of ImageNet's pixels, which the body was first trained on


class Fused(SaliencyModel):
    size: int | Size = SIDE

    def __init__(
        self,
        weights: PathLike | None = None,
        inputs: "Inputs | None" = None,
        center_bias: float = CENTER_BIAS,
    ) -> None:
        self._kernels = _shipped_kernels() if weights is None else _load_kernels(weights)
        self._inputs, self._center_bias = inputs or Inputs(), center_bias
        self._letterbox = Letterbox()
        self._content: tuple[slice, slice] | None = None

    def __call__(self, image: Image, time: float) -> Floats:
        content = self._letterbox.content(image)
        if content != self._content:
            self._content = content
            self._inputs.reset()
        inputs = self._inputs(_in_whole_cells(image[content]), time)
        out = np.zeros([-(-side // network.CUE_STRIDE) for side in image.shape[:2]], np.float32)
        inside = out[_quartered(content[0]), _quartered(content[1])]
        size = inside.shape[1], inside.shape[0]
        logits, _ = network.forward(self._kernels, *inputs)
        inside[:] = _as_map(logits, size) * location_prior(size, self._center_bias)
        if self._center_bias:
            resting = location_prior(size, _RESTING_BIAS)
            inside += resting * (_RESTING_SHARE * inside.sum() / resting.sum())
        return out

    def reset(self) -> None:
        self._inputs.reset()
        self._letterbox.reset()


class Inputs:
    """What the network sees of a stream. Training uses this too."""

    def __init__(self) -> None:
        self._pct, self._sun, self._motion = Pct(), SunDog(), Motion()

    def __call__(self, image: Image, time: float) -> tuple[Floats, Floats]:
        half = halved(image)
        small, motion = halved(half), halved(self._moved(half, time))
        planes = broad_channels(small)
        cues = [
            _against_mean(spread(squared_sum(planes, self._pct.pulses(planes))), 1e-3),
            _against_mean(self._sun.rarity(small), 1.0),
            np.sqrt(motion / 16),
            np.log1p(motion / (motion.mean() + 0.05)),
            *_position(motion.shape),
        ]
        picture = cv2.copyMakeBorder(image, 1, 1, 1, 1, cv2.BORDER_REPLICATE).astype(np.float32)
        picture -= _MEAN
        picture *= 1 / _DEVIATION
        return picture, cv2.merge(cues)

    def remember(self, image: Image, time: float) -> None:
        """Take in an earlier frame, for the motion of the next."""
        self._moved(halved(image), time)

    def reset(self) -> None:
        self._motion.reset()

    def _moved(self, half: Image, time: float) -> Floats:
        # At twice the cues' size, lips and eyes still show.
        return self._motion(cv2.cvtColor(half, cv2.COLOR_BGR2GRAY).astype(np.float32), time)


class Kernels:
    """The network's backend for prediction, on arrays of height x width x channels."""

    def __init__(self, weights: Weights) -> None:
        self._arguments = {
            layer.name: (
                aligned(weights[layer.name]),
                weights[f"{layer.name}.bias"],
                layer.side,
                layer.stride,
                layer.activation,
                layer.depthwise,
                layer.margin,
            )
            for layer in network.layers()
        }

    def apply(self, layer: network.Layer, x: Floats) -> Floats:
        return convolve(x, *self._arguments[layer.name])

    def average(self, x: Floats) -> Floats:
        return channel_means(x)

    def weigh(self, x: Floats, gains: Floats) -> Floats:
        scale_channels(x, gains.reshape(-1))
        return x

    def enlarge(self, x: Floats, like: Floats) -> Floats:
        return x.repeat(2, axis=1).repeat(2, axis=0)[: like.shape[0], : like.shape[1]]


def _load_kernels(path: PathLike | None) -> Kernels:
    shapes: dict[str, tuple[int, ...]] = {layer.name: layer.shape for layer in network.layers()}
    shapes |= {f"{layer.name}.bias": (layer.outputs,) for layer in network.layers()}
    return Kernels(load_weights("fused", path, shapes))


@cache
def _shipped_kernels() -> Kernels:
    return _load_kernels(None)


def _as_map(logits: Floats, size: Size) -> Floats:
    summed = np.einsum("yxr->yx", np.exp(logits - logits.max()))
    # Interpolating the logarithm keeps peaks round and the map positive.
    return np.exp(
        cv2.resize(_SHARPENING * np.log(summed + 1e-20), size, interpolation=cv2.INTER_CUBIC)
    )


def _in_whole_cells(image: Image) -> Image:
    size = image.shape[1], image.shape[0]
    wanted = tuple(round(side / network.STRIDE) * network.STRIDE for side in fit(size, SIDE))
    return image if wanted == size else cv2.resize(image, wanted, interpolation=cv2.INTER_CUBIC)


def _quartered(pixels: slice) -> slice:
    return slice(-(-pixels.start // network.CUE_STRIDE), -(-pixels.stop // network.CUE_STRIDE))


def _against_mean(values: Floats, floor: float) -> Floats:
    return np.log((values + floor) / (values.mean() + floor) + 0.25)


@lru_cache(maxsize=16)
def _position(shape: tuple[int, ...]) -> tuple[Floats, ...]:
    y, x = np.meshgrid(*[(2 * np.arange(n, dtype="f") + 1) / n - 1 for n in shape], indexing="ij")
    return 3 * x * x - 1, y, 3 * y * y - 1
