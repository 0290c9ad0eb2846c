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
        before, last = self.time, self._stated
        if stated is not None:
            stated = check_number("time", stated, -math.inf)
        if stated is None or stated == last:
            self.time += 1 / ASSUMED_FPS
        elif last is None or stated < last or before <= last:
            self.time = stated
        else:  # It stood still a while, which put us ahead of it.
            self.time = max(stated, before + min(stated - last, 1 / ASSUMED_FPS))
        self._stated = stated
        return self.time - before

    def reset(self) -> None:
        self._stated = None
