"""The papers' claims, measured: claims.py TORONTO_DATASET"""

import sys
from pathlib import Path

import numpy as np

import realtime_saliency as rs
from realtime_saliency.models import registry
from realtime_saliency.models.sun import SunIca
from realtime_saliency.pictures.planes import wrap
from realtime_saliency.pictures.shrink import shrink
from realtime_saliency.pictures.stills import read_still

from shared import race

FREQUENCY_MODELS = ("pct", "pct-gray", "pft", "sr", "pqft", "pulsed-pca")


class DarkBorder(rs.SaliencyModel):
    """The SUN paper's section 5.1.3: ones, with a border of zeros."""

    size = 64

    def __call__(self, image: np.ndarray, time: float) -> np.ndarray:
        return np.pad(np.ones((104, 144)), 8)


class PapersSize(SunIca):
    def __init__(self) -> None:
        super().__init__(size=170)


def main(dataset: Path) -> None:
    result = rs.evaluate(
        dataset, [*FREQUENCY_MODELS, "sun-dog", "sun-ica", PapersSize(), DarkBorder()]
    )
    for name, scores in result.models.items():
        figures = ", ".join(
            f"{key} {scores[key]:.3f}" for key in ("auc", "sauc", "nss", "shuffled_kl")
        )
        print(f"{name}: {figures} (standard error {result.shuffled_kl_errors[name]:.3f})")

    def sauc(model: str) -> np.ndarray:
        return np.array([row["sauc"] for row in result.per_stimulus if row["model"] == model])

    for first, second in [("pct", other) for other in FREQUENCY_MODELS[2:]] + [
        ("sun-ica", "sun-dog")
    ]:
        gain = sauc(first) - sauc(second)
        margin = 1.96 * gain.std() / len(gain) ** 0.5
        print(f"sAUC, {first} less {second}: {gain.mean():+.3f} ± {margin:.3f}")

    pictures = [wrap(read_still(path)) for path in sorted((dataset / "stimuli").iterdir())]
    built = {name: registry.create(name) for name in FREQUENCY_MODELS}
    smalls = [shrink(picture, (48, 36)) for picture in pictures]
    pairs = ([built[name](small, 0).ravel() for name in ("pct", "pulsed-pca")] for small in smalls)
    correlation = np.mean([np.corrcoef(pair)[0, 1] for pair in pairs])
    print(f"Correlation of PCT and pulsed PCA at 48x36: {correlation:.2f}")

    steps = {name: lambda image, model=model: model(image, 0) for name, model in built.items()}
    for name, times in race(steps, smalls).items():
        print(f"{name}, the model alone at 48x36: {1000 * np.median(times):.0f} µs")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
