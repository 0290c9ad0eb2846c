import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2

import media


def spot(x, y, size=(320, 240)):
    """A white square of 40 px, with this centre, on black."""
    image = np.zeros((size[1], size[0], 3), np.uint8)
    image[y - 20 : y + 20, x - 20 : x + 20] = 255
    return image


class Brightness(rs.SaliencyModel):
    """Attention is in proportion to light, so that the right shares are known."""

    size = 80

    def __call__(self, image, time):
        return image.mean(axis=2)


@pytest.fixture(name="spot")
def spot_maker():
    return spot


@pytest.fixture
def by_light():
    return {"model": Brightness(), "smoothing": 0}


@pytest.fixture
def versions():
    """Two pictures, with the spot on the left and on the right."""
    cv2.imwrite("left.png", spot(80, 120))
    cv2.imwrite("right.png", spot(240, 120))
    return ["left.png", "right.png"]


@pytest.fixture
def advert():
    """A second each of black, the spot on the left, and the spot on the right. It has sound."""
    images = 10 * [0 * spot(80, 120)] + 10 * [spot(80, 120)] + 10 * [spot(240, 120)]
    return media.write_video("advert.mp4", images, rate=10, audio=["aac"])
