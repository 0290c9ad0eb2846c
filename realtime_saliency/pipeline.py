"""The one loop: source -> predictor -> (frame, saliency) pairs -> any stages -> sinks.

A stage is a generator that takes pairs and yields pairs, so it may look ahead or replay. Files
decode on a thread of their own, and so does the encoder, so the three overlap.
"""

from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Protocol, TypeAlias, Unpack

from . import interrupts
from .core import FrameSink, Saliency, SaliencyModel, Size
from .libraries.opencv import cv2
from .options import PredictorOptions
from .pictures.frame import Frame
from .pictures.planes import Picture, wrap
from .predictor.predictor import Predictor
from .sources.base import Source
from .sources.custom import Custom
from .sources.excerpt import excerpt
from .sources.opening import SourceLike, open_source

Pair: TypeAlias = tuple[Frame, Saliency]
Pairs: TypeAlias = Generator[Pair, None, None]


class Analyser(Protocol):
    """A `Predictor`, or something that stands in front of one."""

    def __call__(self, picture: Picture, time: float, /) -> Saliency: ...

    def photograph(self, picture: Picture, /) -> Saliency: ...

    def reset(self) -> None: ...


def analyse(predictor: Analyser, frame: Frame, still: bool) -> Saliency:
    return predictor.photograph(frame.picture) if still else predictor(frame.picture, frame.time)


def analysed(source: Source, predictor: Analyser) -> Pairs:
    """The first stage: each frame with its saliency."""
    predictor.reset()
    with closing(iter(source)) as frames:
        for frame in frames:
            yield frame, analyse(predictor, frame, source.info.still)


def run(pairs: Pairs, sinks: Iterable[FrameSink]) -> None:
    """Give every pair to every sink, and close them all however it ends."""
    with ExitStack() as stack:
        sinks = list(sinks)
        for sink in sinks:
            stack.enter_context(sink)  # type: ignore[arg-type]
        for frame, saliency in stack.enter_context(closing(pairs)):
            interrupts.check()
            for sink in sinks:
                sink.write(frame, saliency)


def stream(
    source: SourceLike,
    model: str | SaliencyModel | None = None,
    *,
    start: float | None = None,
    end: float | None = None,
    size: Size | None = None,
    fps: float | None = None,
    rgb: bool = False,
    **options: Unpack[PredictorOptions],
) -> Pairs:
    """Yield each frame of a source with its saliency. Further options are `Predictor`'s.

    With `rgb`, every array is in RGB order: the frames yielded, your own frames, and a target.
    A cut-off or damaged file yields all that can be read, then raises `InputEndedEarly`.
    """
    predictor, opened = Predictor(model, rgb=rgb, **options), open_source(source, size, fps)
    if isinstance(opened, Custom):
        return analysed(excerpt(Custom(opened.frames, rgb), start, end), predictor)
    pairs = analysed(excerpt(opened, start, end), predictor)
    return _in_rgb(pairs) if rgb else pairs


def _in_rgb(pairs: Pairs) -> Pairs:
    with closing(pairs):
        for frame, saliency in pairs:
            image = cv2.cvtColor(frame.image, cv2.COLOR_BGR2RGB)
            yield replace(frame, picture=wrap(image, rgb=True)), saliency
