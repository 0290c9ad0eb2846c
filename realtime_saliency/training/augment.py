"""Making more of each example: crops, colour changes and motion."""

import numpy as np

from ..core import Floats, Image, Size
from ..libraries.opencv import cv2
from ..models.fused import SIDE
from ..models.network import MEANING_STRIDE
from ..pictures.colour import BT601_LUMA
from .examples import Example


def cropped(example: Example, size: Size, zoom: float, random: np.random.Generator) -> Example:
    """A window of the wanted shape that holds most of the gaze, mirrored half the time."""
    whole = np.array(example.image.shape[1::-1])
    extent = np.maximum(np.array(size) * (whole / size).min() * zoom, 1).astype(int)
    for _ in range(4):
        corner = random.integers(whole - extent + 1)
        places = (example.places * whole - corner) / extent
        inside = ((places >= 0) & (places < 1)).all(axis=1)
        if inside.mean() > 0.6:
            break
    if not inside.any():
        corner, extent, places, inside = 0 * corner, whole, example.places, ~inside
    mirrored = random.random() < 0.5

    def cut(image: Image) -> Image:
        window = image[corner[1] :, corner[0] :][: extent[1], : extent[0]]
        view = cv2.resize(window, size, interpolation=cv2.INTER_AREA)
        return cv2.flip(view, 1) if mirrored else view

    def cut_features(features: Floats) -> Floats:
        for axis, side in enumerate(size[::-1]):
            count, length = side // MEANING_STRIDE, features.shape[axis]
            centres = corner[1 - axis] + (np.arange(count) + 0.5) / count * extent[1 - axis]
            at = (centres / whole[1 - axis] * length - 0.5).clip(0, length - 1)
            shares = np.maximum(1 - np.abs(at[:, None] - np.arange(length)), 0).astype(np.float32)
            features = np.tensordot(shares, features, (1, axis)).swapaxes(0, axis)
        return features[:, ::-1] if mirrored else features

    return Example(
        cut(example.image),
        np.abs((mirrored, 0) - places[inside]).astype(np.float32),
        None if example.earlier is None else cut(example.earlier),
        None if example.features is None else cut_features(example.features),
    )


def recoloured(view: Example, random: np.random.Generator) -> Example:
    """Another exposure, white balance and saturation. Some views are grey."""
    grey = random.random() < 0.08
    saturation = 0 if grey else random.uniform(0.6, 1.3)
    mix = saturation * np.eye(3) + (1 - saturation) * np.array(BT601_LUMA)
    gain = random.uniform(0.6, 1.2) * random.uniform(0.92, 1.08, (1 if grey else 3, 1))
    matrix = np.c_[gain * mix, np.full(3, random.uniform(-15, 25))]
    earlier = None if view.earlier is None else cv2.transform(view.earlier, matrix)
    return view._replace(image=cv2.transform(view.image, matrix), earlier=earlier)


def with_made_motion(view: Example, random: np.random.Generator) -> Example:
    """Move the camera, which draws no gaze, or a thing that was looked at, which draws more."""
    height, width = view.image.shape[:2]

    def moved(distance: float, zoom: float) -> Image:
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), 0, zoom)
        matrix[:, 2] += random.normal(0, distance, 2)
        return cv2.warpAffine(view.image, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)

    earlier = moved(2, random.normal(1, 0.01)) if random.random() < 0.3 else view.image
    places = view.places
    if random.random() < 0.3:
        centre = places[random.integers(len(places))] * (width, height)
        radii = random.uniform(0.04, 0.14, 2) * SIDE
        mask = np.zeros((height, width), np.uint8)
        cv2.ellipse(mask, (centre.tolist(), (2 * radii).tolist(), 0), 1, -1)
        earlier = cv2.copyTo(moved(random.uniform(0.3, 3), 1), mask, earlier.copy())
        on_it = np.hypot(*((places * (width, height) - centre) / radii).T) < 1
        places = np.vstack([places, places[on_it], places[on_it]])
    return view._replace(places=places, earlier=earlier)
