"""The first reading of an input: its shots, and where attention lies in each. No frame is kept."""

from array import array
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, Saliency, Size
from ..libraries.opencv import cv2
from ..pictures.frame import Frame
from ..sinks.base import Sink
from .bars import Bars, Margins
from .planner import STEP
from .shapes import Box

_CELLS = 128  # along each side
_LONGEST_FRAME = 1.0  # seconds; more would only make a slide show slow to plan


class Footage(NamedTuple):
    """What the planner needs of one shot."""

    times: NDArray[np.float64]  # of its frames
    steps: NDArray[np.float64]  # the same, in the planner's steps from the shot's start
    attention: Floats  # steps x (across, down) x cells; each sums to 1, or 0 if nothing stands out
    area: Box  # inside any bars
    size: Size  # of the whole picture


class Survey(Sink):
    """`lag` is how many seconds the maps trail the picture, as smoothed ones do."""

    def __init__(self, lag: float = 0.0) -> None:
        super().__init__("the survey")
        self._lead = round(min(lag, _LONGEST_FRAME) / STEP)
        self._shots: list[_Notes] = []
        self._bars = Bars()

    @property
    def has_begun(self) -> bool:
        return bool(self._shots)

    def _open(self, frame: Frame, saliency: Saliency) -> None:
        self._size = frame.picture.size

    def _write(self, frame: Frame, saliency: Saliency) -> None:
        if saliency.is_cut or not self._shots:
            if self._shots:
                self._shots[-1].end_step()
            self._shots.append(_Notes())
        shot = self._shots[-1]
        is_new_step = shot.add(frame.time, saliency)
        if saliency.points and frame.picture.size == self._size and (is_new_step or not shot.votes):
            shot.votes[self._bars.look(frame.picture)] += 1

    def footage(self) -> list[Footage]:
        """Each shot, once all is read. A blank one has the bars of the shot before it, or after."""
        self._shots[-1].end_step()
        votes = next((shot.votes for shot in self._shots if shot.votes), Counter([Margins()]))
        shots = []
        for shot in self._shots:
            votes = shot.votes or votes
            area = self._bars.inside(votes.most_common(1)[0][0], self._size)
            ahead = np.minimum(np.arange(len(shot.profiles)) + self._lead, len(shot.profiles) - 1)
            attention = np.array(shot.profiles)[ahead]
            shots.append(
                Footage(np.array(shot.times), np.array(shot.steps), attention, area, self._size)
            )
        return shots


class _Notes:
    """One shot so far. The maps of a step are summed, and kept only as sums along each side."""

    def __init__(self) -> None:
        self.times, self.steps = array("d"), array("d")
        self.profiles: list[Floats] = []
        self.votes: Counter[Margins] = Counter()
        self._sum: Floats | None = None

    def add(self, time: float, saliency: Saliency) -> bool:
        """Note a frame, and return whether it starts a step."""
        step = 0.0
        if self.times:
            step = self.steps[-1] + min(max(time - self.times[-1], 0), _LONGEST_FRAME) / STEP
        passed = int(step) - len(self.profiles)
        if passed:
            self.end_step()
            self.profiles += self.profiles[-1:] * (passed - 1)
        self.times.append(time)
        self.steps.append(step)
        if saliency.points:
            cells = cv2.resize(saliency.map, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
            self._sum = cells if self._sum is None else self._sum + cells
        return bool(passed)

    def end_step(self) -> None:
        profiles = np.zeros((2, _CELLS), np.float32)
        if self._sum is not None:
            profiles[:] = self._sum.sum(axis=0), self._sum.sum(axis=1)
            profiles /= self._sum.sum()
        self.profiles.append(profiles)
        self._sum = None
