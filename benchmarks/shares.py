"""The report's shares against people's, on a 3x3 grid: shares.py DATASET... [--model NAME]...

A photograph counts once, and a video once for each two seconds. For video, use sets that the
weights never saw. The mean errors are what `reporting/accuracy.py` lists.
"""

import argparse
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise

import numpy as np

import realtime_saliency as rs
from realtime_saliency.evaluation.gaze import Stimulus
from realtime_saliency.evaluation.layouts import read_dataset
from realtime_saliency.pipeline import analyse

from shared import against

GRID = np.linspace(0, 1, 4)
WINDOW = 2.0  # seconds; about as long as a logo or a caption stays
TARGETS = {"fused": (0.90, 4.5), "dino": (0.92, 4.0)}  # on photographs: correlation, points


def predicted(saliency: rs.Saliency) -> list[float]:
    columns, rows = (list(pairwise(GRID * side)) for side in saliency.size)
    return [saliency.share((x0, y0, x1 - x0, y1 - y0)) for y0, y1 in rows for x0, x1 in columns]


def windows(stimulus: Stimulus, predictors: list[rs.Predictor]) -> Iterator[np.ndarray]:
    """People's nine shares, and then each model's, over each window."""
    still, frames_in = stimulus.source.info.still, {}
    for predictor in predictors:
        predictor.reset()
    with closing(iter(stimulus.source)) as frames:
        for frame in frames:
            maps = [analyse(predictor, frame, still) for predictor in predictors]
            x, y = stimulus.fixations[stimulus.during(frame.time, frame.index)].T
            if len(x):
                people = np.histogram2d(y, x, (GRID, GRID))[0].ravel() / len(x)
                shares = [people, *map(predicted, maps)]
                frames_in.setdefault(frame.time // WINDOW, []).append(shares)
    longest = max(map(len, frames_in.values()), default=0)
    for shares in frames_in.values():
        if 2 * len(shares) >= longest:  # A clip's last moment is no window.
            yield np.mean(shares, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+", metavar="DATASET")
    parser.add_argument("--model", action="append", default=[])
    parser.add_argument("--weights", help="in place of the models")
    parser.add_argument("--stimuli", nargs="+", default=(), help="only these, as in evaluate")
    options = parser.parse_args()
    predictors = [rs.Predictor(name, weights=options.weights) for name in options.model or [None]]
    print(
        "| Model | Set | Pictures or windows | Correlation | Mean error, points | 9 in 10 within |"
    )
    print("|---|---|---|---|---|---|")
    for dataset in options.datasets:
        stimuli = read_dataset(dataset, stimuli=options.stimuli).stimuli
        shares = np.array([each for one in stimuli for each in windows(one, predictors)])
        people, *models = shares.swapaxes(0, 1).reshape(len(predictors) + 1, -1)
        for predictor, own in zip(predictors, models, strict=True):
            correlation, errors = np.corrcoef(people, own)[0, 1], 100 * np.abs(own - people)
            cells = f"{correlation:.2f} | {errors.mean():.1f}"
            if stimuli[0].source.info.still and (targets := TARGETS.get(predictor.name)):
                error = against(errors.mean(), targets[1], at_most=True)
                cells = f"{against(correlation, targets[0])} | {error}"
            most = np.percentile(errors, 90)
            print(f"| {predictor.name} | {dataset} | {len(shares)} | {cells} | {most:.1f} |")


if __name__ == "__main__":
    main()
