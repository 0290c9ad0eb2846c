"""One input's part of a report: a job that watches it once, and keeps all that the page needs."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from ..core import Saliency, Size
from ..errors import InputError
from ..jobs.job import Job, Task
from ..pipeline import Pairs
from ..predictor.predictor import Predictor
from .accuracy import Accuracy
from .attention import Attention, Sampler, focus_of
from .measures import Measures, measure
from .regions import Region
from .results import InputReport, Timeline
from .shots import ShotLog
from .stills import Figure, small_copy

_DOUBT = 2.0, 0.05  # by which a header may understate a video's length: seconds, and a share


@dataclass(frozen=True)
class Surveyed:
    """The numbers, and what only the page needs."""

    numbers: InputReport
    boxes: Sequence[Region]
    attention: Mapping[str, object]  # for the page's script
    figures: Mapping[int, Figure]  # a photograph's one, or those of shots by their number
    preview: bytes | None = None


@dataclass(frozen=True)
class Survey(Job[Surveyed]):
    command = "report"

    regions: Mapping[Path, Sequence[Region]] = field(default_factory=dict, compare=False)
    pixel_budget: float = 1e6  # for a photograph's copy
    byte_budget: float = 1e6  # for a video's

    def work(self, task: Task) -> Surveyed:
        return self._photograph(task) if task.source.info.still else self._video(task)

    def _photograph(self, task: Task) -> Surveyed:
        [(frame, saliency)] = task.pairs()
        boxes = _fitted(self._given(task), task, saliency.size)
        attention = Attention.of_photograph(saliency, _prior(task, saliency.size))
        regions = {k: v.timeless() for k, v in self._measured(attention, boxes, True).items()}
        numbers = InputReport(
            _name(task), saliency.size, regions, attention.focus[0], saliency.points
        )
        figure = Figure.of(small_copy(frame.picture, self.pixel_budget), saliency, close_ups=True)
        return Surveyed(numbers, boxes, attention.as_data(), {0: figure})

    def _video(self, task: Task) -> Surveyed:
        from .preview import preview_of  # A photograph needs no FFmpeg.

        watcher = _Watcher(task, self._given(task))
        preview = preview_of(watcher.stage(task.pairs()), task.source, self.byte_budget)
        size, boxes, log = watcher.size, watcher.boxes, watcher.log
        attention = watcher.sampler.attention(size, _prior(task, size))
        numbers = InputReport(
            _name(task),
            size,
            self._measured(attention, boxes, False),
            attention.mean_focus(),
            duration=attention.edges[-1],
            shots=log.shots,
            timeline=Timeline(attention.edges, attention.focus),
        )
        return Surveyed(numbers, boxes, attention.as_data(), log.figures(), preview)

    def _given(self, task: Task) -> Sequence[Region]:
        return self.regions.get(task.input.path or task.input.name, ())

    def _measured(
        self, attention: Attention, boxes: Sequence[Region], still: bool
    ) -> dict[str, Measures]:
        error, regions = Accuracy.of(self.settings).error(still), dict[str, list[Region]]()
        for box in boxes:
            regions.setdefault(box.name, []).append(box)
        return {name: measure(attention, own, error) for name, own in regions.items()}


class _Watcher:
    """Notes a video's frames as they pass."""

    def __init__(self, task: Task, boxes: Sequence[Region]) -> None:
        self._task, self.boxes, self.log = task, boxes, ShotLog()
        self.sampler = Sampler(time for box in boxes for time in (box.start, box.end) if time)

    def stage(self, pairs: Pairs) -> Pairs:
        held = None
        with closing(pairs):
            for frame, saliency in pairs:
                if held:
                    self._hold(held, frame.time)
                else:
                    self.size: Size = saliency.size
                    self.boxes = _fitted(self.boxes, self._task, self.size)
                held = saliency.for_size(self.size)  # A user's own frames may change their size.
                self.log.see(frame, held)
                yield frame, saliency
        if not held:
            raise InputError(f"{_name(self._task)} has no frame that can be read")
        self._hold(held, frame.time + self._task.source.last_duration())

    def _hold(self, saliency: Saliency, until: float) -> None:
        """A frame's weight is its time on the screen, which only the next frame tells."""
        self.sampler.add(saliency, focus := focus_of(saliency), until)
        self.log.hold(saliency, focus, until)


def _fitted(boxes: Sequence[Region], task: Task, size: Size) -> list[Region]:
    """Refuse at the first frame what is sure not to fit."""
    info, name = task.source.info, _name(task)
    for box in boxes:
        if info.still:
            box.check_times(name, None)
        elif info.duration:
            box.check_times(name, info.duration, _DOUBT[0] + _DOUBT[1] * info.duration)
    return [box.fitted(name, size) for box in boxes]


def _name(task: Task) -> str:
    return str(task.input.path or task.source.info.name)


def _prior(task: Task, size: Size) -> Saliency:
    assert isinstance(task.predictor, Predictor)
    return task.predictor.location_prior(size, task.source.info.still)
