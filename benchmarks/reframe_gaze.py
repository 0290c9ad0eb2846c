"""How much human gaze a 9:16 crop keeps, and how calmly: reframe_gaze.py DATA [WEIGHTS]

DATA holds the sets faces and clips. WEIGHTS is the folder in which recipe.py left
fused-without-A.npz and fused-without-B.npz, so that each clip is planned with weights that never
saw it. Without it, the shipped weights are used, and they saw them all.
"""

import sys
from pathlib import Path

import numpy as np

from realtime_saliency.evaluation.gaze import Stimulus
from realtime_saliency.evaluation.layouts import read_dataset
from realtime_saliency.pipeline import analysed, run
from realtime_saliency.reframing.camera import operate
from realtime_saliency.reframing.job import UPRIGHT, Reframe
from realtime_saliency.reframing.survey import Survey

from recipe import FOLDS, clips_of
from shared import against

JUMP = 0.2  # of the crop's width, between two frames


def measured(clip: Stimulus, weights: Path | None) -> tuple[float, ...]:
    """Gaze inside the crop and inside a central one, % of the width panned a second, and jumps."""
    settings = Reframe.from_options(weights=weights).settings
    survey = Survey(settings.smoothing)
    run(analysed(clip.source, settings.predictor()), [survey])
    path, _ = operate(survey.footage(), UPRIGHT, grid=2)
    width, height = clip.size
    shares = []
    for index, (time, box) in enumerate(zip(path.times, path.boxes, strict=True)):
        if len(gaze := clip.fixations[clip.during(time, index)] * clip.size):
            inside = ((gaze >= box[:2]) & (gaze < box[:2] + box[2:])).all(axis=1)
            central = np.abs(gaze[:, 0] - width / 2) < height * UPRIGHT.ratio / 2
            shares.append((inside.mean(), central.mean()))
    moves = np.abs(np.diff(path.boxes[:, 0]))[np.diff(path.shots) == 0]
    is_jump, seconds = moves > JUMP * path.size[0], path.times[-1]
    panned = 100 * moves[~is_jump].sum() / width / seconds
    return *np.mean(shares, axis=0), panned, 5 * is_jump.sum() / seconds


def main(data: Path, folder: Path | None = None) -> None:
    print("| Clips | Gaze inside | The centre | % panned a second | Jumps in 5 s |")
    print("|---|---|---|---|---|")
    for name in ("faces", "clips"):
        rows = []
        for clip in read_dataset(data / name).stimuli:
            fold = next(each for each in FOLDS if Path(clip.name).stem in clips_of(each))
            rows.append(measured(clip, folder and folder / f"fused-without-{fold}.npz"))
            print(clip.name, np.round(rows[-1], 2), file=sys.stderr)
        kept, central, panned, jumps = np.mean(rows, axis=0)
        target = 0.72 if name == "faces" else round(central + 0.05, 2)
        calm = f"{against(panned, 4, at_most=True)} | {against(jumps, 1, at_most=True)}"
        print(f"| {name} | {against(kept, target)} | {central:.2f} | {calm} |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
