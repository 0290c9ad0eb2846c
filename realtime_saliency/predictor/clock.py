"""A stream's time, from whatever the caller knows of it."""

import math

from ..core import ASSUMED_FPS
from ..errors import check_number


class Clock:
    def __init__(self) -> None:
        self.time = 0.0
        self._stated: float | None = None

    def advance(self, stated: float | None) -> float:
        """Move to the next frame. Return the seconds that passed, which are negative on a rewind.

        Where no time is stated, or it stands still as OpenCV's does on raw streams and some
        cameras, frames come at the usual rate.
        """
        before, self.time = self.time, self.time + 1 / ASSUMED_FPS
        if stated is not None:
            stated = check_number("time", stated, -math.inf)
            if self._stated is None or not self._stated <= stated <= before:
                self.time = stated
        self._stated = stated
        return self.time - before

    def reset(self) -> None:
        self._stated = None
