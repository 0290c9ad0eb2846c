"""Timing side by side. Contenders take turns, so that a noisy machine slows them all alike."""

import itertools
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np

import realtime_saliency as rs
from realtime_saliency.sources.opening import open_source

COMMAND = (sys.executable, "-m", "realtime_saliency")

Step = Callable[[np.ndarray], object]


def frames_of(clip: str | Path, size: tuple[int, int], count: int = 24) -> list[np.ndarray]:
    frames = itertools.islice(open_source(clip), count)
    return [cv2.resize(frame.image, size, interpolation=cv2.INTER_AREA) for frame in frames]


def whole_frame(model: str, view: str = "overlay") -> Step:
    predictor, overlay = rs.Predictor(model), rs.Overlay(view)
    return lambda image: overlay.draw(image, predictor(image), inplace=view != "side-by-side")


def race(
    steps: Mapping[str, Step],
    frames: list[np.ndarray],
    rounds: int = 5,
    clock: Callable[[], float] = perf_counter,
) -> dict[str, np.ndarray]:
    """Milliseconds per frame, on one thread. The first round only warms up."""
    cv2.setNumThreads(1)
    scratch, times = np.empty_like(frames[0]), {name: [] for name in steps}
    for number in range(rounds + 1):
        for name, step in steps.items():
            for frame in frames[:: -1 if number % 2 else 1]:  # back and forth, so with no cut
                scratch[:] = frame
                start = clock()
                step(scratch)
                times[name].append(1000 * (clock() - start))
    return {name: np.array(each[len(frames) :]) for name, each in times.items()}


def race_commands(commands: Mapping[str, Sequence[object]], rounds: int = 3) -> dict[str, float]:
    """Median seconds for each whole process."""
    times = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            start = perf_counter()
            subprocess.run(list(map(str, command)), check=True, capture_output=True)
            times[name].append(perf_counter() - start)
    return {name: float(np.median(each)) for name, each in times.items()}


def against(value: float, target: float, at_most: bool = False) -> str:
    is_met = value <= target if at_most else value >= target
    return f"{value:.2f} ({'target' if is_met else 'MISSES'} {target:g})"
