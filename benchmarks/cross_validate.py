"""The model card's scores: cross_validate.py DATA WORK

DATA holds the sets clips, osie, crowd and scenes in the plain layout. One model is trained for
each fold of the clips, unless WORK already has its weights, and scored on what it never saw.
"""

import sys
from pathlib import Path

import numpy as np

import realtime_saliency as rs
from realtime_saliency.models import network
from realtime_saliency.models.fused import Fused, Inputs
from realtime_saliency.training.train import train

FOLDS = {  # Clips that share footage or a set are in the same fold.
    "A": "BlowingBubbles BQTerrace Couple Johnny ParkScene PartyScene RaceHorsesC RaceHorsesD "
    "SlideEditing Yan",
    "B": "BasketballDrill BasketballDrillText BasketballPass BQSquare ChinaSpeed FourPeople Male "
    "PeopleOnStreet Tennis Vidyo3",
}
HELD_OUT_PHOTOGRAPHS = [f"{number}.jpg" for number in range(1501, 1601)]
METRICS = ("auc", "sauc", "nss", "cc", "hit")


class Without(Inputs):
    """Some inputs are replaced by their own mean, in a network that was trained with them."""

    def __init__(self, *names: str) -> None:
        super().__init__()
        self._names = names

    def __call__(self, image: np.ndarray, time: float) -> tuple[np.ndarray, np.ndarray]:
        picture, cues = super().__call__(image, time)
        for index, name in enumerate(network.CUES):
            if name in self._names:
                cues[..., index] = cues[..., index].mean()
        if "picture" in self._names:
            picture[:] = picture.mean(axis=(0, 1))
        return picture, cues


def variants(weights: Path) -> list[Fused]:
    models = {
        "every input": Fused(weights),
        "without the picture": Fused(weights, Without("picture")),
        "without PCT": Fused(weights, Without("pct")),
        "without SUN": Fused(weights, Without("sun")),
        "without motion": Fused(weights, Without("motion", "motion share")),
        "without location": Fused(weights, Without("x squared", "y", "y squared"), center_bias=0),
    }
    for name, model in models.items():
        model.name = name
    return list(models.values())


def clips_of(fold: str) -> list[str]:
    return [f"{name}.avi" for name in FOLDS[fold].split()]


def train_without(fold: str, data: Path, weights: Path) -> None:
    sets = [data / name for name in ("clips", "osie", "crowd", "scenes")]
    unseen = [f"clips/{name}" for name in clips_of(fold)]
    unseen += [f"osie/{name}" for name in HELD_OUT_PHOTOGRAPHS]
    train("fused", sets, weights, leave_out=unseen, progress=True)


def report(title: str, rows: list[dict]) -> None:
    print(f"\n| {title} | {' | '.join(METRICS)} |\n{'|---' * (len(METRICS) + 1)}|")
    for model in dict.fromkeys(row["model"] for row in rows):
        means = (np.mean([row[m] for row in rows if row["model"] == model]) for m in METRICS)
        print(f"| {model} |", " | ".join(f"{mean:.3f}" for mean in means), "|")


def main(data: Path, work: Path) -> None:
    clips, photographs = [], []
    for fold in FOLDS:
        if not (weights := work / f"without-{fold}.npz").exists():
            train_without(fold, data, weights)
        rows = rs.evaluate(data / "clips", variants(weights), min_fixations=6).per_stimulus
        clips += [row for row in rows if row["stimulus"] in clips_of(fold)]
        rows = rs.evaluate(data / "osie", variants(weights)).per_stimulus
        photographs += [row for row in rows if row["stimulus"] in HELD_OUT_PHOTOGRAPHS]
    report("Clips", clips)
    report("Photographs", photographs)
    scores = sorted((row["nss"], row["stimulus"]) for row in clips if row["model"] == "every input")
    print("\nNSS by clip:", ", ".join(f"{name} {score:.2f}" for score, name in scores))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
