"""Reading ahead on a thread, so that decoding overlaps with the rest."""

from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import TypeVar

from .. import interrupts

Item = TypeVar("Item")


def prefetch(
    items: Generator[Item, None, None], depth: int = 3, stop: Callable[[], None] = lambda: None
) -> Generator[Item, None, None]:
    """Yield the same items and raise the same errors.

    Closing this ends the thread, after calling `stop`, which should end any long wait in `items`.
    """
    with closing(items), ThreadPoolExecutor(1, "decode") as worker, ExitStack() as leaving:
        leaving.callback(stop)
        ahead = deque(worker.submit(next, items, None) for _ in range(depth))
        while (item := interrupts.result_of(ahead.popleft())) is not None:
            ahead.append(worker.submit(next, items, None))
            yield item
