"""Threads and processes for a batch."""

import multiprocessing
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from .. import interrupts
from ..libraries.opencv import cv2

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_USUAL = 8  # workers; each holds a model and a picture
_LARGEST_CHUNK = 8  # items sent at once, since a message costs a tenth of a small photograph


def usual_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_USUAL)


@contextmanager
def pool_of(count: int, in_processes: bool, may_spawn: bool) -> Iterator[Executor | None]:
    """None for one worker, which is the caller. Threads stand in where no process can start."""
    # A fork starts at once, with the model loaded. It is safe on Linux, while we have one thread.
    may_fork = sys.platform == "linux" and threading.active_count() == 1
    may_have_children = not multiprocessing.current_process().daemon
    if count < 2:
        yield None
    elif in_processes and may_have_children and (may_fork or may_spawn):
        with _processes(count, "fork" if may_fork else "spawn") as pool:
            yield pool
    else:
        with ThreadPoolExecutor(count, "batch") as pool:
            yield pool


def each_result(
    pool: Executor | None,
    work: Callable[[Item], Result],
    items: Sequence[Item],
    if_lost: Callable[[Item, Exception], Result],
    are_quick: bool,
) -> Generator[Result, None, None]:
    """In order. `if_lost` gives the result of an item whose process died."""
    if pool is None:
        yield from map(work, items)
        return
    chunks, taken = [], 0
    while left := len(items) - taken:  # They shrink, so that the workers finish together.
        size = max(1, min(_LARGEST_CHUNK, left // (2 * _MOST_USUAL))) if are_quick else 1
        chunks.append(items[taken : taken + size])
        taken += size
    waiting = deque(pool.submit(_each, work, chunk) for chunk in chunks)
    try:
        for chunk in chunks:
            try:
                yield from interrupts.result_of(waiting[0])
            except BrokenExecutor as error:
                yield from (if_lost(item, error) for item in chunk)
            waiting.popleft()
    finally:
        for future in waiting:
            future.cancel()


def _each(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return [work(item) for item in items]


@contextmanager
def _processes(count: int, method: str) -> Iterator[Executor]:
    context = multiprocessing.get_context(method)
    stop, threads = context.Event(), cv2.getNumThreads()
    cv2.setNumThreads(1)  # A fork would wait for OpenCV's threads, which it does not inherit.
    try:
        with ProcessPoolExecutor(count, context, _start_process, (stop,)) as pool:
            try:
                yield pool
            finally:
                stop.set()
    finally:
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
