"""The model card's scores: accuracy.py DATA WORK MODEL [SET...]

WORK is what recipe.py wrote. MODEL is fused or dino; ablations, which is fused with one input at a
time replaced by its mean; or UNISAL's folder. Each video is scored by a network that never saw it.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import realtime_saliency as rs
from realtime_saliency.evaluation.layouts import read_dataset
from realtime_saliency.models.cues import CUES, Cues
from realtime_saliency.models.dino import Dino
from realtime_saliency.models.fused import Fused
from realtime_saliency.models.view import View
from realtime_saliency.training.cache import Cache

from recipe import FOLDS
from shared import against

METRICS = ("auc", "sauc", "nss", "bits", "hit")
TARGETS = {  # NSS and bits
    "fused": {"toronto": (2.3, 1.75), "other-labs": (1.9, 1.3), "clips": (3.05,), "osie": (3.2,)},
    "dino": {"toronto": (2.5, 1.9), "other-labs": (2.0, 1.4), "clips": (3.3,), "osie": (3.6,)},
}
ABLATIONS = {
    "PCT": ["pct"],
    "SUN": ["sun"],
    "motion": [name for name in CUES if "motion" in name],
    "the picture": ["picture"],
}


class Without(Fused):
    def __init__(self, weights: Path, name: str) -> None:
        super().__init__(weights)
        self.name, self._missing = f"without {name}", ABLATIONS[name]

    def inputs(self, view: View, scale: int) -> tuple[np.ndarray, Cues]:
        picture, cues = super().inputs(view, scale)
        for name in self._missing:
            values = picture if name == "picture" else cues.maps[..., CUES.index(name)]
            values[:] = values.mean(axis=(0, 1))
        return picture, cues


def models_for(model: str, work: Path, suffix: str, still: bool) -> list[rs.SaliencyModel]:
    if model == "dino":
        built = Dino(work / f"dino{suffix}.npz", Cache(work / "cache", None).features)
    elif model == "fused":
        built = Fused(work / f"fused{suffix}.npz")
    elif model == "ablations":
        return [Without(work / f"fused{suffix}.npz", name) for name in ABLATIONS]
    else:
        from unisal import Unisal

        built = Unisal(Path(model), still)
    built.name = built.name.upper()  # The registry keeps the lower-case names for itself.
    return [built]


def rows_for(model: str, name: str, data: Path, work: Path) -> Iterator[dict]:
    still = name in ("toronto", "osie")
    parts = {"": ["1501-1600"] if name == "osie" else []}
    if name in ("clips", "faces"):
        parts = {f"-without-{fold}": sets[name].split() for fold, sets in FOLDS.items()}
    for suffix, stimuli in parts.items():
        models = models_for(model, work, suffix, still)
        yield from rs.evaluate(data / name, models, stimuli=stimuli, min_fixations=6).per_stimulus


def rims(model: rs.SaliencyModel, folder: Path) -> tuple[float, float]:
    """The map's share outside the middle half of both sides, and the share of the gaze there."""
    found = []
    for stimulus in read_dataset(folder).stimuli:
        (width, height), frames = stimulus.size, []
        for frame, saliency in rs.stream(folder / "stimuli" / stimulus.name, model):
            if len(gaze := stimulus.fixations[stimulus.during(frame.time, frame.index)]):
                middle = saliency.share((width / 4, height / 4, width / 2, height / 2))
                frames.append((1 - middle, np.mean(np.abs(gaze - 0.5).max(axis=1) > 0.25)))
        found.append(np.mean(frames, axis=0))
    return tuple(np.mean(found, axis=0))


def main(data: Path, work: Path, model: str, names: list[str]) -> None:
    for name in names or ["toronto", "other-labs", "clips", "faces", "osie"]:
        rows = list(rows_for(model, name, data, work))
        for each in dict.fromkeys(row["model"] for row in rows):
            own = [row for row in rows if row["model"] == each]
            means = {metric: np.mean([row[metric] for row in own]) for metric in METRICS}
            cells = {metric: f"{mean:.3f}" for metric, mean in means.items()}
            targets = TARGETS.get(each.lower(), {}).get(name, ())
            cells |= {
                m: against(means[m], t) for m, t in zip(("nss", "bits"), targets, strict=False)
            }
            print(name, each, *(f"{metric} {cell}" for metric, cell in cells.items()), sep=" | ")
        if model in TARGETS and name in ("toronto", "other-labs"):
            ours, theirs = rims(*models_for(model, work, "", name == "toronto"), data / name)
            gap = against(abs(ours - theirs), 0.05, at_most=True)
            print(f"{name} | rim {ours:.3f} | people's {theirs:.3f} | gap {gap}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4:])
