"""Progress bars, on standard error."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from tqdm import tqdm

from . import interrupts


class _Bar(tqdm):
    monitor_interval = 0  # The watchdog thread would outlive the bar.

    def __iter__(self) -> Iterator[Any]:
        for item in super().__iter__():
            interrupts.check()
            yield item

    def update(self, n: Any = 1) -> bool | None:
        interrupts.check()
        return super().update(n)


def progress_bar(
    shown: bool, label: str, items: Iterable[Any] | None = None, **options: Any
) -> Any:
    """A bar, whose every step is also a place where a deferred Ctrl-C takes effect."""
    every = 0.1 if sys.stderr.isatty() else 2.0  # A log file needs few updates.
    return _Bar(items, label, disable=not shown, mininterval=every, leave=False, **options)
