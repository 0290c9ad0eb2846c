"""A video's shots, and a picture of each of the longest."""

from dataclasses import dataclass

from ..core import Image, Point, Saliency
from ..pictures.frame import Frame
from .stills import Figure, small_copy

MAX_PICTURES = 24
_PIXELS = 480 * 270
_SETTLED = 0.25  # seconds into a shot


@dataclass
class Shot:
    """From one cut to the next, in seconds. `points` are those of the frame at `time`."""

    start: float
    end: float
    time: float
    points: tuple[Point, ...] = ()
    focus: float = 0.0  # the mean, over the frames that are not blank


class ShotLog:
    def __init__(self) -> None:
        self.shots: list[Shot] = []
        self._pictures: dict[int, tuple[Image, Saliency]] = {}
        self._shown = 0.0  # seconds of this shot that are not blank

    def see(self, frame: Frame, saliency: Saliency) -> None:
        """A shot's length is unknown, so its picture is retaken each time that its age triples."""
        if saliency.is_cut or not self.shots:
            self._keep_longest()
            self.shots.append(Shot(frame.time, frame.time, frame.time))
            self._shown = 0.0
        shot = self.shots[-1]
        is_due = frame.time - shot.start >= max(3 * (shot.time - shot.start), _SETTLED)
        if saliency.top and (is_due or not shot.points):
            shot.time, shot.points = frame.time, saliency.points
            self._pictures[len(self.shots) - 1] = small_copy(frame.picture, _PIXELS), saliency

    def hold(self, saliency: Saliency, focus: float, until: float) -> None:
        """The frame last seen stayed until this time."""
        shot = self.shots[-1]
        seconds, shot.end = until - shot.end, until
        if saliency.top and seconds > 0:
            self._shown += seconds
            shot.focus += (focus - shot.focus) * seconds / self._shown

    def figures(self) -> dict[int, Figure]:
        """By the shot's number, from 0."""
        self._keep_longest()
        return {number: Figure.of(*each) for number, each in self._pictures.items()}

    def _keep_longest(self) -> None:
        if len(self._pictures) > MAX_PICTURES:
            shots = self.shots
            del self._pictures[min(self._pictures, key=lambda n: shots[n].end - shots[n].start)]
