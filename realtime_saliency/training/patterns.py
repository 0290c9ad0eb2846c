"""Generated search displays. Photographs hold too few of them to teach what pops out."""

import numpy as np

from ..core import Image, Size
from ..libraries.opencv import cv2
from ..models.view import View
from .examples import Example


def search_display(random: np.random.Generator, size: Size) -> Example:
    """Like items on a plain ground. One differs in colour or moves, and takes the gaze."""
    width, height = size
    spacing = random.uniform(0.07, 0.3) * max(width, height)
    grid = np.mgrid[
        spacing / 2 : width - spacing / 4 : spacing, spacing / 2 : height - spacing / 4 : spacing
    ]
    centres = grid.reshape(2, -1).T + random.uniform(-0.15, 0.15, (grid[0].size, 2)) * spacing
    centres = random.permutation(centres)[: 1 if random.random() < 0.15 else None]
    half = np.repeat(random.uniform(0.1, 0.28) * spacing, 2)
    half[random.integers(2)] *= random.choice([1, 1, 0.35])
    is_round = random.random() < 0.5
    ground = np.full(3, random.choice([0, 128, 255, int(random.integers(256))]))
    common = _colour_unlike(random, ground)
    moves = random.random() < 0.45
    odd = common if moves else _colour_unlike(random, ground, common)

    def draw(shift: np.ndarray) -> Image:
        image = np.full((height, width, 3), ground, np.uint8)
        for index, centre in enumerate(centres):
            at = centre + shift * (index == 0)
            paint = (common if index else odd).tolist()
            if is_round:
                cv2.ellipse(image, (at.tolist(), (2 * half).tolist(), 0), paint, -1)
            else:
                corners = np.rint([at - half, at + half]).astype(int).tolist()
                cv2.rectangle(image, *corners, paint, -1)
        return image

    angle = random.uniform(0, 2 * np.pi)
    step = random.uniform(2, 20) * np.array([np.cos(angle), np.sin(angle)]) * moves
    gaze = np.vstack([centres[:1].repeat(6 * len(centres), axis=0), centres]) / (width, height)
    return Example(View(draw(0 * step), draw(step)), gaze.astype(np.float32))


def _colour_unlike(random: np.random.Generator, *others: np.ndarray) -> np.ndarray:
    while True:
        colour = random.integers(256, size=3)
        if random.random() < 0.6:  # Experiments favour pure colours.
            colour = random.integers(2, size=3) * random.integers(130, 256)
        if all(np.abs(colour - other).max() > 80 for other in others):
            return colour
