"""Data sets, held in memory as small pictures with their fixations."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..core import Floats
from ..errors import InputError, OptionError
from ..evaluation.gaze import Stimulus
from ..evaluation.layouts import read_dataset
from ..models.dino import SIDE
from ..models.motion import LAG, History
from ..models.view import View
from ..pictures.shrink import shrink_to_fit
from ..progress import progress_bar
from ..sources.base import Source
from ..sources.folders import media_files
from ..sources.opening import open_file
from .job import Job

_log = logging.getLogger(__name__)

_MAX_EXAMPLES = 8000  # of each data set, which is 5 GB at most; longer ones are sampled more thinly
_LAGS_APART, _UNLABELLED_LAGS_APART = 3, 6  # Neighbouring frames teach the same.
_VALIDATE_EVERY, _FEWEST_FITTED = 10, 3
NO_FIXATIONS = np.empty((0, 2), np.float32)


class Example(NamedTuple):
    view: View
    fixations: Floats = NO_FIXATIONS  # n x (x, y), as shares of the width and the height
    soft_target: Floats | None = None  # the teacher's map
    features: Floats | None = None  # the teacher's, on a coarse grid over the picture

    @property
    def is_still(self) -> bool:
        return self.view.earlier is None


Stimuli = dict[str, list[Example]]
"""One data set's examples, under names such as "osie/1001.jpg"."""


def gaze_for(job: Job) -> tuple[list[Stimuli], list[Stimuli]]:
    """The data sets to fit a network to, and the unseen ones to calibrate it on."""
    sets = load_gaze(job.data, job.leave_out, job.progress, **job.table_options)
    names = [name for one in sets for name in one]
    usual = {name for one in sets for name in _spared(list(one))}
    is_unseen = _matching(job.validate, names) if job.validate else usual.__contains__
    if not (fitted := selected(sets, lambda name, _: not is_unseen(name))):
        raise OptionError("every stimulus is kept for validation, so none is left to train on")
    validation = selected(sets, lambda name, _: is_unseen(name))
    # With too few photographs or videos to spare one, those that were fitted have to do.
    kinds = {each.is_still for each in examples_of(validation)}
    return fitted, validation + selected(fitted, lambda _, first: first.is_still not in kinds)


def _spared(names: list[str]) -> list[str]:
    """Every tenth, and at least one unless there are hardly any."""
    return names[_VALIDATE_EVERY - 1 :: _VALIDATE_EVERY] or names[_FEWEST_FITTED:][-1:]


def load_gaze(
    folders: Sequence[Path], leave_out: Sequence[str], progress: bool, **table_options: Any
) -> list[Stimuli]:
    named: list[dict[str, Stimulus]] = []
    for folder in folders:
        dataset = read_dataset(folder, **table_options)
        for reason, count in dataset.skipped.items():
            _log.warning("%s: left out %d %s", folder, count, reason)
        named.append({f"{folder.resolve().name}/{each.name}": each for each in dataset.stimuli})
    is_left_out = _matching(leave_out, [name for each in named for name in each])
    sets = []
    for stimuli in named:
        sources = {name: each.source for name, each in stimuli.items() if not is_left_out(name)}
        loaded = {
            name: list(_with_gaze(stimuli[name], views))
            for name, views in _sampled(sources, _LAGS_APART, progress)
        }
        sets.append({name: examples for name, examples in loaded.items() if examples})
    if not any(sets):
        raise InputError("no frame with fixations is left to train on")
    return [each for each in sets if each]


def load_unlabelled(folder: Path, progress: bool) -> Stimuli:
    paths = media_files(folder, deep=True)
    sources = {f"{folder.resolve().name}/{p.relative_to(folder)}": open_file(p) for p in paths}
    loaded = {
        name: [Example(view) for view, _, _ in views]
        for name, views in _sampled(sources, _UNLABELLED_LAGS_APART, progress)
    }
    return {name: examples for name, examples in loaded.items() if examples}


def _matching(patterns: Sequence[str], names: Sequence[str]) -> Callable[[str], bool]:
    """A test for names. A pattern that matches none is a typing mistake."""
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise OptionError(f"no stimulus matches {pattern!r}; names look like {names[0]}")
    return lambda name: any(fnmatchcase(name, pattern) for pattern in patterns)


def selected(sets: Sequence[Stimuli], keep: Callable[[str, Example], bool]) -> list[Stimuli]:
    """The stimuli whose name and first example pass a test, without the sets that have none."""
    kept = ({name: each for name, each in one.items() if keep(name, each[0])} for one in sets)
    return [one for one in kept if one]


def examples_of(sets: Sequence[Stimuli]) -> list[Example]:
    return [example for one in sets for stimulus in one.values() for example in stimulus]


_Timed = Iterator[tuple[View, float, int]]


def _sampled(sources: dict[str, Source], lags: int, progress: bool) -> Iterator[tuple[str, _Timed]]:
    names = list(sources)[:: math.ceil(len(sources) / _MAX_EXAMPLES) or 1]
    seconds = sum(sources[name].info.duration or 0 for name in names)
    lags = max(lags, math.ceil(seconds / LAG / _MAX_EXAMPLES))
    for name in progress_bar(progress, "reading", names):
        yield name, _views(sources[name], lags)


def _views(source: Source, lags: int) -> _Timed:
    """Frames so many motion lags apart, each with its time and number."""
    history, due, count = History(), 0.0, 0
    for frame in source:
        if frame.time < due - 1e-6:
            continue
        if count % lags < 2:
            picture = frame.picture
            image = shrink_to_fit(picture, min(SIDE, max(picture.size)))
            if source.info.still:
                yield View(image), 0.0, 0
                continue
            view = View(image, *history(image, frame.time))
            if count % lags:
                yield view, frame.time, frame.index
        due, count = (math.floor(frame.time / LAG + 1e-3) + 1) * LAG, count + 1


def _with_gaze(stimulus: Stimulus, views: _Timed) -> Iterator[Example]:
    # A map stands until the next, and is smoothed, so the gaze just after a frame is its gaze too.
    later, rate = (0,) if stimulus.source.info.still else (0, 2 * LAG), stimulus.source.info.rate
    for view, time, index in views:
        during = [stimulus.during(time + step, index + round(step * rate)) for step in later]
        if np.any(during):
            yield Example(view, np.vstack([stimulus.fixations[each] for each in during]))
