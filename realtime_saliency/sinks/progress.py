"""A progress bar that counts frames."""

from ..core import Frame, Saliency
from ..progress import progress_bar
from ..sources.base import Source
from .base import Sink


class ProgressSink(Sink):
    def __init__(self, source: Source) -> None:
        super().__init__("standard error")
        self._total = source.count

    def _open(self, frame: Frame, saliency: Saliency) -> None:
        bar = progress_bar(True, "annotating", total=self._total, unit="frame")
        self._bar = self._cleanup.enter_context(bar)

    def _write(self, frame: Frame, saliency: Saliency) -> None:
        self._bar.update()
