"""A model on a thread of its own, so that the picture need never wait for it."""

import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from time import monotonic
from typing import Any

import numpy as np

from .. import interrupts
from ..core import Saliency
from ..pictures.planes import Picture
from ..predictor.predictor import Predictor
from ..predictor.shrunk import Shrunk
from .following import Follower

PATIENCE = 0.03  # seconds for which a frame waits, and only for a model that was that quick before


class BackgroundModel:
    """Loads a predictor, and runs it on the newest frame whenever it is free.

    A quick model answers for every frame. A slow one's last answer is moved with the picture.
    Its errors are raised to whoever next asks for a result.
    """

    def __init__(self, make: Callable[[], Predictor]) -> None:
        self._thread = ThreadPoolExecutor(1, "model")
        self._predictor = self._thread.submit(make)
        self._running: tuple[Future[Saliency], Follower] | None = None
        self._answer: tuple[Saliency, Follower] | None = None
        self._still: tuple[Picture, Future[Saliency]] | None = None
        self._took, self._is_worth_waiting = 0.0, False
        self.has_answered = False

    def begin(self, picture: Picture, time: float) -> None:
        """Offer the next frame."""
        if not self._predictor.done():
            return
        predictor = self._predictor.result()
        shrunk = predictor.shrink(picture)
        for _, follower in filter(None, (self._running, self._answer)):
            follower.add(shrunk.thumbnail, time)
        self._collect()
        self._is_worth_waiting = self._running is None and self._took < PATIENCE
        if self._running is None:
            shrunk.small()  # here, since the source may reuse its buffer
            run = self._thread.submit(self._analyse, predictor, shrunk, time)
            self._running = run, Follower(shrunk.thumbnail, time)

    def finish(self, deadline: float) -> Saliency | None:
        """The best result for the frame last offered, by the monotonic clock's `deadline`."""
        if self._running and self._is_worth_waiting:
            _wait(self._running[0], deadline)
        self._collect()
        return self._answer[1].moved(self._answer[0]) if self._answer else None

    def photograph(self, picture: Picture, deadline: float) -> Saliency | None:
        """For a picture that stays. Ask again until there is a result."""
        if self._still is None or self._still[0] is not picture:
            run = self._thread.submit(lambda: self._predictor.result().photograph(picture))
            self._still = picture, run
        _wait(run := self._still[1], deadline)
        self.has_answered |= run.done()
        return run.result() if run.done() else None

    def wait_until_loaded(self) -> None:
        _wait(self._predictor, math.inf)
        self._predictor.result()

    def reset(self) -> None:
        self._running = self._answer = None
        self._thread.submit(lambda: self._predictor.result().reset())

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def _analyse(self, predictor: Predictor, shrunk: Shrunk, time: float) -> Saliency:
        start = monotonic()
        saliency = predictor.analyse(shrunk, time)
        self._took = monotonic() - start
        return saliency

    def _collect(self) -> None:
        if self._running and self._running[0].done():
            (run, follower), self._running = self._running, None
            self._answer, self.has_answered = (run.result(), follower), True


def nothing_in(picture: Picture) -> Saliency:
    return Saliency(np.ones((1, 1), np.float32), (), picture.size)


def _wait(future: Future[Any], deadline: float) -> None:
    while not future.done() and (left := deadline - monotonic()) > 0:
        interrupts.check()
        wait([future], min(left, 0.1))
