"""Trains the shipped gaze models, and those that are cross-validated: recipe.py DATA WORK [MODEL]

DATA holds the sets that the model card credits. WORK gets MODEL.npz, which is shipped, and
MODEL-without-A.npz and MODEL-without-B.npz, each of which never saw one fold of the videos. The
last photographs of each set are only ever calibrated on. A stopped run resumes.
"""

import sys
from pathlib import Path

import numpy as np

from realtime_saliency.models.dino import Dino
from realtime_saliency.models.fused import Fused
from realtime_saliency.models.weights import encode_weights, load_weights
from realtime_saliency.training.cache import Cache
from realtime_saliency.training.calibration import fit_calibration, predictions
from realtime_saliency.training.examples import load_gaze, selected
from realtime_saliency.training.train import train

FOLDS = {  # Clips that share footage or a set are in the same fold.
    "A": {
        "clips": "BlowingBubbles BQTerrace Couple Johnny ParkScene PartyScene RaceHorsesC "
        "RaceHorsesD SlideEditing Yan",
        "faces": "011 021 023 035 068",
    },
    "B": {
        "clips": "BasketballDrill BasketballDrillText BasketballPass BQSquare ChinaSpeed "
        "FourPeople Male PeopleOnStreet Tennis Vidyo3",
        "faces": "012 022 025 053 071",
    },
}
VALIDATION = {"osie": range(1501, 1601), "crowd": range(451, 501), "scenes": range(301, 351)}
# Other laboratories' gaze is more central than the clips'. This was chosen on `other-labs`, by rim.
VIDEO_PRIOR = 1.2
SEED, STEPS = 25, {"fused": 12_000, "dino": None}


def videos(data: Path, work: Path) -> list[Path]:
    """The clips' further viewers come from another laboratory, so they are a set of their own."""
    more = work / "more-viewers"
    if not more.exists():
        more.mkdir(parents=True)
        (more / "stimuli").symlink_to((data / "clips/stimuli").resolve())
        (more / "fixations.csv").symlink_to((data / "clips/more_viewers.csv").resolve())
    return [data / "clips", more, data / "faces"]


def trained(model: str, fold: str | None, data: Path, work: Path) -> Path:
    weights = work / (f"{model}-without-{fold}.npz" if fold else f"{model}.npz")
    if not weights.exists():
        train(
            model,
            [*(data / name for name in VALIDATION), *videos(data, work)],
            weights,
            seed=SEED,
            steps=STEPS[model],
            leave_out=[f"*/{clip}.*[4i]" for clip in clips_of(fold)],
            validate=[f"{name}/{n:03}.jpg" for name, last in VALIDATION.items() for n in last],
            unlabelled=[data / "photos", data / "footage"] if model == "fused" else [],
            cache=work / "cache",
            progress=True,
        )
    return weights


def clips_of(fold: str | None) -> list[str]:
    return " ".join(FOLDS[fold].values()).split() if fold else []


def main(data: Path, work: Path, models: list[str]) -> None:
    cache = Cache(work / "cache", None)
    for model in models:
        files = {fold: trained(model, fold, data, work) for fold in (*FOLDS, None)}
        # The calibration for video is fitted to what each network says of clips that it never saw.
        sets, unseen = load_gaze(videos(data, work), (), True), {}
        for fold in FOLDS:
            own = selected(sets, lambda name, _, fold=fold: Path(name).stem in clips_of(fold))
            network = Fused(files[fold]) if model == "fused" else Dino(files[fold], cache.features)
            unseen[fold] = list(predictions(network, own, still=False))
        for fold, file in files.items():
            others = [each for other in FOLDS if other != fold for each in unseen[other]]
            calibration = fit_calibration(others).with_prior(VIDEO_PRIOR, VIDEO_PRIOR)
            arrays = load_weights(model, file, {}) | {"video_calibration": calibration}
            halved = {
                name: each.astype("f2") for name, each in arrays.items() if np.ndim(each) == 2
            }
            file.write_bytes(encode_weights(model, arrays | halved))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or ["dino", "fused"])
