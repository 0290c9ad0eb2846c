"""The two networks that read gaze out of a picture and its cues."""

from typing import Any, NamedTuple

from ..kernels.convolution import MIN_CHANNELS
from ..kernels.tiles import HARD_SWISH, RELU
from .cues import CUES
from .network import Backend, InvertedResidual, Layer, in_sequence, inverted_residual

DINO_FEATURES = 3 * 384


class MobileReadout(NamedTuple):
    """`fused`'s network: MobileNetV3-Small, and a head that merges three of its levels.

    It takes a picture with a border of one pixel, and gives logits at an eighth of its size. A few
    layers are widened to whole registers, which costs no time.
    """

    stem: Layer = Layer("conv_stem", 3, 16, 3, 2, HARD_SWISH, padding=1)
    to_eighth: tuple[InvertedResidual, ...] = (
        inverted_residual("blocks.0.0", (16, 16, 16), 3, 2, MIN_CHANNELS, RELU),
        inverted_residual("blocks.1.0", (16, 80, 24), 3, 2, 0, RELU),
        inverted_residual("blocks.1.1", (24, 96, 24), 3, 1, 0, RELU),
    )
    to_sixteenth: tuple[InvertedResidual, ...] = (
        inverted_residual("blocks.2.0", (24, 96, 40), 5, 2, 24, HARD_SWISH),
        inverted_residual("blocks.2.1", (40, 240, 40), 5, 1, 64, HARD_SWISH),
        inverted_residual("blocks.2.2", (40, 240, 40), 5, 1, 64, HARD_SWISH),
        inverted_residual("blocks.3.0", (40, 128, 48), 5, 1, 32, HARD_SWISH),
        inverted_residual("blocks.3.1", (48, 144, 48), 5, 1, 40, HARD_SWISH),
    )
    to_thirty_second: tuple[InvertedResidual, ...] = (
        inverted_residual("blocks.4.0", (48, 288, 96), 5, 2, 72, HARD_SWISH),
        inverted_residual("blocks.4.1", (96, 576, 96), 5, 1, 144, HARD_SWISH),
    )
    context: Layer = Layer("head.context", 96, 48)
    middle: InvertedResidual = inverted_residual("head.middle", (48, 96, 32), 5, 1, 24, HARD_SWISH)
    detail: Layer = Layer("head.detail", 24, 32)
    cues: Layer = Layer("head.cues", len(CUES), 32, 2, 2, HARD_SWISH)
    fine: InvertedResidual = inverted_residual("head.fine", (32, 48, 32), 5, 1, 16, HARD_SWISH)
    out: Layer = Layer("head.out", 32, 16)

    def __call__(self, backend: Backend, picture: Any, cues: Any) -> tuple[Any, Any]:
        eighth = in_sequence(backend, self.to_eighth, backend.convolve(self.stem, picture))
        sixteenth = in_sequence(backend, self.to_sixteenth, eighth)
        coarsest = in_sequence(backend, self.to_thirty_second, sixteenth)
        features = sixteenth + backend.upsample(backend.convolve(self.context, coarsest), sixteenth)
        fine = backend.convolve(self.detail, eighth) + backend.convolve(self.cues, cues)
        fine = self.fine(backend, fine + backend.upsample(self.middle(backend, features), eighth))
        return backend.convolve(self.out, fine), features


class DinoReadout(NamedTuple):
    """`dino`'s head. It takes DINOv2's features, and gives two by two logits for each patch."""

    reduce: Layer = Layer("head.reduce", DINO_FEATURES, 64)
    cues: Layer = Layer("head.cues", len(CUES), 64, 4, 4, HARD_SWISH)
    blocks: tuple[InvertedResidual, ...] = (
        inverted_residual("head.blocks.0", (64, 128, 64), 5, 1, 16, HARD_SWISH),
        inverted_residual("head.blocks.1", (64, 128, 64), 5, 1, 16, HARD_SWISH),
    )
    out: Layer = Layer("head.out", 64, 16)

    def __call__(self, backend: Backend, picture: Any, cues: Any) -> tuple[Any, Any]:
        merged = backend.convolve(self.reduce, picture) + backend.convolve(self.cues, cues)
        features = in_sequence(backend, self.blocks, merged)
        return backend.pixel_shuffle(backend.convolve(self.out, features)), features
