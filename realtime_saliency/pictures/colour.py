"""The ways in which a picture's channels encode colour."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core import Image
from ..libraries.opencv import cv2

BT601_LUMA = (0.114, 0.587, 0.299)  # blue, green, red
BT709_LUMA = (0.0722, 0.7152, 0.2126)
BT2020_LUMA = (0.0593, 0.678, 0.2627)
BACKDROP = 128  # What shows through where a picture is transparent.


@dataclass(frozen=True, eq=False)
class Encoding:
    """Affine maps between (blue, green, red, 1) and (the channels, 1)."""

    from_bgr: NDArray[np.float64]
    to_bgr: NDArray[np.float64]


def _invertible(from_bgr: NDArray[np.float64]) -> Encoding:
    return Encoding(from_bgr, np.linalg.inv(np.vstack([from_bgr, (0, 0, 0, 1)]))[:3])


def yuv(luma: tuple[float, float, float]) -> Encoding:
    """Video's limited-range Y, Cb and Cr, on the 8-bit scale."""
    y = np.array(luma)
    cb, cr = ((np.eye(3)[channel] - y) / (2 - 2 * y[channel]) for channel in (0, 2))
    return _invertible(np.c_[np.array([219 * y, 224 * cb, 224 * cr]) / 255, (16, 128, 128)])


def _with_alpha(colours: Encoding) -> Encoding:
    opaque = (0, 0, 0, 255)
    return Encoding(np.vstack([colours.from_bgr, opaque]), np.insert(colours.to_bgr, 3, 0, axis=1))


BGR = _invertible(np.eye(3, 4))
RGB = _invertible(np.eye(3, 4)[::-1].copy())
BGRA, RGBA = _with_alpha(BGR), _with_alpha(RGB)
GREY = Encoding(np.array([[*BT601_LUMA, 0]]), np.array([[1.0, 0]] * 3))
BT601, BT709 = yuv(BT601_LUMA), yuv(BT709_LUMA)


def flatten(image: Image) -> Image:
    """Lay a four-channel picture over mid grey, so that what is transparent stays unseen."""
    alpha = cv2.cvtColor(cv2.extractChannel(image, 3), cv2.COLOR_GRAY2BGR)
    seen = cv2.multiply(cv2.cvtColor(image, cv2.COLOR_BGRA2BGR), alpha, scale=1 / 255)
    return cv2.addWeighted(seen, 1, alpha, -BACKDROP / 255, BACKDROP)
