"""Running models over a data set."""

import logging
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from ..core import PathLike, SaliencyModel
from ..errors import InputEndedEarly, InputError, OptionError, check_count, check_number
from ..options import DEFAULT_GAZE_BLUR, PredictorOptions
from ..pipeline import analyse
from ..predictor.predictor import Predictor, predictors_for
from ..progress import progress_bar
from .gaze import Stimulus
from .layouts import read_dataset
from .results import Evaluation, summarise
from .scoring import Scorer
from .stored import StoredMaps
from .table import Columns

_log = logging.getLogger(__name__)


def evaluate(
    dataset: PathLike,
    models: Sequence[str | SaliencyModel] | str | SaliencyModel | None = None,
    *,
    maps: Sequence[PathLike] | PathLike | None = None,
    blur: float = DEFAULT_GAZE_BLUR,
    min_fixations: int = 1,
    stimuli: Sequence[str] | str = (),
    columns: Columns = (),
    units: str | None = None,
    time_units: str | None = None,
    progress: bool = False,
    **options: Unpack[PredictorOptions],
) -> Evaluation:
    """Score models against human gaze. The `center` baseline is always among the results.

    Args:
        dataset: A folder in the plain, DHF1K, UCF Sports, Hollywood-2 or LEDOV layout.
        models: Names or model objects. Further options are `Predictor`'s.
        maps: Folders of other models' maps, each scored under its folder's name. With these, no
            model is run unless one is named.
        blur: The deviation by which fixations are blurred, as a share of the width.
        min_fixations: Frames with fewer are not scored.
        stimuli: Score only these: names, patterns such as "beach*", or ranges such as "601-700".
        columns: The table's own heading for each of ours, such as `{"x": "FPOGX"}`.
        units: Of the table's x and y: "pixel", "fraction" or "percent".
        time_units: Of its times: "ms", "s", "us" or "ns"; "s,ms" if its durations differ.
    """
    check_number("blur", blur, 0.001, 1)
    check_count("min_fixations", min_fixations, 10**6)
    folders = [Path(folder) for folder in _listed(maps)]
    if folders and not _listed(models) and options:
        flag = min(options).replace("_", "-")
        raise OptionError(f"stored maps are scored as they are; add --model, or leave --{flag} out")
    makers = predictors_for(_listed(models), **options) if _listed(models) or not folders else {}
    # The scorer has the baseline itself.
    predictors = {name: make() for name, make in makers.items() if name != "center"}
    data = read_dataset(
        dataset,
        stimuli=stimuli,
        columns=columns,
        units=units,
        time_units=time_units,
        progress=progress,
    )
    damaged = []
    stored: dict[str, StoredMaps] = {}
    for folder in folders:
        name = folder.resolve().name
        while name in (*predictors, *stored, "center"):
            name += "-maps"
        stored[name] = StoredMaps(folder, data.stimuli)
    scorer = Scorer(data.stimuli, [*predictors, *stored], blur, min_fixations)
    for index, stimulus in enumerate(progress_bar(progress, "scoring", data.stimuli)):
        scorer.begin(index)
        try:
            _score(stimulus, predictors, stored, scorer)
        except InputEndedEarly as error:
            _log.warning("%s", error)
            damaged.append(stimulus.name)
        scorer.finish()
        data.skip("stimuli with no scored frame", int(not scorer.frames[index]))
        data.skip("fixations on no scored frame", int(np.count_nonzero(~scorer.counted)))
    for reason, count in data.skipped.items():
        _log.warning("Left out: %d %s", count, reason)
    fixations = sum(len(each.fixations) for each in data.stimuli)
    if data.skipped["fixations on no scored frame"] > fixations / 2:
        _log.warning("Most fixations met no frame. Do the times count from each video's start?")
    if not scorer.samples:
        raise InputError(f"no frame of {dataset} has {min_fixations} or more fixations on it")
    return summarise(scorer, [each.name for each in data.stimuli], dict(data.skipped), damaged)


def _listed(given: Any) -> Sequence[Any]:
    if given is None:
        return []
    return [given] if isinstance(given, str) or not isinstance(given, Sequence) else given


def _score(
    stimulus: Stimulus,
    predictors: dict[str, Predictor],
    stored: dict[str, StoredMaps],
    scorer: Scorer,
) -> None:
    """Every model sees the same frames, so that a video is decoded once."""
    still = stimulus.source.info.still
    for predictor in predictors.values():
        predictor.reset()
    readers = {name: each.of(stimulus) for name, each in stored.items()}
    with closing(iter(stimulus.source)) as frames:
        for frame in frames:
            results = {name: analyse(each, frame, still) for name, each in predictors.items()}
            results |= {name: read(frame.index) for name, read in readers.items()}
            scorer.add(frame, results)
