"""The scores of an evaluation, with their intervals."""

import csv
import io
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..tables import as_cell
from .scoring import PER_FRAME, Sample, Scorer

METRICS = (*PER_FRAME[:-2], "shuffled_kl", *PER_FRAME[-2:])
_RESAMPLES = 1000


@dataclass(frozen=True)
class Evaluation:
    """`models[name][metric]` is a mean over stimuli, and `intervals` has its 95% interval.

    `skipped` counts what was left out, by reason, and `damaged` names the stimuli that were
    scored only as far as they could be read. A score that needs other stimuli is NaN when
    there is only one.
    """

    models: dict[str, dict[str, float]]
    intervals: dict[str, dict[str, tuple[float, float]]]
    shuffled_kl_errors: dict[str, float]
    per_stimulus: list[dict[str, Any]]
    skipped: dict[str, int]
    damaged: list[str]
    stimuli: int
    frames: int
    samples: list[Sample]

    def as_json(self) -> dict[str, Any]:
        keys = ("models", "intervals", "shuffled_kl_errors", "skipped", "stimuli", "frames")
        return {key: _without_nan(getattr(self, key)) for key in keys} | {"damaged": self.damaged}

    def as_csv(self) -> str:
        """One row for each model and stimulus."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(self.per_stimulus[0])
        writer.writerows(map(as_cell, row.values()) for row in self.per_stimulus)
        return text.getvalue()


def summarise(
    scorer: Scorer, names: list[str], skipped: dict[str, int], damaged: list[str]
) -> Evaluation:
    frames, samples = scorer.frames, list(scorer.samples.values())
    scored = np.flatnonzero(frames)
    # The bootstrap: how many times each stimulus is drawn, in each resample.
    chances = (frames > 0) / len(scored)
    draws = np.random.default_rng(0).multinomial(len(scored), chances, _RESAMPLES).astype(float)
    models, intervals, errors, rows = {}, {}, {}, []
    for model, shuffles in scorer.shuffles.items():
        means = scorer.sums[model][scored] / frames[scored, None]
        scores = dict(zip(PER_FRAME, means.mean(axis=0).tolist(), strict=True))
        resampled = dict(zip(PER_FRAME, (draws[:, scored] @ means / len(scored)).T, strict=True))
        scores["shuffled_kl"], errors[model] = shuffles.divergence()
        divergences = np.array([shuffles.divergence(draw)[0] for draw in draws])
        # Resampling biases a divergence upwards, so only the spread is taken from it.
        resampled["shuffled_kl"] = (
            divergences - np.median(divergences) + scores["shuffled_kl"]
        ).clip(0)
        models[model] = {metric: scores[metric] for metric in METRICS}
        bounds = {metric: np.percentile(resampled[metric], (2.5, 97.5)) for metric in METRICS}
        intervals[model] = {metric: (float(a), float(b)) for metric, (a, b) in bounds.items()}
        rows += [
            {"model": model, "stimulus": names[index], "frames": int(frames[index])}
            | dict(zip(PER_FRAME, own.tolist(), strict=True))
            for index, own in zip(scored, means, strict=True)
        ]
    return Evaluation(
        models, intervals, errors, rows, skipped, damaged, len(scored), int(frames.sum()), samples
    )


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return [_without_nan(each) for each in value]
    return None if math.isnan(value) else value
