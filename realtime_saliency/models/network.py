"""The parts that our networks are made of, and running them on our kernels.

A network is defined once, over a `Backend`. torch runs that definition to train it, and
`KernelBackend` runs it to predict. Layers keep timm's names.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from ..core import Floats
from ..kernels.channelwise import channel_means, scale_channels
from ..kernels.convolution import aligned, convolve
from ..kernels.tiles import HARD_SIGMOID, LINEAR, RELU
from .weights import Weights


class Layer(NamedTuple):
    """A convolution with its bias and activation."""

    name: str
    inputs: int
    outputs: int
    kernel_size: int = 1
    stride: int = 1
    activation: int = LINEAR
    depthwise: bool = False
    padding: int = 0  # zeros around the output, for a depthwise layer that follows

    @property
    def shape(self) -> tuple[int, int]:
        return self.kernel_size**2 * (1 if self.depthwise else self.inputs), self.outputs


class Backend(Protocol):
    def convolve(self, layer: Layer, x: Any) -> Any: ...

    def pool(self, x: Any) -> Any:
        """The mean of each channel, as a picture of one pixel."""

    def scale(self, x: Any, gains: Any) -> Any:
        """Multiply each channel by its gain. `x` may be reused for the result."""

    def upsample(self, x: Any, like: Any) -> Any:
        """Repeat each pixel twice both ways, and crop to the size of `like`."""

    def pixel_shuffle(self, x: Any) -> Any:
        """Spread each four channels over two by two pixels (Shi et al. 2016)."""


class InvertedResidual(NamedTuple):
    """MobileNetV3's block (Howard et al. 2019)."""

    expand: Layer | None
    depthwise: Layer
    squeeze_excite: tuple[Layer, Layer] | None
    project: Layer
    residual: bool

    def __call__(self, backend: Backend, x: Any) -> Any:
        y = backend.convolve(self.depthwise, backend.convolve(self.expand, x) if self.expand else x)
        if self.squeeze_excite:
            squeeze, excite = self.squeeze_excite
            y = backend.scale(
                y, backend.convolve(excite, backend.convolve(squeeze, backend.pool(y)))
            )
        y = backend.convolve(self.project, y)
        return x + y if self.residual else y


def inverted_residual(
    name: str,
    channels: tuple[int, int, int],
    kernel_size: int,
    stride: int,
    squeezed: int,
    activation: int,
) -> InvertedResidual:
    inputs, wide, outputs = channels
    squeeze_excite = (
        Layer(f"{name}.se.conv_reduce", wide, squeezed, activation=RELU),
        Layer(f"{name}.se.conv_expand", squeezed, wide, activation=HARD_SIGMOID),
    )
    expand = Layer(f"{name}.conv_pw", inputs, wide, activation=activation, padding=kernel_size // 2)
    return InvertedResidual(
        expand if wide > inputs else None,
        Layer(f"{name}.conv_dw", wide, wide, kernel_size, stride, activation, depthwise=True),
        squeeze_excite if squeezed else None,
        Layer(f"{name}.conv_pwl" if wide > inputs else f"{name}.conv_pw", wide, outputs),
        residual=stride == 1 and inputs == outputs,
    )


def in_sequence(backend: Backend, blocks: Iterable[InvertedResidual], x: Any) -> Any:
    for block in blocks:
        x = block(backend, x)
    return x


class Network(Protocol):
    """A tuple of layers and blocks, and the way through them."""

    def __iter__(self) -> Iterator[Any]: ...

    def __call__(self, backend: Backend, picture: Any, cues: Any) -> tuple[Any, Any]:
        """The logits of the mixture components, whose exponentials sum to the map, and features."""


def layers_of(parts: Iterable[Any]) -> Iterator[Layer]:
    for part in parts:
        if isinstance(part, Layer):
            yield part
        elif isinstance(part, tuple):
            yield from layers_of(part)


def shapes_of(network: Network) -> dict[str, tuple[int, ...]]:
    """The arrays that a weights file holds for a network."""
    layers = list(layers_of(network))
    return {each.name: each.shape for each in layers} | {
        f"{each.name}.bias": (each.outputs,) for each in layers
    }


class KernelBackend:
    """Runs a network on arrays of height x width x channels."""

    def __init__(self, network: Network, weights: Weights) -> None:
        self._arguments = {
            layer.name: (
                aligned(weights[layer.name]),
                weights[f"{layer.name}.bias"],
                layer.kernel_size,
                layer.stride,
                layer.activation,
                layer.depthwise,
                layer.padding,
            )
            for layer in layers_of(network)
        }

    def convolve(self, layer: Layer, x: Floats) -> Floats:
        return convolve(x, *self._arguments[layer.name])

    def pool(self, x: Floats) -> Floats:
        return channel_means(x)

    def scale(self, x: Floats, gains: Floats) -> Floats:
        scale_channels(x, gains.reshape(-1))
        return x

    def upsample(self, x: Floats, like: Floats) -> Floats:
        return x.repeat(2, axis=1).repeat(2, axis=0)[: like.shape[0], : like.shape[1]]

    def pixel_shuffle(self, x: Floats) -> Floats:
        height, width, _ = x.shape
        spread = x.reshape(height, width, -1, 2, 2).transpose(0, 3, 1, 4, 2)
        return spread.reshape(2 * height, 2 * width, -1)
