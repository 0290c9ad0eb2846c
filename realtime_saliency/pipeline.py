"""The one loop: source -> shrink -> model -> smooth and pick points -> sinks.

Files decode on a thread of their own, and so does the encoder, so the three overlap.
"""

from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing
from typing import Protocol, Unpack

from . import interrupts
from .core import Frame, FrameSink, Saliency, SaliencyModel, Size
from .options import PredictorOptions
from .pictures.planes import Picture, picture_of
from .predictor.predictor import Predictor
from .sources import SourceLike, open_source
from .sources.base import Source


class Analyser(Protocol):
    """A `Predictor`, or something that stands in front of one."""

    def __call__(self, picture: Picture, time: float, /) -> Saliency: ...

    def photograph(self, picture: Picture, /) -> Saliency: ...


def analyse(predictor: Analyser, frame: Frame, still: bool) -> Saliency:
    picture = picture_of(frame)
    return predictor.photograph(picture) if still else predictor(picture, frame.time)


def analysed(source: Source, predictor: Analyser) -> Generator[tuple[Frame, Saliency], None, None]:
    with closing(iter(source)) as frames:
        for frame in frames:
            interrupts.check()
            yield frame, analyse(predictor, frame, source.still)


def run(source: Source, predictor: Analyser, sinks: Iterable[FrameSink]) -> None:
    """Give every frame to every sink."""
    with ExitStack() as stack:
        sinks = list(sinks)
        for sink in sinks:
            stack.enter_context(sink)  # type: ignore[arg-type]
        for frame, saliency in stack.enter_context(closing(analysed(source, predictor))):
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
    **options: Unpack[PredictorOptions],
) -> Generator[tuple[Frame, Saliency], None, None]:
    """Yield each frame of a source with its saliency. Further options are `Predictor`'s.

    A cut-off or damaged file yields all that can be read, then raises `InputEndedEarly`.
    """
    predictor = Predictor(model, **options)
    return analysed(open_source(source, size, fps).between(start, end), predictor)
