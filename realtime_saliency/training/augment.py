"""Making more of each example: colour changes and motion."""

import numpy as np

from ..core import Floats, Image
from ..libraries.opencv import cv2
from ..models.view import View
from ..pictures.colour import BT601_LUMA

_PAN_SHARE, _MOVER_SHARE = 0.25, 0.25
_MOVER_GAIN = 2.0  # how much more gaze a thing is taken to get when it moves


def recoloured(view: View, random: np.random.Generator) -> View:
    """Another exposure, white balance and saturation. Some views are grey."""
    grey = random.random() < 0.06
    saturation = 0 if grey else random.uniform(0.7, 1.25)
    mix = saturation * np.eye(3) + (1 - saturation) * np.array(BT601_LUMA)
    gain = random.uniform(0.65, 1.2) * random.uniform(0.94, 1.06, (1 if grey else 3, 1))
    matrix = np.c_[gain * mix, np.full(3, random.uniform(-12, 20))]
    return view.changed(lambda image: cv2.transform(image, matrix))


def with_made_motion(
    image: Image, gaze: Floats, random: np.random.Generator
) -> tuple[View, Floats]:
    """Move the camera, which draws no gaze, or a thing that was looked at, which draws more."""
    size = np.array(image.shape[1::-1])

    def moved(picture: Image, distance: float, zoom: float) -> Image:
        matrix = cv2.getRotationMatrix2D((size / 2).tolist(), 0, zoom)
        matrix[:, 2] += random.normal(0, distance * size.max(), 2)
        return cv2.warpAffine(picture, matrix, size.tolist(), borderMode=cv2.BORDER_REFLECT)

    earlier = image
    if random.random() < _MOVER_SHARE:
        cell = random.choice(gaze.size, p=gaze.ravel() / gaze.sum())
        centre = (
            (np.array(np.unravel_index(cell, gaze.shape)) + 0.5)[::-1] / gaze.shape[::-1] * size
        )
        axes = random.uniform(0.08, 0.28, 2) * size.max()
        mask = np.zeros(image.shape[:2], np.uint8)
        cv2.ellipse(mask, (centre.tolist(), axes.tolist(), 0), 255, -1)
        earlier = cv2.copyTo(moved(image, random.uniform(0.001, 0.015), 1), mask, image.copy())
        covered = cv2.resize(mask, gaze.shape[::-1], interpolation=cv2.INTER_AREA)
        gaze = gaze * (1 + covered * np.float32(_MOVER_GAIN / 255))
    if random.random() < _PAN_SHARE:
        earlier = moved(earlier, random.uniform(0.002, 0.025), random.normal(1, 0.01))
    return View(image, None if earlier is image else earlier), gaze
