"""Generated pictures whose right answers are known."""

import numpy as np

from realtime_saliency.libraries.opencv import cv2

RED, GREEN, GREY = (32, 32, 208), (32, 208, 32), (128, 128, 128)


def square(size=(320, 240), at=(0.75, 0.25), colour=RED, ground=GREY, side=1 / 8):
    width, height = size
    image = np.full((height, width, 3), ground, np.uint8)
    x, y, half = round(at[0] * width), round(at[1] * height), round(side * min(size) / 2)
    image[max(y - half, 0) : y + half, max(x - half, 0) : x + half] = colour
    return image


def grid(seed, columns=5, rows=4, size=(640, 480)):
    """Jittered places in random order."""
    random = np.random.default_rng(seed)
    cells = np.mgrid[:columns, :rows].reshape(2, -1).T + 0.5
    cells = cells + random.uniform(-0.15, 0.15, cells.shape)
    return random.permutation(cells * size / (columns, rows))


def discs(places, colours, size=(640, 480), ground=GREY, radius=18):
    image = np.full((size[1], size[0], 3), ground, np.uint8)
    for place, colour in zip(places, colours, strict=True):
        cv2.circle(image, np.rint(place).astype(int).tolist(), radius, colour, -1, cv2.LINE_AA)
    return image


def bars(places, angles, size=(640, 480)):
    """White bars, tilted from the vertical by `angles` degrees."""
    image = np.full((size[1], size[0], 3), GREY, np.uint8)
    for place, angle in zip(places, np.radians(angles), strict=True):
        half = 30 * np.array([np.sin(angle), -np.cos(angle)])
        ends = np.rint([place - half, place + half]).astype(int).tolist()
        cv2.line(image, *ends, (255, 255, 255), 8, cv2.LINE_AA)
    return image


def texture(seed, size=(320, 240)):
    """Colour with detail at every scale, like a photograph."""
    random = np.random.default_rng(seed)
    layers = (cv2.resize(random.normal(size=(n, n, 3)), size) for n in (3, 7, 17, 41, 97))
    return (128 + 28 * sum(layers)).clip(0, 255).astype(np.uint8)


def noisy(image, deviation, seed):
    noise = np.random.default_rng(seed).standard_normal(image.shape, np.float32)
    return np.rint(image + deviation * noise).clip(0, 255).astype(np.uint8)


def distance(point, place):
    return np.hypot(point.x - place[0], point.y - place[1])


def nearest(point, places):
    return int(np.argmin([distance(point, place) for place in places]))
