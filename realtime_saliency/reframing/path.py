"""Where the crop is at any frame, whether it was planned or typed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..core import Size
from .shapes import Box

_SLACK = 0.0051  # seconds; so that 0.07 means the frame at 2/30
_TENTHS = 0.051  # the same, if a spreadsheet has rounded every time to a tenth


@dataclass(frozen=True, eq=False)
class CropPath:
    """Rows in order of time. The box moves evenly from one to the next, but not into a new shot."""

    frames: NDArray[np.number]  # NaN where a row has no number
    times: NDArray[np.float64]
    shots: NDArray[np.integer]
    boxes: NDArray[np.float64]  # rows x (x, y, width, height)

    @property
    def size(self) -> Size:
        """That of the largest box, so that no shot loses detail."""
        width, height = self.boxes[self.boxes[:, 2:].prod(axis=1).argmax(), 2:].tolist()
        return round(width), round(height)

    def at(self, index: int, time: float, interval: float) -> tuple[int, Box]:
        """The shot's number and the box for a frame, where frames are `interval` seconds apart."""
        row = self._row_of_frame(index)
        if row is not None and abs(self.times[row] - time) <= self._rounding:
            return int(self.shots[row]), Box(*self.boxes[row].tolist())
        slack = min(_SLACK, interval / 2)
        row = max(int(self.times.searchsorted(time + slack, "right")) - 1, 0)
        box, since = self.boxes[row], time - self.times[row]
        if since > slack and row + 1 < len(self.times) and self.shots[row + 1] == self.shots[row]:
            box = box + (self.boxes[row + 1] - box) * since / (
                self.times[row + 1] - self.times[row]
            )
        return int(self.shots[row]), Box(*box.round(2).tolist())

    @cached_property
    def _rounding(self) -> float:
        """How far a numbered row's time may be from its frame's. Any further, and it was edited."""
        times = self.times[np.isfinite(self.frames)]
        return _TENTHS if np.allclose(times, times.round(1), rtol=0) else _SLACK

    def _row_of_frame(self, index: int) -> int | None:
        """The last row with this number."""
        numbers, rows = self._by_frame
        at = numbers.searchsorted(index, "right") - 1
        return int(rows[at]) if numbers[at] == index else None

    @cached_property
    def _by_frame(self) -> tuple[NDArray[np.number], NDArray[np.intp]]:
        rows = self.frames.argsort(kind="stable")
        return self.frames[rows], rows
