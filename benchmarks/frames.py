"""One frame through each model and the overlay, against OpenCV: frames.py CLIP..."""

import sys

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from threadpoolctl import threadpool_limits

import realtime_saliency as rs
from realtime_saliency.models.weights import load_weights

import opencv_loops
from shared import against, frames_of, race, whole_frame

HD = (1920, 1080)
TARGETS = [  # model, size, peer, ratio
    ("pct", (640, 480), "tuned_loop", 2),
    ("pct", (1280, 720), "tuned_loop", 2),
    ("pct", HD, "tuned_loop", 3),
    ("pct", (3840, 2160), "tuned_loop", 2),
    ("pct map", HD, "spectral_residual", 2),
    ("fused", HD, "tuned_loop", 1),
    ("pct-motion", HD, "tuned_loop", 1.5),
    ("sun-dog", HD, "tuned_loop", 1.5),
    ("pulsed-pca", HD, "usual_loop", 3),
    ("sun-ica", HD, "numpy_sun_ica", 5),
]
ICA = load_weights("sun-ica", None, {})


def numpy_sun_ica(frame: np.ndarray) -> np.ndarray:
    """The paper's method at the paper's size, with no overlay."""
    small = cv2.resize(frame, (170, 128), interpolation=cv2.INTER_AREA).astype(np.float32)
    patches = sliding_window_view(small / small.std(), (11, 11, 3)).reshape(-1, 363)
    return (np.abs(patches @ ICA["filters"] / ICA["sigma"]) ** ICA["theta"]).sum(axis=1)


def main(clips: list[str]) -> None:
    peers = vars(opencv_loops) | {"numpy_sun_ica": numpy_sun_ica}
    print("| Ours | Size | ms | Peer | ms | Ratio |\n|---|---|---|---|---|---|")
    for name, size, peer, target in TARGETS:
        races = []
        for clip in clips:
            ours = rs.Predictor("pct") if name == "pct map" else whole_frame(name)
            rounds = 1 if name == "sun-ica" else 5
            races.append(race({"ours": ours, "peer": peers[peer]}, frames_of(clip, size), rounds))
        ours, theirs = (np.mean([np.median(each[key]) for each in races]) for key in races[0])
        ratio = against(theirs / ours, target)
        cells = f"`{name}`", f"{size[1]}p", f"{ours:.2f}", f"`{peer}`", f"{theirs:.2f}", ratio
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:] or ["demo"])
