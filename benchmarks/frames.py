"""Moving footage through each model and the overlay, against OpenCV: frames.py CLIP...

Each figure is the mean over the frames, with default settings, on one thread.
"""

import sys
from time import thread_time

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from threadpoolctl import threadpool_limits

import realtime_saliency as rs
from realtime_saliency.kernels.simd import LANES
from realtime_saliency.models.weights import load_weights

import opencv_loops
from shared import against, frames_of, race, whole_frame

FRAMES, ROUNDS = 30, 6
SD, HD = (640, 480), (1920, 1080)
TARGETS = {  # size: (ours, peer, ratio)
    SD: [("fused", "tuned_loop", 0.6), ("pct", "tuned_loop", 3)],
    (1280, 720): [("pct", "tuned_loop", 2)],
    HD: [
        ("fused", "tuned_loop", 2 if LANES == 16 else 1.5),
        ("pct", "tuned_loop", 4),
        ("pct map", "spectral_residual", 2),
        ("pct-motion", "tuned_loop", 1.5),
        ("sun-dog", "tuned_loop", 1.5),
        ("pulsed-pca", "usual_loop", 3),
        ("sun-ica", "numpy_sun_ica", 5),
    ],
    (3840, 2160): [("pct", "tuned_loop", 2)],
}
SLOWEST = {("fused", HD): 2}  # at most, as a multiple of the peer's mean
ICA = load_weights("sun-ica", None, {})


def numpy_sun_ica(frame: np.ndarray) -> np.ndarray:
    """The paper's method at the paper's size, with no overlay."""
    small = cv2.resize(frame, (170, 128), interpolation=cv2.INTER_AREA).astype(np.float32)
    patches = sliding_window_view(small / small.std(), (11, 11, 3)).reshape(-1, 363)
    return (np.abs(patches @ ICA["filters"] / ICA["sigma"]) ** ICA["theta"]).sum(axis=1)


def timed(name: str, peer: str, frames: list[np.ndarray]) -> dict[str, np.ndarray]:
    """The thread's own time, since a mean would count every wait for another process."""
    ours = rs.Predictor("pct") if name == "pct map" else whole_frame(name)
    theirs = numpy_sun_ica if peer == "numpy_sun_ica" else getattr(opencv_loops, peer)
    rounds = 1 if name == "sun-ica" else ROUNDS
    return race({"ours": ours, "peer": theirs}, frames, rounds, thread_time)


def main(clips: list[str]) -> None:
    print("With AVX-512.\n" if LANES == 16 else "Without AVX-512.\n")
    print("| Ours | Size | ms | Peer | ms | Ratio | Our 99th percentile, over the peer's mean |")
    print("|---" * 7 + "|")
    for size, targets in TARGETS.items():
        races = {target: [] for target in targets}
        for clip in clips:
            frames = frames_of(clip, size, FRAMES)
            for (name, peer, _), times in races.items():
                times.append(timed(name, peer, frames))
        for (name, peer, target), times in races.items():
            ours, theirs = (np.concatenate([each[key] for each in times]) for key in times[0])
            slowest, limit = np.percentile(ours, 99) / theirs.mean(), SLOWEST.get((name, size))
            cells = (
                *(f"`{name}`", f"{size[1]}p", f"{ours.mean():.2f}"),
                *(f"`{peer}`", f"{theirs.mean():.2f}"),
                against(theirs.mean() / ours.mean(), target),
                against(slowest, limit, at_most=True) if limit else f"{slowest:.2f}",
            )
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:] or ["demo"])
