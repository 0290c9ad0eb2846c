"""The readout network, defined once: torch runs this to train it, and our kernels to predict.

The body is MobileNetV3-Small (Howard et al. 2019), and its layers keep timm's names. A few are
widened to whole registers, which costs no time. The head
merges the body's three coarsest levels with the bottom-up cues, at an eighth of the input's size.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from ..kernels.convolution import HARD_SIGMOID, HARD_SWISH, LINEAR, MIN_CHANNELS, RELU

STRIDE = 8
CUE_STRIDE = 4
MEANING_STRIDE, MEANING_CHANNELS = 16, 48
CUES = ("pct", "sun", "motion", "motion share", "x squared", "y", "y squared")
REASONS = 16  # The map is a sum of this many exponentials, so any one reason to look is enough.


class Layer(NamedTuple):
    name: str
    inputs: int
    outputs: int
    side: int = 1
    stride: int = 1
    activation: int = LINEAR
    depthwise: bool = False
    margin: int = 0  # zeros around the output, for a depthwise layer that follows

    @property
    def shape(self) -> tuple[int, int]:
        return self.side * self.side * (1 if self.depthwise else self.inputs), self.outputs


class Block(NamedTuple):
    """An inverted residual: widen, filter each channel, weigh the channels, narrow."""

    widen: Layer | None
    filter: Layer
    weigh: tuple[Layer, Layer] | None
    narrow: Layer
    residual: bool


class Backend(Protocol):
    def apply(self, layer: Layer, x: Any) -> Any: ...

    def average(self, x: Any) -> Any:
        """The mean of each channel, as a picture of one pixel."""

    def weigh(self, x: Any, gains: Any) -> Any:
        """Multiply each channel by its gain. `x` may be reused for the result."""

    def enlarge(self, x: Any, like: Any) -> Any:
        """Repeat each pixel twice both ways, and crop to the size of `like`."""


def _block(
    name: str,
    channels: tuple[int, int, int],
    side: int,
    stride: int,
    squeezed: int,
    activation: int,
) -> Block:
    inputs, wide, outputs = channels
    weigh = (
        Layer(f"{name}.se.conv_reduce", wide, squeezed, activation=RELU),
        Layer(f"{name}.se.conv_expand", squeezed, wide, activation=HARD_SIGMOID),
    )
    widen = Layer(f"{name}.conv_pw", inputs, wide, activation=activation, margin=side // 2)
    return Block(
        widen if wide > inputs else None,
        Layer(f"{name}.conv_dw", wide, wide, side, stride, activation, depthwise=True),
        weigh if squeezed else None,
        Layer(f"{name}.conv_pwl" if wide > inputs else f"{name}.conv_pw", wide, outputs),
        residual=stride == 1 and inputs == outputs,
    )


_STEM = Layer("conv_stem", 3, 16, 3, 2, HARD_SWISH, margin=1)
_TO_EIGHTH = (
    _block("blocks.0.0", (16, 16, 16), 3, 2, MIN_CHANNELS, RELU),
    _block("blocks.1.0", (16, 80, 24), 3, 2, 0, RELU),
    _block("blocks.1.1", (24, 96, 24), 3, 1, 0, RELU),
)
_TO_SIXTEENTH = (
    _block("blocks.2.0", (24, 96, 40), 5, 2, 24, HARD_SWISH),
    _block("blocks.2.1", (40, 240, 40), 5, 1, 64, HARD_SWISH),
    _block("blocks.2.2", (40, 240, 40), 5, 1, 64, HARD_SWISH),
    _block("blocks.3.0", (40, 128, 48), 5, 1, 32, HARD_SWISH),
    _block("blocks.3.1", (48, 144, 48), 5, 1, 40, HARD_SWISH),
)
_TO_THIRTY_SECOND = (
    _block("blocks.4.0", (48, 288, 96), 5, 2, 72, HARD_SWISH),
    _block("blocks.4.1", (96, 576, 96), 5, 1, 144, HARD_SWISH),
)
_CONTEXT = Layer("head.context", 96, 48)
_MIDDLE = (_block("head.middle", (48, 96, 32), 5, 1, 24, HARD_SWISH),)
_DETAIL = Layer("head.detail", 24, 32)
_CUES = Layer("head.cues", len(CUES), 32, 2, 2, HARD_SWISH)
_FINE = (_block("head.fine", (32, 48, 32), 5, 1, 16, HARD_SWISH),)
_OUT = Layer("head.out", 32, REASONS)


def forward(backend: Backend, picture: Any, cues: Any) -> tuple[Any, Any]:
    """Run on a picture with a border of one pixel, and the cues at a quarter of its size.

    Returns the logits, and the level of meaning, which training compares with a teacher's.
    """
    eighth = _through(backend, _TO_EIGHTH, backend.apply(_STEM, picture))
    sixteenth = _through(backend, _TO_SIXTEENTH, eighth)
    context = backend.apply(_CONTEXT, _through(backend, _TO_THIRTY_SECOND, sixteenth))
    meaning = sixteenth + backend.enlarge(context, sixteenth)
    middle = _through(backend, _MIDDLE, meaning)
    fine = backend.apply(_DETAIL, eighth) + backend.apply(_CUES, cues)
    fine = _through(backend, _FINE, fine + backend.enlarge(middle, eighth))
    return backend.apply(_OUT, fine), meaning


def _through(backend: Backend, blocks: tuple[Block, ...], x: Any) -> Any:
    for widen, filter_, weigh, narrow, residual in blocks:
        y = backend.apply(filter_, backend.apply(widen, x) if widen else x)
        if weigh:
            squeezed = backend.apply(weigh[0], backend.average(y))
            y = backend.weigh(y, backend.apply(weigh[1], squeezed))
        y = backend.apply(narrow, y)
        x = x + y if residual else y
    return x


def layers() -> Iterator[Layer]:
    yield from (_STEM, _CONTEXT, _DETAIL, _CUES, _OUT)
    for block in (*_TO_EIGHTH, *_TO_SIXTEENTH, *_TO_THIRTY_SECOND, *_MIDDLE, *_FINE):
        yield from filter(None, (block.widen, block.filter, *(block.weigh or ()), block.narrow))
