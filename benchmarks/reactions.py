"""What a demo's audience tries: reactions.py PHOTOGRAPHS [MODEL] [TRIALS]

Each trial shows a photograph for half a second, with sensor noise, and then something happens.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

import realtime_saliency as rs

from shared import against

SIZE, FPS = np.array([480, 360]), 30
BEFORE, WITHIN = 0.5, 0.6  # seconds
SPEED = 0.4  # widths a second
NOISES = np.random.default_rng(0).normal(0, 3, (7, *SIZE[::-1], 3)).astype(np.int16)

Path2D = Callable[[float], np.ndarray]  # from seconds since the event to pixels


class Trial:
    def __init__(self, photographs: list[Path], model: object, seed: int) -> None:
        self.random, self.model = np.random.default_rng(seed), model
        paths = self.random.choice(photographs, 2)
        self.scene, other = (cv2.resize(cv2.imread(str(path)), SIZE) for path in paths)
        self.radius = round(self.random.uniform(0.03, 0.07) * SIZE[0])
        plain = np.full_like(other, self.random.integers(256, size=3))
        self.thing = other if self.random.random() < 0.5 else plain

    def play(self, draw: Callable[[float], np.ndarray], seconds: float) -> Iterator[tuple]:
        predictor = rs.Predictor(self.model)
        for index in range(round(-BEFORE * FPS), round(seconds * FPS) + 1):
            image = cv2.add(draw(index / FPS), NOISES[index % 7], dtype=cv2.CV_8U)
            saliency = predictor(image, index / FPS)
            if index >= 0:
                yield index / FPS, saliency

    def with_thing_at(self, place: np.ndarray) -> np.ndarray:
        shift = np.c_[np.eye(2), place - SIZE / 2]
        mask = np.zeros(SIZE[::-1], np.uint8)
        cv2.circle(mask, np.rint(place).astype(int).tolist(), self.radius, 1, -1)
        return cv2.copyTo(cv2.warpAffine(self.thing, shift, SIZE), mask, self.scene.copy())

    def near_an_edge(self) -> tuple[np.ndarray, np.ndarray]:
        """A place, and the way out of the picture from it."""
        axis, side = self.random.integers(2, size=2)
        place, outwards = self.random.uniform(0.15, 0.85, 2) * SIZE, np.zeros(2)
        outwards[axis] = 2 * side - 1
        place[axis] = side * SIZE[axis] - outwards[axis] * self.random.uniform(0.08, 0.14) * SIZE[0]
        return place, outwards

    def takes_the_marker(self, path: Path2D) -> bool:
        frames = self.play(lambda time: self.with_thing_at(path(max(time, 0))), WITHIN)
        reach = self.radius + 0.03 * SIZE[0]
        return any(np.hypot(*(point(each) - path(time))) < reach for time, each in frames)

    def comes_in(self) -> bool:
        place, outwards = self.near_an_edge()
        start, speed = 0.14 * SIZE[0] + self.radius, self.random.uniform(0.4, 0.8) * SIZE[0]
        return self.takes_the_marker(lambda time: place + outwards * max(start - speed * time, 0))

    def is_waved(self) -> bool:
        (place, outwards), turns = self.near_an_edge(), self.random.uniform(1.5, 3)
        swing = outwards[::-1] * self.random.uniform(0.02, 0.05) * SIZE[0]
        return self.takes_the_marker(lambda time: place + swing * np.sin(2 * np.pi * turns * time))

    def pan_sends_it_to_the_edge(self) -> bool:
        wide = cv2.resize(self.scene, SIZE * 3 // 2)
        speed = self.random.uniform(0.1, SPEED) * SIZE[0] * self.random.choice([-1, 1])

        def draw(time: float) -> np.ndarray:
            centre = SIZE * 0.75 + (speed * max(time, 0), 0)
            return cv2.getRectSubPix(wide, SIZE, centre)

        points = [(time, point(each)) for time, each in self.play(draw, WITHIN)]
        in_scene = np.array([at + np.array([speed * time, 0]) for time, at in points])
        has_left = np.hypot(*(in_scene - in_scene[0]).T) > 0.1 * SIZE[0]
        at_edge = [np.abs(at / SIZE - 0.5).max() > 0.35 for _, at in points]
        return bool((has_left & at_edge).any())

    def heat_trails_by(self) -> float:
        """Along the path of a thing on a soft background, as a share of the width."""
        self.scene = cv2.GaussianBlur(self.scene, (0, 0), 6)
        y, gaps = self.random.uniform(0.3, 0.7) * SIZE[1], []

        def path(time: float) -> np.ndarray:
            return np.array([(0.15 + SPEED * max(time, 0)) * SIZE[0], y])

        for time, saliency in self.play(lambda time: self.with_thing_at(path(time)), 1.7):
            x, rows = (
                np.linspace(0, SIZE[0], 2 * saliency.map.shape[1] + 1)[1::2],
                len(saliency.map),
            )
            band = saliency.map[int(y / SIZE[1] * rows) + np.arange(-2, 3)].mean(axis=0)
            heat = (band - band.max() / 4).clip(0) * (np.abs(x - path(time)[0]) < 0.25 * SIZE[0])
            if time > 0.7 and heat.any():
                gaps.append(abs(np.average(x, weights=heat) - path(time)[0]) / SIZE[0])
        return float(np.mean(gaps))


def point(saliency: rs.Saliency) -> np.ndarray:
    return np.array([saliency.top.x, saliency.top.y])


def main(folder: Path, model: object = "fused", count: int = 100) -> None:
    photographs = sorted(folder.iterdir())

    def mean(measure: Callable[[Trial], float]) -> float:
        return 100 * np.mean([measure(Trial(photographs, model, seed)) for seed in range(count)])

    print("A thing that comes in takes the marker, %:", against(mean(Trial.comes_in), 80))
    print("A waved thing takes it, %:", against(mean(Trial.is_waved), 80))
    print(f"A pan sends it to the edge, %: {mean(Trial.pan_sends_it_to_the_edge):.0f}")
    print(
        "Heat is off a moving thing by, % of width:", against(mean(Trial.heat_trails_by), 3, True)
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:3], *map(int, sys.argv[3:]))
