"""What our sinks share: they open on the first frame, so a bad input leaves nothing behind."""

from abc import ABC, abstractmethod
from contextlib import ExitStack
from typing import Any, Self

from ..core import Saliency
from ..errors import OutputError, writing
from ..pictures.frame import Frame


class Sink(ABC):
    def __init__(self, destination: object) -> None:
        self._destination = destination
        self._cleanup = ExitStack()
        self._is_open = False
        self._ended_well = True

    def __enter__(self) -> Self:
        return self

    def write(self, frame: Frame, saliency: Saliency) -> None:
        with writing(self._destination):
            if not self._is_open:
                self._open(frame, saliency)
                self._is_open = True
            self._write(frame, saliency)

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        self._ended_well = error is None
        try:
            with writing(self._destination):
                self._cleanup.close()
        except OutputError:
            if not isinstance(error, OutputError):  # Otherwise it is the same full disk again.
                raise

    def _open(self, frame: Frame, saliency: Saliency) -> None:
        """Open what is needed, and put its closing on `_cleanup`."""
        return

    @abstractmethod
    def _write(self, frame: Frame, saliency: Saliency) -> None: ...
