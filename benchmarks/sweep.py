"""Every model, size, view and array layout in Python, in mean ms per frame: sweep.py CLIP"""

import sys

import cv2
import numpy as np

import realtime_saliency as rs
from realtime_saliency.models.registry import CORE_MODELS
from realtime_saliency.options import VIEWS

from shared import Step, frames_of, race, whole_frame

SIZES = [(426, 240), (1280, 720), (1920, 1080), (1080, 1920), (3840, 2160)]
LAYOUTS = {
    "RGB view": np.s_[..., ::-1],
    "cropped view": np.s_[4:-4, 4:-4],
    "mirrored view": np.s_[:, ::-1],
}


def on_view(view: object) -> Step:
    step = whole_frame("pct")
    return lambda image: step(image[view])


def on_copy(rgb: bool) -> Step:
    predictor, overlay = rs.Predictor("pct", rgb=rgb), rs.Overlay(rgb=rgb)
    return lambda image: overlay.draw(image, predictor(image))


def main(clip: str) -> None:
    columns = []
    for size in SIZES:
        steps = {f"`{name}`": whole_frame(name) for name in CORE_MODELS}
        steps |= {f"`pct`, {view}": whole_frame("pct", view) for view in VIEWS[1:]}
        steps |= {"`pct`, new picture": on_copy(False), "`pct`, new RGB picture": on_copy(True)}
        steps |= {f"`pct`, {name}": on_view(view) for name, view in LAYOUTS.items()}
        frames = frames_of(clip, size, 12)
        columns.append(race(steps, frames, 3))
        for name, code in (("grey", cv2.COLOR_BGR2GRAY), ("BGRA", cv2.COLOR_BGR2BGRA)):
            converted = [cv2.cvtColor(frame, code) for frame in frames]
            columns[-1] |= race({f"`pct`, {name}": whole_frame("pct")}, converted, 3)
    print("| Run |", " | ".join(f"{width}x{height}" for width, height in SIZES), "|")
    print("|---" * (len(SIZES) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{each[name].mean():.2f}" for each in columns), "|")


if __name__ == "__main__":
    main(sys.argv[1])
