"""Eye-tracking data sets, held in memory as small pictures with their fixations."""

import logging
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ..core import Floats, Image
from ..errors import InputError, OptionError
from ..evaluation.gaze import Stimulus
from ..evaluation.layouts import read_dataset
from ..models.motion import LAG
from ..pictures.shrink import shrink_to_fit
from ..progress import progress_bar

_log = logging.getLogger(__name__)

_SIDE = 480  # leaves room to zoom in
_MAX_EXAMPLES = 8000  # about 5 GB; longer videos are sampled more thinly
_INTERVAL = 0.15  # seconds between the frames kept


class Example(NamedTuple):
    image: Image
    places: Floats  # fixations x (x, y), as shares of the width and the height
    earlier: Image | None = None  # for video, the frame one motion lag before
    features: Floats | None = None  # the teacher's, on a coarse grid over the picture


def load_examples(
    folders: Sequence[Path], leave_out: Sequence[str], progress: bool
) -> list[list[Example]]:
    """One list per stimulus."""
    named = []
    for folder in folders:
        dataset = read_dataset(folder)
        for reason, count in dataset.skipped.items():
            _log.warning("%s: left out %d %s", folder, count, reason)
        named += [(f"{folder.resolve().name}/{each.name}", each) for each in dataset.stimuli]
    for pattern in leave_out:
        if not any(fnmatchcase(name, pattern) for name, _ in named):
            raise OptionError(
                f"nothing to leave out matches {pattern!r}; names look like {named[0][0]}"
            )
    kept = [each for name, each in named if not any(fnmatchcase(name, p) for p in leave_out)]
    kept = kept[:: -(-len(kept) // _MAX_EXAMPLES) or 1]
    seconds = sum(each.source.info.duration or 0 for each in kept)
    interval = max(_INTERVAL, seconds / _MAX_EXAMPLES)
    groups = [list(_sample(each, interval)) for each in progress_bar(progress, "reading", kept)]
    if not any(groups):
        raise InputError("no frame with fixations is left to train on")
    return [group for group in groups if group]


def _sample(stimulus: Stimulus, interval: float) -> Iterator[Example]:
    earlier, due = None, 0.0 if stimulus.source.info.still else LAG
    for frame in stimulus.source:
        if frame.time < due - (LAG if earlier is None else 0) - 1e-6:
            continue
        picture = frame.picture
        image = shrink_to_fit(picture, min(_SIDE, max(picture.size)))
        if earlier is None and not stimulus.source.info.still:
            earlier, due = image, frame.time + LAG
            continue
        # The eyes lag, so where they land just afterwards also belongs to this frame.
        ahead = frame.time + 2 * LAG, frame.index + round(2 * LAG * stimulus.source.info.rate)
        seen = stimulus.during(frame.time, frame.index) | stimulus.during(*ahead)
        if seen.any():
            yield Example(image, stimulus.fixations[seen], earlier)
        earlier, due = None, frame.time + interval
