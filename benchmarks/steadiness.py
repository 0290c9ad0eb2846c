"""How steady the top point is on real clips: steadiness.py FOLDER [MODEL...]"""

import itertools
import sys
from pathlib import Path

import cv2
import numpy as np

import realtime_saliency as rs

from shared import against, frames_of

SIZE = (640, 360)


def gap(a: rs.Point | None, b: rs.Point | None, width: int = SIZE[0]) -> float:
    return np.hypot(a.x - b.x, a.y - b.y) / width if a and b else np.inf


def jumps_per_second(model: str, clip: Path) -> float:
    tops, width = [], 0
    for frame, saliency in rs.stream(clip, model):
        tops.append(saliency.top)
        width = width or frame.image.shape[1]
    return sum(gap(a, b, width) > 0.1 for a, b in itertools.pairwise(tops)) / frame.time


def wander(model: str, still: np.ndarray) -> float:
    """Over three seconds of sensor noise, as a share of the width."""
    predictor, random = rs.Predictor(model), np.random.default_rng(0)
    noises = (6 * random.standard_normal(still.shape, np.float32) for _ in range(90))
    tops = [predictor(cv2.add(still, noise, dtype=cv2.CV_8U)).top for noise in noises]
    return max(gap(tops[0], top) for top in tops)


def follows_cut(model: str, before: list[np.ndarray], after: list[np.ndarray]) -> bool:
    """Whether, 0.2 s after the cut, the point is where it would be had there been no `before`."""
    joined, alone = rs.Predictor(model), rs.Predictor(model)
    for image in before:
        joined(image)
    return [gap(joined(image).top, alone(image).top) for image in after[:7]][-1] < 0.02


def main(folder: Path, models: list[str]) -> None:
    clips = sorted(folder.iterdir())
    shots = [frames_of(clip, SIZE, 15) for clip in clips]
    pairs = list(itertools.permutations(shots, 2))
    print(
        "| Model | Jumps a second | Worst wander, % of width | Cuts followed |\n|---|---|---|---|"
    )
    for model in models:
        jumps = against(np.mean([jumps_per_second(model, clip) for clip in clips]), 1, True)
        worst = against(100 * max(wander(model, shot[0]) for shot in shots), 1, True)
        cuts = sum(follows_cut(model, *pair) for pair in pairs)
        print(f"| `{model}` | {jumps} | {worst} | {cuts} of {len(pairs)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["fused"])
