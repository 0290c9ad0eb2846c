"""Threads and processes for a batch."""

import gc
import multiprocessing
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

from .. import interrupts
from ..libraries.opencv import cv2

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_USUAL = 8  # workers; each holds a model and a picture
_FEWEST_TO_SPAWN = 32  # items; a new interpreter takes about as long as these
_LARGEST_CHUNK = 16  # items sent at once, since a message costs a tenth of a small photograph


def usual_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_USUAL)


@dataclass(frozen=True)
class Workers:
    """How to run some work: on a caller's `executor`, or on `count` threads or processes."""

    count: int
    in_processes: bool
    may_spawn: bool
    executor: Executor | None = None

    def map(
        self,
        work: Callable[[Item], Result],
        items: Sequence[Item],
        if_fatal: Callable[[Item], Result],
    ) -> Generator[Result, None, None]:
        """Yield the results in order. `if_fatal` gives that of an item that kills its process."""
        if self.executor is None and min(self.count, len(items)) < 2:
            yield from map(work, items)
            return
        done, is_suspect = 0, False
        while done < len(items):
            # After a death, the next item runs alone, to tell whether it was the cause.
            taken = items[done : done + 1] if is_suspect else items[done:]
            try:
                with (
                    self._pool(len(items)) as pool,
                    closing(self._map(pool, work, taken)) as results,
                ):
                    for result in results:
                        done += 1
                        yield result
                is_suspect = False
            except BrokenExecutor:
                if is_suspect:
                    yield if_fatal(items[done])
                    done += 1
                is_suspect = not is_suspect

    def _pool(self, most: int) -> AbstractContextManager[Executor]:
        """Threads stand in where no process can start."""
        if self.executor:
            return nullcontext(self.executor)
        # A fork starts at once, with the model loaded. Only Linux with one thread makes it safe.
        may_fork = sys.platform == "linux" and threading.active_count() == 1
        may_fork &= "torch" not in sys.modules  # Its own threads, and a GPU, survive no fork.
        is_daemon = multiprocessing.current_process().daemon  # which may have no children
        may_spawn = self.may_spawn and most >= _FEWEST_TO_SPAWN
        if self.in_processes and (may_fork or may_spawn) and not is_daemon:
            return _processes(min(self.count, most), "fork" if may_fork else "spawn")
        return ThreadPoolExecutor(min(self.count, most), "batch")

    def _map(
        self, pool: Executor, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> Generator[Result, None, None]:
        waiting: deque[Future[list[Result]]] = deque()
        taken, largest = 0, _LARGEST_CHUNK if self.in_processes else 1
        try:
            while left := len(items) - taken:  # Chunks shrink, so that the workers finish together.
                size = max(1, min(largest, left // (4 * self.count)))
                waiting.append(pool.submit(_each, work, items[taken : taken + size]))
                taken += size
            while waiting:
                yield from interrupts.result_of(waiting.popleft())
        finally:
            for future in waiting:
                future.cancel()


def _each(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return [work(item) for item in items]


@contextmanager
def _processes(count: int, method: str) -> Iterator[Executor]:
    context = multiprocessing.get_context(method)
    stop = context.RawValue("b")  # An event has a lock, which a killed worker could leave held.
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)  # A fork would wait for OpenCV's threads, which it does not inherit.
    gc.freeze()  # Nor does it inherit FFmpeg's, so it would crash if it collected an old decoder.
    try:
        with ProcessPoolExecutor(count, context, _start_process, (stop,)) as pool:
            try:
                yield pool
            finally:
                stop.value = 1
    finally:
        gc.unfreeze()
        cv2.setNumThreads(threads)


def _start_process(stop: Any) -> None:
    """Each worker has one core's worth of threads, and ends with its parent."""
    interrupts.follow(stop)
    cv2.setNumThreads(1)
    os.environ["OMP_NUM_THREADS"] = "1"  # for a torch that is yet to load
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
