"""The first reading of an input: its shots, and where attention lies in each. No frame is kept."""

import math
from array import array
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, Image, Saliency, Size
from ..libraries.opencv import cv2
from ..pictures.frame import Frame
from ..pictures.shrink import shrink
from ..sinks.base import Sink
from .bars import Bars, Margins
from .planner import STEP
from .shapes import Box

_CELLS = 128  # along each side
_LONGEST_FRAME = 1.0  # seconds; more would only make a slide show slow to plan
_NOISE = 2  # levels
_LONGEST_FLASH = 0.15  # seconds
_LIKENESS = 0.3  # The picture has come back if it differs by this share of the cut's change.


class Footage(NamedTuple):
    """What the planner needs of one shot."""

    times: NDArray[np.float64]  # of its frames
    steps: NDArray[np.float64]  # the same, in the planner's steps from the shot's start
    attention: Floats  # steps x (across, down) x cells; each sums to 1, or 0 if nothing stands out
    area: Box  # inside any bars
    size: Size  # of the whole picture
    same_view: bool = False  # Most of the picture outlasted the cut, as when only an inset changes.


class _Sighting(NamedTuple):
    """What is kept of a frame until it is known which shot it is in."""

    time: float
    is_cut: bool
    cells: Floats | None  # its map, if anything stands out
    margins: Margins | None  # if its bars were looked for
    same_view: bool = False


class Survey(Sink):
    """`lag` is how many seconds the maps trail the picture, as smoothed ones do."""

    def __init__(self, lag: float = 0.0) -> None:
        super().__init__("the survey")
        self._lead = round(min(lag, _LONGEST_FRAME) / STEP)
        self._shots: list[_Notes] = []
        self._bars = Bars()
        self._next_look = -math.inf
        self._in_doubt: list[_Sighting] = []  # since a cut that may yet prove to be a flash

    @property
    def has_begun(self) -> bool:
        return bool(self._shots)

    def footage(self) -> list[Footage]:
        """Each shot, once all is read. A blank one has the bars of the shot before it, or after."""
        self._settle()
        self._shots[-1].end_step()
        votes = next((shot.votes for shot in self._shots if shot.votes), Counter([Margins()]))
        shots = []
        for shot in self._shots:
            votes = shot.votes or votes
            area = self._bars.inside(votes.most_common(1)[0][0], self._size)
            ahead = np.minimum(np.arange(len(shot.profiles)) + self._lead, len(shot.profiles) - 1)
            attention = np.array(shot.profiles)[ahead]
            times, steps = np.array(shot.times), np.array(shot.steps)
            shots.append(Footage(times, steps, attention, area, self._size, shot.same_view))
        return shots

    def _open(self, frame: Frame, saliency: Saliency) -> None:
        self._size = frame.picture.size
        self._thumbnail = self._before = _thumbnail(frame)  # the latest, and before the last cut
        self._change = 0.0
        self._shots.append(_Notes())

    def _write(self, frame: Frame, saliency: Saliency) -> None:
        if self._in_doubt and frame.time - self._in_doubt[0].time > _LONGEST_FLASH:
            self._settle()
        is_cut = saliency.is_cut and bool(self._shots[-1].times)
        cells, margins, same_view = None, None, False
        if saliency.points:
            cells = cv2.resize(saliency.map, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
        if is_cut or self._in_doubt or frame.time >= self._next_look:
            if saliency.points and frame.picture.size == self._size:
                margins, self._next_look = self._bars.look(frame.picture), frame.time + STEP
            thumbnail = _thumbnail(frame)
            same_view = bool(
                is_cut and np.median(cv2.absdiff(thumbnail, self._thumbnail)) <= _NOISE
            )
            is_cut = self._is_still_cut(is_cut, thumbnail)
        self._in_doubt.append(_Sighting(frame.time, is_cut, cells, margins, same_view))
        if not self._in_doubt[0].is_cut:
            self._settle()

    def _is_still_cut(self, is_cut: bool, thumbnail: Image) -> bool:
        """If the picture from before a cut comes straight back, that was a flash, and no cut."""
        if self._in_doubt:
            if cv2.norm(thumbnail, self._before) < _LIKENESS * self._change:
                self._in_doubt = [
                    _Sighting(each.time, False, None, None) for each in self._in_doubt
                ]
                is_cut = False
        elif is_cut:
            self._before, self._change = self._thumbnail, cv2.norm(thumbnail, self._thumbnail)
        self._thumbnail = thumbnail
        return is_cut

    def _settle(self) -> None:
        for sighting in self._in_doubt:
            if sighting.is_cut:
                self._shots[-1].end_step()
                self._shots.append(_Notes(sighting.same_view))
            self._shots[-1].add(sighting)
        self._in_doubt.clear()


def _thumbnail(frame: Frame) -> Image:
    return shrink(frame.picture, (16, 16))


class _Notes:
    """One shot so far. The maps of a step are summed, and kept only as sums along each side."""

    def __init__(self, same_view: bool = False) -> None:
        self.same_view = same_view
        self.times, self.steps = array("d"), array("d")
        self.profiles: list[Floats] = []
        self.votes: Counter[Margins] = Counter()
        self._sum: Floats | None = None

    def add(self, seen: _Sighting) -> None:
        step = 0.0
        if self.times:
            step = self.steps[-1] + min(max(seen.time - self.times[-1], 0), _LONGEST_FRAME) / STEP
        if passed := int(step) - len(self.profiles):
            self.end_step()
            self.profiles += self.profiles[-1:] * (passed - 1)
        self.times.append(seen.time)
        self.steps.append(step)
        if seen.cells is not None:
            self._sum = seen.cells if self._sum is None else self._sum + seen.cells
        if seen.margins is not None:
            self.votes[seen.margins] += 1

    def end_step(self) -> None:
        profiles = np.zeros((2, _CELLS), np.float32)
        if self._sum is not None:
            profiles[:] = self._sum.sum(axis=0), self._sum.sum(axis=1)
            profiles /= self._sum.sum()
        self.profiles.append(profiles)
        self._sum = None
